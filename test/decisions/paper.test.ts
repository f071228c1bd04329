import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { tableFromIPC } from 'apache-arrow';
import { parse } from 'csv-parse/sync';
import { compare, score } from '../../src/index.js';
import { FORMATS } from '../../src/reports/formats/index.js';
import { compareOutput } from '../../src/reports/views/leaderboard.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { data, describeWithData, ROOT, scratch, write } from '../support/files.js';
import { JUDGE, judged, times } from './rows.js';

const printed = async (result, format) => [...(await FORMATS[format]())(compareOutput(result, format))].join('');
const bodyOf = (markdown) =>
  markdown
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .slice(2);

/** Eight dialogs that all differ one way give p = 2 / 2^8. */
const LEAST_P = 2 / 256;
const around = (system, mean, extra?) =>
  judged(
    system,
    times(8, (row) => mean + (row % 2 ? 0.05 : -0.05)),
    extra,
  );
const ABLATION = [
  ...around('base', 0.5),
  ...around('full', 0.8),
  ...around('no_style', 0.7),
  ...judged(
    'same',
    times(8, (row) => (row % 2 ? 0.45 : 0.55)),
  ),
];

describe('--against and --systems', () => {
  test('corrects over the tests against the baseline alone, and gives no ranks', async () => {
    const { pairs, rows, against } = await compare(ABLATION, { ...JUDGE, against: 'base' });
    expect(against).toBe('base');
    expect(pairs.map(({ a, b, p_adjusted }) => [a, b, p_adjusted])).toEqual([
      ['full', 'base', 3 * LEAST_P],
      ['no_style', 'base', 3 * LEAST_P],
      ['same', 'base', 1],
    ]);
    expect(rows.map(({ rank }) => rank)).toEqual([null, null, null, null]);
  });

  test('picks and orders the rows, and ranks them by merit all the same', async () => {
    const { rows } = await compare(ABLATION, { ...JUDGE, systems: 'base,full,no_style' });
    expect(rows.map(({ system, rank }) => `${system} ${rank}`)).toEqual(['base 3', 'full 1', 'no_style 2']);
  });

  test.each([
    [{ against: 'bse' }, /--against names "bse", but .* "base"/],
    [{ against: 'base', systems: 'full,same' }, /not among the --systems/],
    [{ systems: 'full,other' }, /--systems names "other"/],
    [{ bestPerTeam: true }, /--references/],
  ])('refuses %j', async (options, message) => {
    await expect(compare(ABLATION, { ...JUDGE, ...options })).rejects.toThrow(message);
  });
});

