import { crc32 } from 'node:zlib';
import { InputError, messageOf } from '../../errors.js';
import { quoted } from '../fields/names.js';
import { wholeFile } from '../io/open.js';
import { LIMITS, megabytes } from '../limits.js';
import type { BinaryContainer } from './container.js';
import { findHeader, Grid, headerScore } from './grid.js';

interface Sheet {
  name: string;
  rows: string[][];
}

/** An Excel workbook. Its table is on the one sheet that has the expected columns. */
export const xlsx: BinaryContainer = {
  name: 'xlsx',
  cells: true,
  recognises: ({ head }) => head.toString('latin1', 0, 4) === 'PK\x03\x04',
  async *read(input) {
    const { file, expected, notes } = input;
    const sheets = (await sheetsOf(await wholeFile(file), file.path)).filter(({ rows }) => rows.length > 0);
    if (sheets.length === 0) return;
    const scores = sheets.map(({ rows }) => headerScore(rows[findHeader(rows, expected)], expected));
    const least = Math.min(2, Math.max(...scores));
    const tables = sheets.filter((_, place) => scores[place] >= least);
    if (tables.length > 1) {
      const names = quoted(tables.map(({ name }) => name));
      throw new InputError(`the sheets ${names} each hold a table: save each as a file of its own`, {
        file: file.path,
      });
    }
    if (sheets.length > 1) notes.once(`of ${sheets.length} sheets, only ${quoted([tables[0].name])} is read`);
    const rows = tables[0].rows.map((cells, place) => ({ line: place + 1, cells: cells.some(Boolean) ? cells : [] }));
    yield new Grid(input).add(rows, true);
  },
};

async function sheetsOf(bytes: Buffer, file: string): Promise<Sheet[]> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  try {
    await checkArchive(bytes, file);
    const sheets = await readWorkbook(bytes, { trim: false, parseNumber: numberAsText });
    return sheets.map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(cellText)) }));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`not a readable .xlsx workbook (${messageOf(error)}): save it again as .xlsx or CSV`, {
      file,
    });
  }
}

/** Refuses a workbook that unpacks to too much, or whose parts do not match their checksums, which its library ignores. */
async function checkArchive(bytes: Buffer, file: string): Promise<void> {
  const archive = await (await import('yauzl')).default.fromBufferPromise(bytes);
  let size = 0;
  for await (const entry of archive.eachEntry()) {
    if ((size += entry.uncompressedSize) > LIMITS.workbook) {
      throw new InputError(`unpacks to over the limit of ${megabytes(LIMITS.workbook)}: save it as CSV`, { file });
    }
    let checksum = 0;
    for await (const chunk of await archive.openReadStreamPromise(entry)) checksum = crc32(chunk as Buffer, checksum);
    if (checksum !== entry.crc32) throw new Error(`${entry.fileName} does not match its checksum`);
  }
}

/** A workbook stores 3.3 as 3.2999999999999998. Whole numbers keep their digits, as they may be ids. */
function numberAsText(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(stored));
}

function cellText(value: unknown): string {
  if (value instanceof Date) return value.toISOString().replace(/T00:00:00.000Z$/, '');
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return typeof value === 'string' ? value.replaceAll('\r\n', '\n') : '';
}
