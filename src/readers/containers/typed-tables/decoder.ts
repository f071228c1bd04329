// The program behind `decodeApart`: node decoder.js Arrow|Parquet < FILE
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../../errors.js';
import { isObject, type Json } from '../../fields/literals.js';

export type TableFormat = 'Arrow' | 'Parquet';

/** The first message is empty, and says that the libraries are loaded. */
export interface DecoderMessage {
  rows?: Json[];
  isDone?: true;
  problem?: string;
}

const BATCH_ROWS = 4096;

const send = (message: DecoderMessage): Promise<unknown> => new Promise((sent) => process.send!(message, sent));

/** A row with the values that JSON would have given. */
function plainRow(row: Json): Json {
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, plainValue(value)]));
}

function plainValue(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value === undefined || Number.isNaN(value)) return null;
  if (!isObject(value)) return Array.isArray(value) ? value.map(plainValue) : value;
  if (ArrayBuffer.isView(value)) return Array.from(value as unknown as ArrayLike<unknown>, plainValue);
  // Dates, and Arrow's lists, structs and maps.
  return typeof value.toJSON === 'function' ? plainValue((value.toJSON as () => unknown)()) : plainRow(value);
}

const { rowsOf } = await (process.argv[2] === 'Arrow' ? import('./arrow.js') : import('./parquet.js'));
const bytes = await buffer(process.stdin);
await send({});
try {
  for await (const group of rowsOf(bytes)) {
    let rows: Json[] = [];
    for (const row of group) {
      if (rows.push(plainRow(row)) < BATCH_ROWS) continue;
      await send({ rows });
      rows = [];
    }
    await send({ rows });
  }
  await send({ isDone: true });
} catch (error) {
  await send({ problem: messageOf(error) });
}
