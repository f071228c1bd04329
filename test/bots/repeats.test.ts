import { describe, expect, test } from '@jest/globals';
import { run, score } from '../../src/index.js';
import { chanceOfAtLeast } from '../../src/stats/drawing.js';
import { nearly } from '../support/scores.js';
import { check } from '../verdict/support.js';
import { lastWords, suiteOf } from './support.js';

/** A text for each dialog, with a sign for each repeat: it passes (+), fails (-), crashes (!) or is missing (a dot). */
const repeats = (...dialogs) =>
  dialogs.flatMap((signs, place) =>
    [...signs].flatMap((sign, repeat) => {
      const row = { agent: `r${repeat}`, dialog: `d${place}`, turn: 1, context: `Is it ${place}?` };
      const reply = sign === '!' ? { response: '', error: 'timeout' } : { response: sign === '+' ? 'Yes.' : 'No.' };
      return sign === '.' ? [] : { ...row, ...reply, expect: { not_contains: 'no' } };
    }),
  );
const passK = async (input, metric = 'expectations') =>
  (await score(input, { metrics: 'length', passK: metric })).rows[0];

describe('pass^k', () => {
  test('is the mean of C(passes, k) / C(agents, k), and lists the dialogs that pass only sometimes', async () => {
    const row = await passK(repeats('+++', '+-+', '---'));
    expect(row.pass_k).toEqual(nearly([(1 + 2 / 3) / 3, (1 + 1 / 3) / 3, 1 / 3], 12));
    expect(row.flaky).toEqual([{ dialog: 'd1', passes: 2 }]);
    expect(row.scores.expectations).toBeCloseTo(5 / 9);
  });

  test('counts a crashed or missing repeat as not passed', async () => {
    expect((await passK(repeats('+!', '+.'))).pass_k).toEqual([0.5, 0]);
    expect((await passK(repeats('+!', '+-'), 'failed')).pass_k).toEqual([0.75, 0.5]);
  });

  test('counts a repeat whose reply was cut off as not passed', async () => {
    const [whole, cut] = repeats('++');
    expect((await passK([whole, { ...cut, finish_reason: 'length' }])).pass_k).toEqual([0.5, 0]);
  });

  test('needs every value to be 1 for a metric without faults', async () => {
    const input = [1, 1, 1, 0.9].map((ok, at) => ({
      agent: at >> 1,
      dialog: 'd',
      turn: 1 + (at % 2),
      response: 'a',
      ok,
    }));
    expect((await passK(input, 'meta.ok')).pass_k).toEqual([0.5, 0]);
  });

  test('is refused where nothing says which dialogs are repeats', async () => {
    const input = ['a', 'b'].map((agent) => ({ agent, response: 'Yes.' }));
    await expect(passK(input, 'failed')).rejects.toThrow(/cannot tell which dialogs/);
  });
});

describe('a baseline check', () => {
  const rules = { metrics: 'expectations' };
  const rowOf = ({ baseline }, metric) => baseline.rows.find((row) => row.metric === metric);

  test('takes an expectation that the baseline met only sometimes for flaky', async () => {
    const result = await check(repeats('++-', '+++'), repeats('-++', '+++'), {}, rules);
    expect([result.passed, rowOf(result, 'expectations').faults]).toMatchObject([true, { new: 0, flaky: 1 }]);
  });

  test('fails one miss of an expectation that the baseline always met', async () => {
    const result = await check(repeats('++-', '+++'), repeats('++-', '+-+'), {}, rules);
    expect([result.passed, rowOf(result, 'expectations').faults]).toMatchObject([false, { new: 1, flaky: 1 }]);
  });

  test('fails where many flaky expectations are now never met', async () => {
    const [before, now] = ['+++-', '----'].map((signs) => repeats(...Array(10).fill(signs)));
    expect((await check(before, now, {}, rules)).passed).toBe(false);
  });

  test('fails where one flaky expectation is now clearly missed more often', async () => {
    const steady = Array(10).fill('++++++++');
    const faultsAfter = async (signs) =>
      rowOf(await check(repeats('+++++++-', ...steady), repeats(signs, ...steady), {}, rules), 'expectations');
    expect(await faultsAfter('+-+-+-++')).toMatchObject({ passed: true, faults: { new: 0, flaky: 3 } });
    expect(await faultsAfter('--------')).toMatchObject({ passed: false, faults: { new: 8, flaky: 0 } });
    // Fisher's lady tasting tea, with three or all of four cups right.
    expect([3, 4].map((right) => chanceOfAtLeast(right, 4, 8, 4))).toEqual(nearly([17 / 70, 1 / 70], 12));
  });

  test('fails a turn that now crashes in every repeat, though a failure of the baseline is gone', async () => {
    const steady = Array(10).fill('++++');
    const passes = async (...now) =>
      (await check(repeats('!+++', '++++', ...steady), repeats(...now, ...steady), {}, rules)).passed;
    expect([await passes('++++', '!!!!'), await passes('+!+!', '!++!')]).toEqual([false, true]);
  });

  test('takes the turns that were not asked after a crash for no further failures', async () => {
    const suite = suiteOf(...['a', 'b', 'c'].map((name) => Array.from({ length: 10 }, (_, at) => name + at)));
    const failingAt = async (words) =>
      (await run(suite, { bot: (question) => (lastWords(question) === words ? { error: 'busy' } : 'Yes.') })).rows;
    const passes = async (words) =>
      (await check(await failingAt('a9'), await failingAt(words), {}, { metrics: 'failed' })).passed;
    expect([await passes('b0'), await passes('a0')]).toEqual([true, false]);
  });

  test('lets a known call to a barred tool hide no second one', async () => {
    const refunding = (count) => [
      { response: 'Done.', tool_calls: Array(count).fill({ name: 'refund' }), expect: { no_other_calls: true } },
    ];
    const passes = async (before, now) => (await check(refunding(before), refunding(now), {}, rules)).passed;
    expect([await passes(1, 2), await passes(2, 1)]).toEqual([false, true]);
  });

  test('gains no certainty from repeats that only say the same again', async () => {
    async function rowWith(count, drops) {
      const rows = repeats(...drops.map(() => '+'.repeat(count)));
      const scored = (factor) => rows.map((row) => ({ ...row, ok: 9.5 - factor * drops[row.dialog.slice(1)] }));
      const options = { metrics: 'meta.ok', set: 'meta.ok.direction=higher' };
      return rowOf(await check(scored(0), scored(1), {}, options), 'meta.ok');
    }
    const drops = [0.3, -0.1, 0.2, 0.4, -0.2, 0.1];
    expect(await rowWith(8, drops)).toMatchObject(nearly({ dialogs: 6, p_drop: (await rowWith(1, drops)).p_drop }, 6));
  });

  test('lists the turns that call other tools than any repeat did, and passes', async () => {
    const calling = (...names) => repeats('++', '++').map((row, at) => ({ ...row, tool_calls: [{ name: names[at] }] }));
    const { passed, baseline } = await check(calling('a', 'b', 'a', 'a'), calling('b', 'a', 'a', 'c'), {}, rules);
    expect(passed).toBe(true);
    expect(baseline.tool_changes).toMatchObject([{ dialog: 'd1', agent: 'r1', tools: ['c'], baseline_tools: ['a'] }]);
  });
});
