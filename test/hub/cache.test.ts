import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { SignalCache } from '../../src/scoring/cache/cache.js';
import { cacheFiles, clearCache, describeCache } from '../../src/scoring/cache/folder.js';
import { pool } from '../../src/scoring/pool.js';
import { BIN, dialevalJson } from '../support/cli.js';
import { fixture, ROOT, scratch, write } from '../support/files.js';
import { runOf } from '../support/scores.js';
import { access } from './mock-hub.js';

const inputsFrom = (first, count) => Array.from({ length: count }, (_, index) => [`text ${first + index}`, 'other']);
const valuesOf = ([text]) => [Number(text.slice(5)), 1 / 3, 5e-324];
const INPUTS = inputsFrom(0, 600);
const stored = () => cacheFiles()[0].path;

/** One run: looks the inputs up, and puts in what is missing. Whatever is found has to be right. */
function visit(inputs = INPUTS, signature = 'model:a') {
  const { observer, notes } = access();
  const cache = new SignalCache(signature, observer);
  const found = cache.lookUp(inputs.map(String));
  inputs.forEach((texts, index) => found[index] ?? cache.put(String(texts), valuesOf(texts)));
  expect(found).toEqual(inputs.map((texts, index) => found[index] && valuesOf(texts)));
  return { hits: found.filter(Boolean).length, notes };
}

beforeEach(() => {
  process.env.DIALEVAL_CACHE = scratch();
  delete process.env.DIALEVAL_CACHE_MB;
});

describe('the store', () => {
  test('gives back exact values for the same signature and texts only, and holds no text', async () => {
    expect(visit()).toEqual({ hits: 0, notes: [] });
    expect(visit([...INPUTS, ['text 1'], ['text 1', 'other', '']])).toEqual({ hits: 600, notes: [] });
    expect(visit(INPUTS, 'model:b').hits).toBe(0);
    expect(readFileSync(stored()).includes('text 1')).toBe(false);
  });

  test('holds a value that is no list of numbers', () => {
    const verdict = { score: 4.5, reason: 'Zwei\nZeilen, "höflich" 🙂' };
    new SignalCache('s', access().observer).put('a,b', verdict);
    expect(new SignalCache('s', access().observer).lookUp(['a,b', 'b,a'])).toEqual([verdict, undefined]);
  });

  test('stays within its limit, and keeps what is in use', async () => {
    process.env.DIALEVAL_CACHE_MB = '1';
    const [inUse, unused] = [inputsFrom(-10, 10), inputsFrom(-20, 10)];
    visit(inUse, 'in use');
    visit(unused, 'unused');
    const cache = new SignalCache('s', access().observer);
    for (let round = 0; round < 20; round++) {
      await sleep(10);
      for (const texts of inputsFrom(500 * round, 500)) cache.put(String(texts), new Array(60).fill(round));
      expect(visit(inUse, 'in use').hits).toBe(10);
      expect(describeCache().bytes).toBeLessThanOrEqual(1e6);
    }
    expect(visit(unused, 'unused').hits).toBe(0);
  });

  const writer = (ending) => {
    const script = `
      import { SignalCache } from ${JSON.stringify(join(ROOT, 'dist/scoring/cache/cache.js'))};
      const cache = new SignalCache('model:a', { note: console.error });
      for (let n = 0; n < 50; n++) cache.put('text ' + n + ',other', [n, 1 / 3, 5e-324]);
      process.kill(process.pid, '${ending}');`;
    return spawn(process.execPath, ['--input-type=module', '-e', script], { env: process.env });
  };

  test('keeps what a run handed over before it was killed, though its thread never came free', async () => {
    await once(writer('SIGKILL'), 'close');
    expect(visit().hits).toBe(50);
  });

  test('neither waits for a run that has stalled, nor loses anything by it', async () => {
    const stalled = writer('SIGSTOP');
    while (describeCache().entries < 50) await sleep(50);
    expect(visit()).toEqual({ hits: 50, notes: [] });
    stalled.kill('SIGCONT');
    await once(stalled, 'close');
    expect(visit()).toEqual({ hits: 600, notes: [] });
  });

  test('is shown and cleared by its command, which leaves other files alone', async () => {
    visit();
    const other = write('notes.txt', 'mine', process.env.DIALEVAL_CACHE);
    expect(dialevalJson(['cache'])).toMatchObject({ entries: 600, folder: process.env.DIALEVAL_CACHE });
    expect(dialevalJson(['cache', 'clear'])).toMatchObject({ entries: 0, bytes: 0 });
    expect(existsSync(other)).toBe(true);
  });
});

