import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { runChecks } from '../../src/analysis/checks/checks.js';
import { score } from '../../src/index.js';
import { UNOBSERVED } from '../../src/observer.js';
import { openRun } from '../../src/scoring/saved/open.js';
import { fixture, write } from '../support/files.js';
import { runOf } from '../support/scores.js';
import { check, RULES, saved, suite } from './support.js';

const SCORING = { resources: {}, models: { precision: 'fp32' }, useCache: false, resourceFlags: [] };
const PLAN = { gates: [], tolerances: new Map(), minCoverage: 1, pairBy: 'auto', seed: 0, expected: [] };
const verdictOn = async (run, baseline) =>
  (await runChecks({ ...PLAN, baseline }, run, SCORING, UNOBSERVED)).verdict.baseline;
const changed = (run, id, change) => ({
  ...run,
  metrics: run.metrics.map((each) => (each.id === id ? { ...each, ...change(each) } : each)),
});
const leaking = (...places) =>
  suite(10, (row) => (places.includes(row) ? { response: 'Write to ann@shop.example.' } : {}));

describe('a baseline is scored again from its texts', () => {
  test.each([
    ['by an older version', { version: 0, signature: 'metric:pii|version:0' }],
    ['by another default model', { signature: 'metric:pii|version:2|weights:old' }],
  ])('where it was scored %s', async (_, older) => {
    // The old form saw no leak in the reply that is still there.
    const [blind, before] = [await runOf(leaking(), RULES), await runOf(leaking(3), RULES)];
    const baseline = changed(before, 'pii', () => ({ ...older, columns: blind.metrics[1].columns }));
    expect(await verdictOn(before, baseline)).toMatchObject({
      passed: true,
      notes: [expect.stringMatching(/scored again.*pii/)],
    });
    expect((await verdictOn(await runOf(leaking(3, 4), RULES), baseline)).passed).toBe(false);
  });

  test('where its preset has gained a metric', async () => {
    const baseline = await saved(leaking(3), { preset: 'chatbot', metrics: 'failed,repetition' });
    const { passed, notes } = (await score(leaking(3), { baseline })).baseline;
    expect([passed, notes[0]]).toEqual([true, expect.stringMatching(/scored again.*pii/)]);
    expect((await score(leaking(4), { baseline })).passed).toBe(false);
  });
});

test.each(['format-1', 'format-2'])('the saved run of %s works as a baseline', async (name) => {
  const options = { baseline: fixture('saved-runs', name), metrics: 'length,distinct_1,rouge_l,repetition,pii' };
  const text = readFileSync(fixture('saved-run-input.jsonl'), 'utf8');
  const { baseline } = await score(write('saved-run-input.jsonl', text), options);
  const paired = baseline.turns.reduce((sum, each) => sum + each.paired, 0);
  expect([baseline.passed, paired]).toEqual([true, (await openRun(options.baseline)).corpus.turns.length]);
  const broken = text.replace(/"response": ?"[^"]+"/, '"response": "Write to ann@shop.example."');
  expect((await score(write('saved-run-input.jsonl', broken), options)).passed).toBe(false);
});

test('plugins that one factory made share no signature and no saved value', async () => {
  const options = (word) => ({
    metrics: 'custom.has',
    plugin: { id: 'custom.has', direction: 'higher', score: ({ response }) => Number(response.includes(word)) },
  });
  const run = await saved(suite(10), options('dollars'));
  const [first, second] = [await score(run), await score(run, options('euros'))];
  expect([first, second].map(({ rows }) => rows[0].scores['custom.has'])).toEqual([1, 0]);
  expect(first.signatures).not.toEqual(second.signatures);
  expect((await score(suite(10), { ...options('euros'), baseline: run })).passed).toBe(true);
});

test('replies that keep their reasoning are not compared with those that lose it', async () => {
  const thinking = suite(4, () => ({ response: '<think>Hm.</think>Five dollars.' }));
  await expect(check(suite(4), thinking, { raw: true })).rejects.toThrow('score both with --raw');
  expect((await check(suite(4), thinking, {}, { ...RULES, raw: true })).passed).toBe(true);
});

describe("a metric's own rules", () => {
  const OPTIONS = { metrics: 'meta.x', set: 'meta.x.direction=higher' };
  async function rowUnder(rules, valueOf) {
    const [before, now] = [
      await runOf(
        suite(40, () => ({ x: 0.9 })),
        OPTIONS,
      ),
      await runOf(
        suite(40, (row) => ({ x: valueOf(row) })),
        OPTIONS,
      ),
    ];
    return (
      await verdictOn(
        changed(now, 'meta.x', ({ metric }) => ({ metric: { ...metric, ...rules } })),
        before,
      )
    ).rows[0];
  }

  test('may count the turns that became wrong, in place of testing the mean', async () => {
    const isWrong = ([value]) => value < 0.5;
    expect((await rowUnder({ isWrong }, () => 0.6)).outcome).toBe('passed');
    expect(await rowUnder({ isWrong }, (row) => (row < 7 ? 0.4 : 1))).toMatchObject({
      outcome: 'failed',
      reason: '7 of the turns became wrong, and 0 became right',
    });
  });

  test('may name faults that only a baseline shows', async () => {
    const faultsSince = async (pairs) => new Map([[pairs[5].now, `it was "${pairs[5].before.response}"`]]);
    expect(await rowUnder({ faultsSince }, () => 0.9)).toMatchObject({
      outcome: 'failed',
      faults: { new: 1, turns: [{ dialog: 'q5', evidence: 'it was "Item 5 costs five dollars."' }] },
    });
  });
});
