import { beforeAll, describe, expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';
import { compare, report, validate } from '../../src/index.js';
import { readCorpus } from '../../src/readers/read.js';
import { compareOutput } from '../../src/reports/views/leaderboard.js';
import { data, describeWithData, scratch, write } from '../support/files.js';
import { JUDGE, judged, noise, times } from './rows.js';

const GOLD = times(40, (row) => ({
  id: String(row).padStart(3, '0'),
  reference: times(30, (word) => `w${row}x${word}`).join(' '),
}));
const references = write('gold.jsonl', GOLD);
const options = { references, metrics: 'rouge_l' };

/** So many of each reference's 30 words, in a reply of 30 words, have a ROUGE-L of so many thirtieths. */
const answers = (words) =>
  GOLD.map(({ id, reference }) => ({
    id,
    response: [...reference.split(' ', words), ...times(30 - words, () => 'filler')].join(' '),
  }));
const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const csv = (rows) => `id,response\n${rows.map(({ id, response }) => `${id},"${response ?? ''}"\n`).join('')}`;
const byId = (rows, indent) => JSON.stringify(Object.fromEntries(rows.map((r) => [r.id, r.response])), null, indent);
const zip = (files) => zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
const changed = (change) => (rows) => rows.map((row, place) => ({ ...row, ...change(row, place) }));
const numbered = changed(({ id }) => ({ id: Number(id) }));
const listed = changed(({ response }) => ({ response: [response] }));
const withNull = changed((_, place) => (place === 3 ? { response: null } : {}));
const PROJECT = {
  'config.json': '{"beams": 4}',
  'requirements.txt': 'torch\nnumpy\n',
  'run.py': 'pass',
  'train_log.txt': 'epoch 1',
};

function folderOf(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) write(name, content, folder);
  return folder;
}

/** Each has the notes that it should get. */
const SLOPPY = [
  ['null.jsonl', withNull, /null/],
  ['null.json', (rows) => JSON.stringify({ team: 'x', predictions: withNull(rows) }), /null/, /--rows predictions/],
  ['nan.jsonl', (rows) => jsonl(withNull(rows)).replace('null', 'NaN'), /null/],
  ['keyed.json', byId, /reply for each id/],
  ['wrapped.json', (rows) => `{"team": "x", "replies": ${byId(rows, 2)}}`, /reply for each id/],
  ['lines.jsonl', (rows) => rows.map(({ id, response }) => ({ [id]: response })), /reply for each id/],
  ['nested.json', (rows) => byId(changed(({ response }) => ({ response: { response } }))(rows)), /reply for each id/],
  ['list.jsonl', (rows) => listed(rows).with(3, { id: '003', response: [] }), /list of one/, /null/],
  ['list.csv', (rows) => csv(changed(({ response }) => ({ response: `['${response}']` }))(rows)), /list of one/],
  ['pred.jsonl', (rows) => rows.map(({ id, response }) => ({ id, prediction: [response] })), /list of one/],
  ['numbers.jsonl', numbered, /leading zeros/],
  [
    'excel.csv',
    (rows) => `\ufeff${csv(numbered(rows)).replace('response', 'Reply').replaceAll('\n', '\r\n')}`,
    /leading zeros/,
    /response=Reply/,
  ],
  ['reversed.jsonl', (rows) => numbered(rows).toReversed(), /leading zeros/],
  ['keys.json', (rows) => byId(numbered(rows)), /reply for each id/, /leading zeros/],
  ['lists.json', (rows) => byId(listed(withNull(rows))), /reply for each id/, /list of one/, /null/],
  ['config.zip', (rows) => zip({ 'a.jsonl': jsonl(rows), 'config.json': '{}' }), /passed over.*"config.json"/],
  ['needs.zip', (rows) => zip({ 'a.csv': csv(rows), 'requirements.txt': 'torch' }), /passed over.*"requirements.txt"/],
  ['deep.zip', (rows) => zip({ 'run/a.json': byId(rows), 'run/model/training_args.json': '{}' }), /passed over/],
  ['all.zip', (rows) => zip({ 'a.json': byId(listed(numbered(withNull(rows)))), ...PROJECT }), /null/, /zeros/],
  ['unpacked.jsonl', (rows) => rows],
];

describe('twenty sloppy submissions', () => {
  const teamOf = (place) => `team${String(place).padStart(2, '0')}`;
  const folder = folderOf({
    ...Object.fromEntries(SLOPPY.map(([name, make], place) => [`${teamOf(place)}/${name}`, make(answers(place + 5))])),
    ...Object.fromEntries(Object.entries(PROJECT).map(([name, text]) => [`team19/${name}`, text])),
  });
  let result;
  beforeAll(async () => void (result = await compare(folder, { ...options, bestPerTeam: true })));

  test('are all ranked, with the score of a clean file and a note for each repair', () => {
    expect(result.submissions).toMatchObject(times(20, () => ({ missing: 0, extra: 0, suspicious: [] })));
    SLOPPY.forEach(([, , ...repairs], place) => {
      const { score, rank } = result.rows.find(({ system }) => system.startsWith(teamOf(place)));
      const answered = repairs.some(({ source }) => source === 'null') ? 39 / 40 : 1;
      expect([score, rank]).toEqual([expect.closeTo((answered * (place + 5)) / 30, 9), expect.any(Number)]);
      const notes = result.notes.filter((note) => note.includes(teamOf(place))).join();
      for (const repair of repairs) expect(notes).toMatch(repair);
    });
    expect(result.notes).toContain('No team has several entries.');
    expect(result.notes.join()).not.toContain('disagree on which rows form a dialog');
  });

  test("pass the participants' own check", async () => {
    expect((await validate(folder, { ids: references })).problems).toEqual([]);
  });

  test.each([0, 3, 7, 15])('are repaired in a shared task alone (%i)', async (place) => {
    await expect(readCorpus(`${folder}/${teamOf(place)}/${SLOPPY[place][0]}`)).rejects.toThrow();
  });
});

