import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import * as library from '../../src/index.js';
import { dialeval } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { EXAMPLE } from '../support/scores.js';

const plugin = join(ROOT, 'examples/questions.mjs');
const TABLE = write('replies.csv', 'who,reply,other,stars\na,Is it so?,No.,3\na,Yes it is,Yes.,4\nb,Oh,Ah.,1\n');

/** For each exported command: its input, what a config file holds, and the options given beside it. */
const CASES = [
  [
    'score',
    EXAMPLE,
    { metrics: 'length', gate: 'length>99', set: { 'distinct.tokens': 50 }, level: 'agent', primary: 'x' },
    { metrics: ['distinct_1', 'bleu_1'], gate: ['length>1'], set: ['bleu.lowercase=true'], minCoverage: 0.5 },
  ],
  [
    'score',
    TABLE,
    { map: 'response=other,system=who', preset: 'lexical', noCache: true },
    { map: ['response=reply'], plugin, preset: 'lexical', level: 'turn' },
  ],
  ['correlate', EXAMPLE, { pairs: true, shard: '1/2' }, { metrics: 'rouge_l,custom.questions', plugin }],
  ['compare', EXAMPLE, { shard: '1/2', seed: 3, gate: 'length>99' }, { metrics: 'rouge_l', sample: 3 }],
  ['validate', TABLE, { ratingColumns: 'stars', sample: 1 }, { map: ['response=reply'] }],
  [
    'baselines',
    write('test.jsonl', [{ id: 1, context: 'Hi' }]),
    { seed: 3, sample: 1 },
    { train: EXAMPLE, out: scratch(), systems: 'parrot,random' },
  ],
  ['rate', EXAMPLE, { ratings: 'not-yet-returned', sample: 1 }, { items: 8, out: scratch() }],
  ['ratings', join(ROOT, 'examples/returned'), { dropRaters: 'rater-3', items: 8 }, { seed: 2 }],
  ['profile', EXAMPLE, { partner: true, shard: '1/2' }, { metrics: 'length,custom.questions', plugin }],
  ['report', EXAMPLE, { title: 'From the file', shard: '1/2' }, { metrics: 'rouge_l,custom.questions', plugin }],
];

const flagsOf = (options) =>
  Object.entries(options).flatMap(([name, value]) =>
    [value].flat().flatMap((item) => [`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`, String(item)]),
  );

test('the cases cover every exported command but run, whose latencies differ each time', () => {
  const commands = Object.keys(library).filter((name) => !name.endsWith('Error'));
  expect(new Set(CASES.map(([name]) => name))).toEqual(new Set(commands.filter((name) => name !== 'run')));
});

describe.each(CASES)('%s gives the library and the command line one result', (name, input, inFile, given) => {
  test.each(['without', 'with'])('%s a config file', async (choice) => {
    const options = choice === 'with' ? { ...given, config: write('config.json', JSON.stringify(inFile)) } : given;
    const notes = [];
    const result = await library[name](input, { ...options, onNote: (note) => notes.push(`note: ${note}\n`) });
    const { stdout, stderr } = dialeval([
      name,
      input,
      ...flagsOf(options),
      ...(name === 'report' ? [] : ['-f', 'json']),
    ]);
    expect(result).toEqual(name === 'report' ? stdout : JSON.parse(stdout));
    expect(notes.sort((a, b) => a.length - b.length).join('')).toBe(stderr);
  });
});

test("a call's gates and settings add to those of its config file", async () => {
  const config = write('config.json', JSON.stringify(CASES[0][2]));
  const { passed, gates, signatures } = await library.score(EXAMPLE, { ...CASES[0][3], config });
  expect([passed, [...new Set(gates.map(({ gate }) => gate))]]).toEqual([false, ['length>99', 'length>1']]);
  expect(signatures).toMatchObject({
    distinct_1: expect.stringContaining('tokens:50'),
    bleu_1: expect.stringContaining('lowercase:true'),
  });
});

test("a config file's option for another command is left to that command", async () => {
  const config = write('config.json', '{"shard": "1/2"}');
  expect(await library.compare(EXAMPLE, { metrics: 'rouge_l', config })).toEqual(
    await library.compare(EXAMPLE, { metrics: 'rouge_l' }),
  );
});

test.each([
  ['compare', { shard: '1/2' }],
  ['correlate', { shard: '1/2' }],
  ['compare', { gate: 'length>99' }],
  ['report', { dryRun: true }],
  ['validate', { sample: 1 }],
])("%s refuses another command's option %j", async (name, options) => {
  const refusal = library[name](EXAMPLE, options);
  await expect(refusal).rejects.toBeInstanceOf(library.InputError);
  await expect(refusal).rejects.toThrow(`"${Object.keys(options)}" is an option of another command`);
});

test.each([
  ['run', 'score', 'report'],
  ['page.html', 'report', 'score'],
])("a config file's out of %s is written by %s, and not by %s", async (name, writer, other) => {
  const out = join(scratch(), name);
  const config = write('config.json', JSON.stringify({ out, metrics: 'length' }));
  await library[other](EXAMPLE, { config });
  expect(existsSync(out)).toBe(false);
  await library[writer](EXAMPLE, { config });
  expect(statSync(out).isDirectory()).toBe(writer === 'score');
});

test('validate takes rows, and reports a problem without rejecting', async () => {
  expect(await library.validate([{ response: 'Hi' }, { response: null }])).toMatchObject({
    valid: false,
    problems: [{ line: 2 }],
  });
});

test('progress starts at nothing and ends at the total', async () => {
  const steps = [];
  await library.score(EXAMPLE, { metrics: 'length', onProgress: (step) => steps.push(step) });
  expect([steps[0], steps.at(-1)]).toEqual(
    [0, 48].map((done) => ({ label: 'Scoring', done, total: 48, unit: 'turns' })),
  );
});

describe('an aborted call', () => {
  test.each([...new Set(CASES.map(([name]) => name))])('of %s rejects with the reason', async (name) => {
    const reason = new Error('enough');
    await expect(library[name](EXAMPLE, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
  });

  test('stops in the middle of work that never waits, and saves nothing', async () => {
    const controller = new AbortController();
    let scored = 0;
    function score() {
      if (scored++ === 0) setTimeout(() => controller.abort());
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      return 1;
    }
    const out = join(scratch(), 'run');
    const options = { metrics: 'custom.slow', plugin: { id: 'custom.slow', score }, out, signal: controller.signal };
    await expect(library.score(EXAMPLE, options)).rejects.toMatchObject({ name: 'AbortError' });
    expect([scored < 48, existsSync(out)]).toEqual([true, false]);
  });
});
