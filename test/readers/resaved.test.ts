import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { fixture } from '../support/files.js';
import { plain, read, readText } from './support.js';

const textOf = (name) => readFileSync(fixture('formats', name), 'utf8');
const clean = async () => plain(await read(fixture('formats', 'turns.jsonl')));

const BYTES = {
  'a BOM': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'UTF-16 without a BOM': (text) => Buffer.from(text, 'utf16le'),
  'Windows-1252': (text) => Buffer.from(text.replaceAll('’', '\x92'), 'latin1'),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  "Python's csv on Windows": (text) => text.replaceAll('\n', '\r\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'no last line end': (text) => text.trimEnd(),
  'blank lines': (text) => `\n${text.replace('\n', '\n  \n')}\n\n`,
  'a code fence': (text) => `\`\`\`\n${text}\`\`\`\n`,
};

describe.each(['turns.jsonl', 'turns.json', 'turns.csv', 'turns.tsv'])('%s', (name) => {
  test.each(Object.entries(BYTES))('with %s', async (_, save) => {
    expect(plain(await readText(name, save(textOf(name))))).toEqual(await clean());
  });
});

describe('JSON', () => {
  test.each([
    [
      'names in capitals',
      'messages.jsonl',
      (text) => text.replace(/"(system|dialog|messages|role|content|reference|ratings)":/g, (key) => key.toUpperCase()),
    ],
    ["Python's NaN", 'turns.jsonl', (text) => text.replaceAll('"turn"', '"loss": NaN, "note": "NaN", "turn"')],
    [
      'comments and trailing commas',
      'turns.json',
      (text) => `// export\n${text.replace(/\n( *[\]}])/g, ", // it's [\n$1")}`,
    ],
    ['a comma after each line', 'turns.jsonl', (text) => text.replaceAll('\n', ',\n')],
    [
      'indented objects in a row',
      'turns.json',
      (text) =>
        JSON.parse(text)
          .map((row) => JSON.stringify(row, null, 2))
          .join('\n'),
    ],
    ['a wrapper', 'turns.json', (text) => `{\n"data": ${text}}`],
    ['one line', 'turns.json', (text) => JSON.stringify(JSON.parse(text))],
  ])('with %s', async (_, name, save) => {
    expect(plain(await readText(name, save(textOf(name))))).toEqual(await clean());
  });
});

describe('a table', () => {
  const [header, ...rows] = parse(textOf('turns.csv'));
  const quote = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const save = (table, separator = ',') => table.map((cells) => `${cells.map(quote).join(separator)}\n`).join('');
  const blank = header.map(() => '');

  test.each([
    ['semicolons and decimal commas', save([header, ...rows.map((row) => row.with(-1, `${row.at(-1)},0`))], ';')],
    ['tabs in a .csv', save([header, ...rows], '\t')],
    ['a space after each comma', save([header, ...rows], ', ')],
    ['a sep= line', `sep=;\n${save([header, ...rows], ';')}`],
    ['title rows', `Results, "final"\nModel,bot\n\n${save([blank, header, ...rows])}`],
    ['a title above semicolons', `Results, March, all bots\n${save([header, ...rows], ';')}`],
    ['empty rows', save([header, rows[0], blank, ...rows.slice(1), blank, blank])],
    ['an empty last column', save([header, ...rows].map((row) => [...row, '']))],
    [
      'spaces and capitals in names',
      save([header.map((name) => ` ${name.replace(/^\w+/, (word) => word.toUpperCase())} `), ...rows]),
    ],
    ['the columns reversed', save([header, ...rows].map((row) => row.toReversed()))],
  ])('with %s', async (_, content) => {
    expect(plain(await readText('turns.csv', content))).toEqual(await clean());
  });

  test('longer than a chunk keeps every row and line', async () => {
    const lines = Array.from({ length: 9000 }, (_, id) => `${id},"é${id},\r\n""x""",\r\n`);
    const { turns } = await readText('a.csv', `id,response,ref\r\n${lines.join('')}`);
    expect(turns.map(({ response, line }) => `${line} ${response}`)).toEqual(
      lines.map((_, id) => `${2 + 2 * id} é${id},\n"x"`),
    );
  });
});

test('a JSON array longer than a chunk keeps every row', async () => {
  const rows = Array.from({ length: 9000 }, (_, id) => ({ response: `é${id} \\"}] // '` }));
  const { turns } = await readText('a.json', JSON.stringify(rows, null, 1));
  expect(turns.map(({ response, line }) => ({ response, line }))).toEqual(
    rows.map((row, id) => ({ ...row, line: 2 + 3 * id })),
  );
});
