import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { describe, expect, test } from '@jest/globals';
import { compare } from '../../src/commands/compare.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { data, describeWithData, ROOT, scratch, write } from '../support/files.js';
import { JUDGE, judged, noise, score, times } from './rows.js';

const ranks = ({ rows }) => rows.map(({ system, rank }) => `${system}${rank}`).join(' ');
/** Items differ far more than systems do, so only a paired test tells systems apart. */
const system = (name, level, salt, turns = 60) =>
  judged(
    name,
    times(turns, (row) => 20 * noise(row) + level + noise(row, salt)),
  );

describe('a leaderboard', () => {
  const rows = [...system('low', 0, 1), ...system('top', 2, 2), ...system('mid', 1, 3), ...system('twin', 1, 3)];

  test('shares ranks where systems cannot be told apart', async () => {
    const result = await compare(rows, JUDGE);
    expect(ranks(result)).toBe('top1 mid2 twin2 low4');
    expect(result.pairs.find(({ a, b }) => a === 'mid' && b === 'twin')).toMatchObject({
      delta: 0,
      p: 1,
      p_adjusted: 1,
    });
    expect(result.pairs[0].delta).toBe(result.rows[0].score - result.rows[1].score);
  });

  test("follows a metric's direction, and has no ranks without one", async () => {
    expect(ranks(await compare(rows, { ...JUDGE, set: ['meta.judge.direction=lower'] }))).toBe('low1 mid2 twin2 top4');
    expect((await compare(rows, { metrics: 'meta.judge' })).rows.map(({ rank }) => rank)).toEqual([
      null,
      null,
      null,
      null,
    ]);
  });

  test('is in the order of the primary metric', async () => {
    const costed = rows.map((row) => ({ ...row, cost: row.judge }));
    const result = await compare(costed, {
      ...JUDGE,
      primary: 'meta.cost',
      set: [...JUDGE.set, 'meta.cost.direction=lower'],
    });
    expect(ranks(result)).toBe('low4 low1 mid2 mid2 twin2 twin2 top1 top4');
  });

  test('counts dialogs as evidence, not turns', async () => {
    const long = (name, level) =>
      system(name, level, level + 1, 300).map((row, turn) => ({ ...row, dialog: turn % 3, turn }));
    const result = await compare([...long('a', 5), ...long('b', 0)], JUDGE);
    expect(result.pairs).toMatchObject([{ p: 0.25 }]);
    expect(result.notes.join()).toContain('too few dialogs');
  });

  test('gives no interval from one dialog, or from a few that agree', async () => {
    const result = await compare([...judged('a', [1, 2], () => ({ dialog: 'd' })), ...judged('b', [0, 0, 0])], JUDGE);
    expect(result.rows.map(({ ci }) => ci)).toEqual([null, null]);
  });

  test('tests systems that cannot be paired as independent, with a note', async () => {
    const result = await compare(
      [...system('a', 1, 1), ...system('b', 0, 2).map((row) => ({ ...row, id: `other ${row.id}` }))],
      JUDGE,
    );
    expect(result.pairs).toMatchObject([{ test: 'unpaired', paired: 0 }]);
    expect(ranks(result)).toBe('a1 b1');
    expect(result.notes.join()).toContain('a and b: too few turns can be paired');
  });

  test('gives each group the result of that group alone', async () => {
    const grouped = rows.map((row, place) => ({ ...row, topic: place % 3 ? 'work' : 'grief' }));
    const whole = await compare(grouped, { ...JUDGE, by: 'meta.topic' });
    const alone = await compare(
      grouped.filter(({ topic }) => topic === 'work'),
      JUDGE,
    );
    for (const part of ['rows', 'pairs']) {
      expect(whole[part].filter(({ group }) => group === 'work')).toEqual(
        alone[part].map((row) => ({ ...row, group: 'work' })),
      );
    }
  });

  test('takes saved runs', async () => {
    const runs = [join(scratch(), 'a'), join(scratch(), 'b')];
    await score(system('a', 0, 1), { ...JUDGE, out: runs[0] });
    await score(system('b', 1, 2), { ...JUDGE, out: runs[1] });
    expect(ranks(await compare(runs))).toBe('b1 a2');
  });

  test('has intervals for Distinct-n at a size close to all that there is', async () => {
    const replies = times(50, (id) => ({
      id,
      response: times(8, (word) => `w${Math.floor(300 * noise(id, word) ** 2)}`).join(' '),
    }));
    const [{ score: value, ci }] = (await compare(replies, { metrics: 'distinct_1', set: ['distinct.tokens=380'] }))
      .rows;
    expect(ci[0]).toBeLessThan(value);
    expect(ci[1]).toBeGreaterThan(value);
  });
});

