import { join, relative } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { listFiles } from '../../src/readers/io/files.js';
import { readRecords } from '../../src/readers/containers/records.js';
import { scratch, write } from '../support/files.js';
import { plain, read } from './support.js';

const ROWS = [
  { id: 1, response: 'a', reference: 'a' },
  { id: 2, response: 'b' },
];

describe('--references', () => {
  const gold = (rows) => ({ references: write('gold.jsonl', rows) });

  test("win over a row's own, by id and in any order", async () => {
    const options = gold([
      { id: '2', reference: ['y', 'z'], context: 'hi' },
      { id: '1', reference: 'x' },
      { id: '3', reference: 'w' },
    ]);
    const corpus = await read(ROWS, options);
    expect(plain(corpus)).toMatchObject([{ references: ['x'] }, { references: ['y', 'z'], context: ['partner: hi'] }]);
    expect(corpus.notes).toMatch(/no response for 1 of the 3 rows of .*: "3"/);
  });

  test('join by dialog and turn', async () => {
    const rows = [1, 2].map((turn) => ({ dialog: 'd', turn, response: 'a' }));
    const corpus = await read(rows, { references: write('gold.csv', 'dialog,turn,gold\nd,2,y\nd,1,x\n') });
    expect(corpus.turns.map(({ references }) => references)).toEqual([['x'], ['y']]);
  });

  test.each([
    [[{ id: 2, reference: 'y' }], /input:1: .*gold\.jsonl has no row for "1"/],
    [[{ id: 1, response: 'x' }], /gold\.jsonl:1: "reference" is missing/],
    [[ROWS[0], ROWS[0]], /gold\.jsonl:2: the id "1" is on line 1 too/],
    [[ROWS[0], { reference: 'y' }], /gold\.jsonl:2: some rows have an "id"/],
  ])('%j is an error', async (rows, message) => {
    await expect(read(ROWS, gold(rows))).rejects.toThrow(message);
  });

  test.each(['references', 'contexts', 'ratings'])(
    'parallel %s a line short are an error with both counts',
    async (option) => {
      const reading = read(write('hyp.txt', 'a\n\nc\n'), { [option]: write('side.txt', '1\n2\n') });
      await expect(reading).rejects.toThrow(/hyp\.txt: has 3 responses, but .*side\.txt has 2 lines/);
    },
  );

  test('a carriage return inside a line does not shift parallel files', async () => {
    const corpus = await read(write('hyp.txt', 'a\rb\nc\n'), { references: write('ref.txt', 'x\r\ny ||| z') });
    expect(corpus.turns.map(({ references }) => references)).toEqual([['x'], ['y', 'z']]);
  });

  test('skipped rows do not shift them either', async () => {
    const options = { references: write('ref.txt', 'x\ny\n'), skipInvalid: true };
    await expect(read([{}, ...ROWS], options)).rejects.toThrow(/no longer line up/);
  });
});

describe('--ratings', () => {
  const two = ['s', 't'].flatMap((system) => ROWS.map((row) => ({ ...row, system })));
  const rate = (rows, content, options = {}) => read(rows, { ratings: write('ratings.csv', content), ...options });

  test('a row per rater, joined by system and id; who rated and when is no rating', async () => {
    const { turns, notes } = await rate(
      two,
      'system,id,rater,seconds,warmth\nt,1,1,30,4\nt,1,2,40,5\ns,2,1,9,N/A\ns,9,1,9,1\n',
    );
    expect(turns.map(({ ratings }) => ratings)).toEqual([{}, {}, { warmth: [4, 5] }, {}]);
    expect(notes).toMatch(/read as ratings: "warmth"/);
    expect(notes).toMatch(/match no turn or dialog: 1 \(the first on line 5: s 9\)/);
  });

  test('a row without a turn rates the dialog', async () => {
    const rows = [1, 2].map((turn) => ({ dialog: 'd', turn, response: 'a', ratings: { x: turn } }));
    const corpus = await rate(rows, 'dialog,turn,dimension,score\nd,2,x,5\nd,,overall,3\n');
    expect(plain(corpus)[1]).toMatchObject({ ratings: { x: [2, 5] }, dialogRatings: { overall: [3] } });
  });

  test('the id of a chat names its dialog, however few its turns', async () => {
    const say = (...roles) => roles.map((role) => ({ role, content: 'a' }));
    const rows = [
      { id: 1, messages: say('assistant', 'user', 'assistant') },
      { id: 2, messages: say('assistant') },
    ];
    const turns = plain(await rate(rows, 'id,x\n1,3\n2,4\n'));
    expect(turns.map(({ dialogRatings }) => dialogRatings.x)).toEqual([[3], [3], [4]]);
  });

  test('--rating-columns chooses', async () => {
    const { turns } = await rate(ROWS, 'id,x,y\n1,3,4\n', { ratingColumns: ['y'] });
    expect(turns[0].ratings).toEqual({ y: [4] });
  });

  test.each([
    ['id,x\n1,3\n', /ratings\.csv:2: "1" is in 2 places.*"system"/],
    ['system,id,x\nu,1,3\n', /no row matches the input, whose first turn is system "s", id "1"/],
    ['system,id,x\ns,1,good\n', /no column holds ratings/],
  ])('%j is an error', async (content, message) => {
    await expect(rate(two, content)).rejects.toThrow(message);
  });
});

describe('folders', () => {
  test('hidden files, READMEs, saved runs and the references are passed over with a note', async () => {
    const folder = scratch();
    for (const name of ['b.jsonl', 'sub/a.jsonl', '.hidden', 'README.md', 'out/run.json', 'out/turns.arrow'])
      write(name, ROWS, folder);
    const options = { references: write('gold.txt', 'x\ny\n', folder) };
    expect(listFiles(folder, options).map((path) => relative(folder, path))).toEqual([
      'b.jsonl',
      join('sub', 'a.jsonl'),
    ]);
    expect((await read(folder, options)).notes).toMatch(
      /not read as responses: "\.hidden", "README\.md", "gold\.txt", "out"/,
    );
  });

  test('a system is named after its file, and after its folder where two would collide', async () => {
    const folder = scratch();
    for (const name of ['a/out.jsonl', 'b/out.jsonl', 'v1.2.jsonl', 'x.json', 'x.jsonl']) write(name, ROWS, folder);
    expect((await read(folder)).systems.map(({ name }) => name)).toEqual([
      'a/out',
      'b/out',
      'v1.2',
      'x.json',
      'x.jsonl',
    ]);
  });

  test('a missing file, an empty folder and a file given twice are errors', async () => {
    const file = write('a.jsonl', ROWS);
    await expect(read(`${file}x`)).rejects.toThrow(/no such file/);
    await expect(read(scratch())).rejects.toThrow(/no data files/);
    await expect(read([file, file])).rejects.toThrow(/given twice/);
  });
});

test('readRecords gives any table as located records', async () => {
  const { records } = await readRecords(write('s.csv', 'My scores\n\ndialogue_id;score\nfed-dial_00000|Overall;0,5\n'));
  expect(records).toEqual([{ line: 4, fields: { dialogue_id: 'fed-dial_00000|Overall', score: '0,5' } }]);
});