describe('a cache that is', () => {
  test.each([
    ['overwritten', (bytes) => bytes.fill('not a cache'), 0],
    ['cut within its 301st line', (bytes) => bytes.subarray(0, bytes.indexOf('[300,')), 300],
    ['wrong in one digit', (bytes) => bytes.toString().replace('[7,0.3', '[7,0.4'), 599],
  ])('%s forgets what was lost, and fills again', (_, damage, hits) => {
    visit();
    writeFileSync(stored(), damage(readFileSync(stored())));
    expect(visit()).toEqual({ hits, notes: [] });
    expect(visit()).toEqual({ hits: 600, notes: [] });
  });

  test('in a place that cannot be written is done without', async () => {
    process.env.DIALEVAL_CACHE = write('a-file', '');
    expect(visit()).toEqual({ hits: 0, notes: [expect.stringContaining('DIALEVAL_CACHE moves')] });
    expect(clearCache).not.toThrow();
  });

  // Permissions do not bind root.
  (process.getuid?.() ? test : test.skip)('read-only is still read', async () => {
    visit();
    chmodSync(stored(), 0o444);
    expect(visit(inputsFrom(0, 700))).toEqual({ hits: 600, notes: [expect.stringContaining('EACCES')] });
  });
});

describe('scoring', () => {
  const MODEL = `bertscore.model=${fixture('bertscore/xlm-roberta')}`;
  const rowsOf = (count) =>
    Array.from({ length: count }, (_, n) => ({
      response: [...n.toString(4)].map((digit) => ['so', 'sad', 'that', 'is'][digit]).join(' '),
      reference: 'That is so sad.',
    }));

  async function score(rows, set = [], cache = true) {
    const { observer, tasks } = access();
    const run = await runOf(
      rows,
      { metrics: 'bertscore', set: [MODEL, ...set], noCache: !cache, device: 'cpu', threads: 1 },
      observer,
    );
    const values = run.corpus.turns.map((turn) => pool(run.metrics[0], [turn], true).value);
    return { values, tokens: tasks.find(({ unit }) => unit === 'tokens')?.total ?? 0, device: run.device };
  }

  test('computes only what changed, and loads no model when nothing did', async () => {
    const rows = rowsOf(40);
    const first = await score(rows);
    expect(await score(rows)).toEqual({ values: first.values, tokens: 0, device: undefined });

    const edit = { response: 'Oh no!', reference: 'That is so sad.' };
    const alone = await score([edit], [], false);
    const edited = await score([...rows.slice(1), edit]);
    expect(edited).toMatchObject({ tokens: alone.tokens, values: [...first.values.slice(1), ...alone.values] });
    expect((await score(rows, ['bertscore.layer=1'])).tokens).toBe(first.tokens);
  });

  test('eight runs that share a cache, one of them killed, give the values of a run without one', async () => {
    const rows = rowsOf(400);
    const expected = (await score(rows, [], false)).values.map((value) => expect.closeTo(value, 6));
    const flags = ['--metrics', 'bertscore', '--set', MODEL, '--level', 'turn', '--device', 'cpu', '--threads', '1'];
    const command = (count) => [BIN, 'score', write('bot.jsonl', rowsOf(count)), ...flags, '--format', 'json'];
    const counts = [400, 100, 400, 250, 300, 400, 50];
    const victim = spawn(process.execPath, command(20_000), { env: process.env, stdio: 'ignore' });
    const outputs = counts.map((count) => promisify(execFile)(process.execPath, command(count), { env: process.env }));
    const ends = Promise.all([once(victim, 'exit'), ...outputs]);
    // Only the victim has more than 400 turns, so it dies in the middle of writing.
    do await sleep(500);
    while (victim.exitCode === null && describeCache().entries <= 400);
    victim.kill('SIGKILL');

    const [death, ...results] = await ends;
    expect(death).toEqual([null, 'SIGKILL']);
    results.forEach(({ stdout, stderr }, run) => {
      expect(stderr).not.toMatch(/cache/);
      expect(JSON.parse(stdout).rows.map(({ scores }) => scores.bertscore)).toEqual(expected.slice(0, counts[run]));
    });
    expect(await score(rows)).toMatchObject({ values: expected, tokens: 0 });
  }, 180_000);
});