test('--out saves the leaderboard and the pairs as Arrow', () => {
  const out = join(scratch(), 'board');
  const file = write('all.jsonl', [...system('a', 1, 1), ...system('b', 0, 2)]);
  const { stdout } = dialeval(['compare', file, '--metrics', 'meta.judge', '--set', JUDGE.set[0], '--out', out]);
  expect(stdout).toContain('Leaderboard by meta.judge');
  const read = (name) => tableFromIPC(readFileSync(join(out, `${name}.arrow`))).toArray();
  expect(read('leaderboard').map(({ system: name, rank }) => `${name}${rank}`)).toEqual(['a1', 'b2']);
  expect(read('pairs').map(({ a, b }) => a + b)).toEqual(['ab']);
});

describeWithData('the simulation', () => {
  test('intervals cover and tests keep their level, in a short run of the simulation', () => {
    const metrics = 'length,meta.judge,bleu_2,rouge_l,distinct_2,agreeableness';
    const args = [join(ROOT, 'bench/coverage.js'), '--dialogs', '40', '--trials', '60', '--metrics', metrics];
    const lines = spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout.trim().split('\n').slice(2);
    const shares = lines.map((line) => line.match(/[\d.]+(?=%)/g).map(parseFloat));
    const mean = (column) => shares.reduce((sum, row) => sum + row[column], 0) / shares.length;
    expect(shares).toHaveLength(6);
    // So few trials put a single metric within about 6 points of its true rate, and their mean within 3.
    for (const [covered] of shares) expect(covered).toBeGreaterThanOrEqual(88);
    expect(Math.abs(mean(0) - 95)).toBeLessThanOrEqual(3);
    expect(Math.max(mean(1), mean(2))).toBeLessThanOrEqual(7);
  }, 120_000);
});

describeWithData('the seven StyEmp files', () => {
  test('pair only where they share references', () => {
    const result = dialevalJson([
      'compare',
      data('styemp-results'),
      '--signals',
      'input',
      '--metrics',
      'intent,personality_t',
    ]);
    const paired = result.pairs.filter(({ metric, test: kind }) => metric === 'intent' && kind === 'paired');
    expect(paired.map(({ a, b }) => [a, b].sort().join(' ')).sort()).toEqual([
      'LEMPEx chatgpt_causality',
      'StyEmp dialogpt',
      'cem empdg',
      'cem moel',
      'empdg moel',
    ]);
    expect(result.rows[0]).toMatchObject({
      system: 'StyEmp',
      metric: 'intent',
      score: expect.closeTo(0.3185, 4),
      rank: 1,
    });
  }, 120_000);
});

test('leaving out its worst values makes no system better than its twin', async () => {
  const values = times(60, noise);
  const rows = [
    ...judged('all', values),
    ...judged(
      'best',
      values.map((value) => (value < 0.5 ? null : value)),
    ),
  ];
  const result = await compare(rows, JUDGE);
  expect(ranks(result)).toBe('best1 all1');
  expect(result.pairs).toMatchObject([
    { p: 1, paired_delta: 0, paired: values.filter((value) => value >= 0.5).length },
  ]);
});