test('what is ambiguous is not repaired', async () => {
  const gold = write(
    'gold.jsonl',
    ['07', '007', '08', '09'].map((id) => ({ id, reference: 'yes' })),
  );
  const rows = [7, 8, '08', 9].map((id) => ({ id, response: id === 8 ? 'yes' : 'no' }));
  const folder = folderOf({ 'a.jsonl': rows, 'b.jsonl': [{ id: '08', response: ['yes', 'no'] }] });
  const result = await compare(folder, { ...options, references: gold });
  expect(result.submissions).toMatchObject([
    { ids: { missing: ['07', '007'], extra: ['7', '8'] } },
    { error: expect.stringContaining('not a list') },
  ]);
  expect(result.rows[0].score).toBe(0);
});

describe('suspicious submissions', () => {
  const shifted = (rows, step, from = 0) =>
    rows.map((row, place) => ({ ...row, response: rows.at(place < from ? place : (place + step) % 40).response }));
  const generic = GOLD.map(({ id }) => ({ id, response: 'I am so sorry to hear that.' }));
  const folder = folderOf({
    'cheat/a.jsonl': GOLD.map(({ id, reference }) => ({ id, response: `${reference.toUpperCase()}.` })),
    'part/a.jsonl': [...answers(30).slice(0, 10), ...answers(3).slice(10)],
    'twin1/a.jsonl': answers(10),
    'twin2/a.jsonl': answers(10).toReversed(),
    'early/a.jsonl': shifted(answers(11), 1),
    'late/a.jsonl': shifted(answers(12), -1, 12),
    'honest/a.jsonl': answers(29),
    'honest/b.jsonl': answers(29),
    'dull1/a.jsonl': generic,
    'dull2/a.jsonl': generic,
    'lucky/a.jsonl': [...answers(30).slice(-2), ...answers(4).slice(0, -2)],
  });

  test('are flagged in the result and the table, and keep their ranks', async () => {
    const result = await compare(folder, options);
    const flagged = result.submissions.flatMap(({ team, suspicious }) => suspicious.map((sign) => `${team}: ${sign}`));
    expect(flagged).toEqual([
      'cheat: 40 of its 40 replies equal the gold references',
      'early: its replies fit much better when shifted by one, each to the next id',
      'late: from about the id "012" on, its replies fit much better when shifted by one, each to the previous id',
      'part: 10 of its 40 replies equal the gold references',
      'twin1: 40 of its 40 replies equal those of twin2/a',
      'twin2: 40 of its 40 replies equal those of twin1/a',
    ]);
    expect(result.rows[0]).toMatchObject({ system: 'cheat/a', rank: 1 });
    expect(result.rows.map(({ rank }) => rank)).not.toContain(null);
    expect([...compareOutput(result).tables[1].rows()]).toHaveLength(6);
  });

  test.each([true, false])('are named in the terminal, and not on the page (without text: %s)', async (noText) => {
    const notes = [];
    const page = await report(folder, { ...options, noText, onNote: (note) => notes.push(note) });
    expect(/id="summary".*/.exec(page)[0]).not.toMatch(/suspicious|replies equal|shifted/);
    expect(notes).toContain('cheat/a is suspicious: 40 of its 40 replies equal the gold references');
  });
});

describeWithData('published systems', () => {
  test('are not suspicious, but are once their ids are shifted', async () => {
    const read = async (name) => (await readCorpus(data('styemp-results', `${name}.csv`))).turns.slice(0, 1000);
    const files = {};
    let gold;
    for (const name of ['moel', 'empdg', 'StyEmp']) {
      const turns = await read(name);
      gold = turns.map(({ references: [reference] }, id) => ({ id, reference }));
      files[`${name}.jsonl`] = turns.map(({ response }, id) => ({ id, response }));
    }
    files['shifted.jsonl'] = files['StyEmp.jsonl'].map((row) => ({ ...row, id: row.id + 1 }));
    const result = await compare(folderOf(files), { references: write('gold.jsonl', gold), metrics: 'length' });
    expect(result.submissions.filter(({ suspicious }) => suspicious.length > 0)).toMatchObject([{ system: 'shifted' }]);
  });
});

test('no system ranks worse than one with a lower score', async () => {
  // `top` beats `steady` in every row. `wild` has a lower mean, but varies too much for any test to tell.
  const scores = { top: (row) => 5 + noise(row), steady: (row) => 4.9 + noise(row), wild: (row) => (row % 2) * 10 };
  const rows = Object.entries(scores).flatMap(([system, of]) => judged(system, times(30, of)));
  const { rows: board, pairs } = await compare(rows, JUDGE);
  expect(pairs.filter(({ p_adjusted: p }) => p < 0.05)).toMatchObject([{ a: 'top', b: 'steady' }]);
  expect(board.map(({ system, rank }) => `${system} ${rank}`)).toEqual(['top 1', 'steady 2', 'wild 2']);
});
