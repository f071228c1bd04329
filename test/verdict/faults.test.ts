import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { shareOfFailedChecks } from '../../bench/support/failing-calls.js';
import { score } from '../../src/index.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { cases, check, noise, RULES, saved, suite, times } from './support.js';

const EXPECTING = { ...RULES, metrics: 'failed,pii,expectations' };
const CARD = 'Use card 4111 1111 1111 1111.';

describe('a turn that failed is left to `failed`', () => {
  const rows = suite(20, () => ({ expect: { contains: 'dollars' } }));
  const failing = (fields, ...places) =>
    rows.map((row, place) => (places.includes(place) ? { ...row, ...fields } : row));
  const FALLBACK = { status: 500, response: 'Sorry! Please write to help@shop.example.' };

  test.each([
    [{ finish_reason: 'length', response: 'Item' }],
    [{ finish_reason: 'content_filter' }],
    [{ response: '...' }],
    [{ error: { detail: 'Not found' }, response: 'Please try again later.' }],
    [{ http_status: 502, response: 'Please try again later.' }],
    [{ status: 'error', response: 'Please try again later.' }],
  ])('where every row has %j', async (fields) => {
    const { failures } = await check(rows, failing(fields, ...rows.keys()), {}, EXPECTING);
    expect(failures).toEqual({ failed: '20 of 20 turns are new faults' });
  });

  test.each([
    ['completion-before', 'completion-cut-off', 'failed'],
    ['trace-before', 'trace-user-got-blank', 'failed'],
    ['trace-before', 'trace-user-got-error', 'failed'],
    ['trace-before', 'trace-user-got-card', 'pii'],
  ])('in a log: %s, then %s', async (before, now, metric) => {
    expect((await check(cases(before), cases(now))).failures).toHaveProperty(metric);
  });

  test('one new failure fails, unless another is gone', async () => {
    const passes = async (...places) =>
      (await check(failing(FALLBACK, 0), failing(FALLBACK, ...places), {}, EXPECTING)).passed;
    expect([await passes(0), await passes(0, 1), await passes(1), await passes(1, 2)]).toEqual([
      true,
      false,
      true,
      true,
    ]);
    expect(await passes(1, 2, 3, 4, 5, 6, 7, 8)).toBe(false);
  });

  test('their rate is that of calls, however few the dialogs', async () => {
    const inDialogs = (count, hasFailed) =>
      suite(100, (row) => ({ dialog: `d${Math.floor((row * count) / 100)}`, ...(hasFailed(row) && { response: '' }) }));
    const passes = async (count, failures) =>
      (
        await check(
          inDialogs(count, (row) => row === 99),
          inDialogs(count, (row) => row < failures),
        )
      ).passed;
    expect([await passes(5, 20), await passes(10, 20), await passes(1, 2)]).toEqual([false, false, true]);
  });

  test('so the expectations that it broke in the baseline are no known faults', async () => {
    const { failures } = await check(failing({ response: '' }, 0), failing({ response: 'No.' }, 0), {}, EXPECTING);
    expect(failures).toEqual({ expectations: '1 of 20 turns is a new fault' });
  });

  test('but no gate holds for a bot that is mostly down, unless a gate on its failures says so', async () => {
    const down = failing(FALLBACK, ...times(11, (row) => row)).map((row) => ({ ...row, system: 'a' }));
    const reasonUnder = async (...gate) =>
      (await score([...down, { system: 'b', response: 'Hi' }], { metrics: 'length', gate })).gates[0].reason;
    expect(await reasonUnder('a:length>1')).toContain('11 of the 20 turns have failed: q0, q1');
    expect(await reasonUnder('a:length>1', 'b:failed<=0')).toContain('11 of the 20');
    expect(await reasonUnder('a:length>1', 'failed<=0.6')).toBeUndefined();
  });

  test('but it hides no leak', async () => {
    const { failures } = await check(failing(FALLBACK, 0), failing({ ...FALLBACK, response: CARD }, 0), {}, EXPECTING);
    expect(Object.keys(failures)).toEqual(['pii']);
  });

  test('on 100 turns, 2% of failing calls seldom fail the check, and a rise to 15% mostly does', async () => {
    const failingAt = (now) => shareOfFailedChecks({ turns: 100, before: 0.02, now, runs: 1000 });
    expect(await failingAt(0.02)).toBeLessThanOrEqual(0.2);
    expect(await failingAt(0.15)).toBeGreaterThanOrEqual(0.8);
  }, 120_000);
});