describe("a paper's table", () => {
  const options = { ...JUDGE, paper: true, systems: 'base,same,no_style,full' };

  test('marks the best, the second and what differs from the baseline', async () => {
    const result = await compare(ABLATION, { ...options, against: 'base' });
    const markdown = await printed(result, 'markdown');
    expect(bodyOf(markdown)).toEqual([
      '| base | 0.5000 |',
      '| same | 0.5000 |',
      '| no_style | <ins>0.7000</ins>† |',
      '| full | **0.8000**† |',
    ]);
    expect(markdown).toMatch(/Judge ↑[^]*n = 8 turns.*from base .*paired permutation.*the 3 tests.*meta\.judge/);
    const latex = await printed(result, 'latex');
    expect(latex).toContain('no\\_style & \\underline{0.7000}\\rlap{$^\\dagger$} \\\\\nfull & \\textbf{0.8000}');
    expect(latex).toMatch(/^[ -~\n]*$/);
  });

  test('with no baseline, the dagger is for beating every other system, in the direction of the metric', async () => {
    const column = async (direction) =>
      bodyOf(
        await printed(await compare(ABLATION, { ...options, set: [`meta.judge.direction=${direction}`] }), 'markdown'),
      ).map((line) => line.split(' ')[3]);
    expect(await column('higher')).toEqual(['0.5000', '0.5000', '<ins>0.7000</ins>', '**0.8000**†']);
    expect(await column('lower')).toEqual(['**0.5000**', '**0.5000**', '<ins>0.7000</ins>', '0.8000']);
    expect(await column('none')).toEqual(['0.5000', '0.5000', '0.7000', '0.8000']);
  });

  test('± is half the width of the interval, and the caption tells of a sample', async () => {
    const result = await compare(ABLATION, { ...options, intervals: true, sample: 7 });
    const [low, high] = result.rows[0].ci;
    const latex = await printed(result, 'latex');
    expect(latex).toContain(`$\\pm$ ${((high - low) / 2).toFixed(4)}`);
    expect(latex).toMatch(/\\caption\{.*half the width.*A sample of up to 7 dialogs/);
  });

  test('an incomplete submission is not the best where leaving out rows pays', async () => {
    const gold = times(10, (id) => ({ id, reference: 'yes' }));
    const folder = scratch();
    write(
      'whole.jsonl',
      gold.map(({ id }) => ({ id, response: 'yes yes' })),
      folder,
    );
    write('skipper.jsonl', [{ id: 0, response: 'yes no' }], folder);
    const result = await compare(folder, { references: write('gold.jsonl', gold), metrics: 'distinct_1', paper: true });
    expect(bodyOf(await printed(result, 'markdown'))).toEqual(['| whole | 0.0500 |', '| skipper | (1.0000) |']);
  });

  test('tells a metric from a rating of the same name', async () => {
    const rows = [{ response: 'a b', ratings: { length: 3, good: 1 } }];
    const result = await compare(rows, { metrics: 'length,rating.length,rating.good', paper: true });
    expect(await printed(result, 'markdown')).toMatch(/^\| System \| Length \| Length \(rating\)( ↑)? \| Good( ↑)? \|/);
  });

  test('names the columns that the StyEmp preset scales, and no others', () => {
    const file = write('a.jsonl', [{ response: 'a b', reference: 'a c' }]);
    const { stdout } = dialeval(['score', file, '-p', 'styemp', '-m', 'distinct_1,rouge_l', '-f', 'latex']);
    expect(stdout).toMatch(/a & 1 & 100\.00 & 0\.5000[^]*% Multiplied by 100, as in the StyEmp paper: D1\.\n/);
  });
});

describe('seeds', () => {
  const seeded = (system, means) => means.flatMap((mean, seed) => around(system, mean, () => ({ agent: `s${seed}` })));
  const options = { ...JUDGE, paper: true, against: 'base' };

  test('show as mean and standard deviation, and count each item once in the test', async () => {
    const result = await compare([...seeded('ours', [0.6, 0.7, 0.8]), ...around('base', 0.5)], options);
    expect(bodyOf(await printed(result, 'markdown'))).toEqual(['| ours | **0.7000 ± 0.1000**† |', '| base | 0.5000 |']);
    expect(result.pairs).toMatchObject([{ p: LEAST_P, paired: 8, delta: expect.closeTo(0.2) }]);
  });

  test('one seed that loses to the baseline takes the dagger away', async () => {
    const { pairs } = await compare([...seeded('ours', [0.4, 0.9, 0.8]), ...around('base', 0.5)], options);
    expect(pairs).toMatchObject([{ p: 1 }]);
  });

  test('are not pooled, which would lower Distinct-n', async () => {
    const rows = ['a b', 'a b', 'a a'].map((response, agent) => ({ agent, id: 1, response }));
    const {
      rows: [row],
    } = await compare(rows, { metrics: 'distinct_1', paper: true });
    expect(row).toMatchObject({
      seeds: 3,
      score: expect.closeTo(2.5 / 3, 9),
      sd: expect.closeTo(Math.sqrt(1 / 12), 9),
    });
  });

  test('are pooled without --paper, with a note that says what that does', async () => {
    const rows = [...seeded('ours', [0.6, 0.7, 0.8]), ...around('base', 0.5)];
    const notesOf = async (paper) => (await compare(rows, { metrics: 'distinct_1', paper })).notes.join();
    expect(await notesOf(false)).toMatch(/Distinct-n falls.*the agents of ours .* each item 3 times .*--paper/);
    expect(await notesOf(true)).toBe('');
  });

  test('agents that answer different items are no seeds', async () => {
    const { rows, notes } = await compare(
      around('ours', 0.5, (row) => ({ agent: row % 2 })),
      { ...JUDGE, paper: true },
    );
    expect(rows[0].seeds).toBeUndefined();
    expect(notes.join()).toMatch(/not read as seeds/);
  });
});

describe('--cases', () => {
  const talk = (row) => ({ context: [`question ${row}`], reference: `gold ${row}` });
  const rows = [...judged('a', [5, 9, 1, 6], talk), ...judged('b', [5, 2, 4, 5], talk).toReversed()];

  test('are the turns that differ most, in either direction, in every format', async () => {
    const result = await compare(rows, { ...JUDGE, cases: 2 });
    expect(result.cases).toMatchObject([
      { id: 'q1', delta: 7, context: [{ text: 'question 1' }], a: { system: 'a', score: 9 }, b: { score: 2 } },
      { id: 'q2', delta: -3, references: ['gold 2'] },
    ]);
    for (const format of Object.keys(FORMATS))
      expect(await printed(result, format)).toMatch(/question 1[^]*gold 1[^]*reply 1[^]*question 2/);
    expect(parse(await printed(result, 'csv'), { columns: true }).map(({ id }) => id)).toEqual(['q1', 'q2']);
  });

  test('leave out equal turns, and say why there are none', async () => {
    expect((await compare(rows, { ...JUDGE, cases: 9 })).cases).toHaveLength(3);
    expect((await compare(rows, { ...JUDGE, systems: 'a', cases: 9 })).notes.join()).toMatch(/need two systems/);
  });

  test('say so where few of the turns can be paired', async () => {
    const few = [...judged('a', [5, 9, 1, 6]), ...judged('b', [2])];
    expect((await compare(few, { ...JUDGE, cases: 1 })).notes.join()).toMatch(/chosen from only 1 of 4 turns/);
    expect((await compare(rows, { ...JUDGE, cases: 1 })).notes.join()).not.toMatch(/chosen from/);
  });

  test('--out saves them and the turns, but leaves the turns of a saved run alone', async () => {
    const out = scratch();
    const column = (table, name) => [...tableFromIPC(readFileSync(join(out, `${table}.arrow`))).getChild(name)];
    await compare(rows, { ...JUDGE, cases: 1, out });
    expect([column('cases', 'id'), column('turns', 'meta.judge')]).toEqual([['q1'], [5, 9, 1, 6, 5, 4, 2, 5]]);
    await score(judged('c', [3]), { ...JUDGE, out });
    await compare(rows, { ...JUDGE, out, parquet: true });
    expect([column('cases', 'id'), column('turns', 'meta.judge')]).toEqual([[], [3]]);
    expect((await score(out)).rows[0].scores).toEqual({ 'meta.judge': 3 });
  });
});

describeWithData("StyEmp's Table 3", () => {
  test('comes from the documented command, with the daggers that the JSON has', async () => {
    const [, flags] = /styemp-results" (--signals input --preset styemp[^`]*?) --format latex/.exec(
      readFileSync(join(ROOT, 'docs/compare.md'), 'utf8'),
    );
    const result = dialevalJson(['compare', data('styemp-results'), ...flags.split(/[\s\\]+/)]);
    const lines = (await printed(result, 'latex')).split('\n').filter((line) => line.endsWith('\\\\'));
    const cells = lines.slice(2).map((line) => line.split(' & '));
    // Recomputed from the same files outside dialeval.
    const expected = {
      moel: [0.437, 2.021, 0.05249, 0.08043, 70.063, 22.772],
      empdg: [0.534, 2.243, 0.01549, 0.1115, 68.09, 21.287],
      cem: [0.654, 2.923, 0.07406, 0.15194, 73.62, 29.371],
      LEMPEx: [1.199, 12.883, -0.00768, 0.07064, 69.025, 27.986],
      dialogpt: [2.917, 15.619, 0.1361, 0.17225, 72.485, 31.53],
      chatgpt_causality: [3.198, 18.085, 0.15841, 0.17743, 69.644, 27.864],
      StyEmp: [2.213, 9.476, 0.1758, 0.20931, 73.022, 31.85],
    };
    const metrics = Object.keys(result.directions);
    expect(cells.map(([system]) => system.replace('\\', ''))).toEqual(Object.keys(expected));
    Object.entries(expected).forEach(([system, values], row) =>
      values.forEach((value, column) => {
        const cell = cells[row][column + 1];
        const [number, decimals] = /-?\d+\.(\d+)/.exec(cell.replace('$-$', '-'));
        expect(Math.abs(Number(number) - value)).toBeLessThan(0.7 * 10 ** -decimals.length);
        const pair = result.pairs.find(({ a, metric }) => a === system && metric === metrics[column]);
        expect(cell.includes('dagger')).toBe(pair?.p_adjusted < 0.05);
      }),
    );
  });
});
