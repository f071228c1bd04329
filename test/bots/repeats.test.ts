import { describe, expect, test } from '@jest/globals';
import { score } from '../../src/index.js';
import { nearly } from '../support/scores.js';
import { check } from '../verdict/support.js';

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