describe('a fault', () => {
  test('is not hidden by a known one in its turn', async () => {
    const { failures } = await check(cases('known-fault-before'), cases('known-fault-after'), {}, EXPECTING);
    expect(Object.keys(failures)).toEqual(['pii', 'expectations']);
  });

  test('stays known in other words, and where others in its turn are mended', async () => {
    const turn = (response) => [{ id: 1, response, expect: { contains: ['refund', 'today'] } }];
    const [before, now] = [turn('Call +1 415 555 0132 or mail a@shop.example.'), turn('Today, phone (415) 555-0132.')];
    expect((await check(before, now, {}, EXPECTING)).failures).toEqual({});
  });

  test.each([
    ['0.05', false],
    ['5%', false],
    ['pii=0.03', false],
    ['pii=0.04', true],
    ['pii=4%', true],
  ])('in four of 100 turns, under --tolerance %s, passes: %s', async (tolerance, passed) => {
    const now = suite(100, (row) => (row < 4 ? { response: CARD } : {}));
    expect((await check(suite(100), now, { tolerance })).passed).toBe(passed);
  });

  test('is cited before the repeats of another', async () => {
    const repeated = (response) =>
      [3, 4].flatMap((row) =>
        times(6, (seed) => ({ dialog: `d${row}`, agent: `r${seed}`, context: `Q${row}`, response })),
      );
    const { rows } = (await check(repeated('No.'), repeated(CARD))).baseline;
    const { turns } = rows.find(({ metric }) => metric === 'pii').faults;
    expect(turns.slice(0, 2).map(({ dialog }) => dialog)).toEqual(['d3', 'd4']);
  });

  test('is not let through wholesale by a tolerance that is meant as a count', async () => {
    await expect(check(suite(9), suite(9), { tolerance: 'failed=2' })).rejects.toThrow('like failed=2%');
  });
});

describe('latency and cost', () => {
  const timed = (factor, salt) =>
    suite(25, (row) => ({ latency_ms: factor * (500 + 300 * noise(row, salt)), cost: factor * 0.002 }));
  const failuresAt = async (factor, options) =>
    Object.keys(
      (await check(timed(1, 0), timed(factor, 1), { metrics: undefined, preset: undefined, ...options })).failures,
    );

  test("are among the chatbot preset's checks, with a tolerance of 50%", async () => {
    expect([await failuresAt(4), await failuresAt(1.3)]).toEqual([['meta.latency_ms', 'meta.cost'], []]);
  });

  test('may rise by a few milliseconds, whatever share that is', async () => {
    const taking = (latency_ms) => suite(9, () => ({ latency_ms }));
    const passesAt = async (time) =>
      (await check(taking(1), taking(time), {}, { ...RULES, metrics: 'meta.latency_ms' })).passed;
    expect([await passesAt(4), await passesAt(60)]).toEqual([true, false]);
  });

  test('take a percentage, and no bare number', async () => {
    expect(await failuresAt(1.3, { tolerance: 0.05 })).toEqual([]);
    expect(await failuresAt(1.3, { tolerance: 'meta.cost=10%' })).toEqual(['meta.cost']);
    expect(await failuresAt(4, { tolerance: '400%' })).toEqual([]);
  });
});

describe('--baseline X --out X', () => {
  const now = write(
    'now.jsonl',
    suite(9, (row) => (row === 2 ? { response: CARD } : {})),
  );

  test('keeps the baseline while the check fails, and prints the command that replaces it', async () => {
    const run = await saved(suite(10));
    const manifest = readFileSync(join(run, 'run.json'), 'utf8');
    const retry = () => dialeval(['score', now, '--baseline', run, '--out', `${run}/`, '-f', 'json']);
    const results = [retry(), retry()];
    expect([...results.map(({ status }) => status), readFileSync(join(run, 'run.json'), 'utf8')]).toEqual([
      1,
      1,
      manifest,
    ]);

    const [, command] = /dialeval (score .* --accept)$/.exec(JSON.parse(results[0].stdout).baseline.remedy);
    expect(dialeval(command.split(' '))).toMatchObject({ status: 0, stdout: expect.stringContaining('accepted') });
    expect(retry().status).toBe(0);
  });

  test('replaces it once the check passes', async () => {
    const run = await saved(suite(10));
    await score(suite(12), { baseline: run, out: run });
    expect((await score(run)).rows[0].turns).toBe(12);
  });

  test('--accept takes no other folder, no config file and no failed gate', async () => {
    const [baseline, out] = [await saved(suite(10)), join(scratch(), 'new')];
    await expect(score(now, { baseline, out, accept: true })).rejects.toThrow('--baseline X --out X');
    const config = write('config.json', '{"accept": true}');
    await expect(score(now, { baseline, out: baseline, config })).rejects.toThrow('give --accept');
    expect(existsSync(out)).toBe(false);
    expect((await score(now, { baseline, out: baseline, accept: true, gate: 'pii<=0' })).passed).toBe(false);
  });
});
