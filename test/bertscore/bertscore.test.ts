import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { testWithHub } from '../support/hub.js';
import { runOf } from '../support/scores.js';
import { bertscore, countingRuntime, EDGE_CASES, EXPECTED, FAMILIES, largestGap, LONG_CASES, tiny } from './support.js';

const ROWS = [...EDGE_CASES, ...LONG_CASES];
const THREE = [
  { response: 'Well done', reference: 'Great job' },
  { response: 'I am so sorry to hear that about him', reference: 'That sounds really hard and I am very sorry' },
  { response: 'What did the vet say', reference: 'Is your dog all right' },
];

describe('against the bert-score API', () => {
  test.each(FAMILIES)('%s', async (family) => {
    const { values } = await bertscore(ROWS, { model: tiny(family) });
    expect(largestGap(values, EXPECTED[family].layer2)).toBeLessThan(2e-6);
  });

  test.each([
    ['layer0', { layer: 0 }],
    ['idf', { idf: true }],
    ['lowercase', { lowercase: true }],
    ['no_space', { prefix_space: false }],
  ])('%s', async (name, set) => {
    expect(largestGap((await bertscore(ROWS, set)).values, EXPECTED.roberta[name])).toBeLessThan(2e-6);
  });

  testWithHub('roberta-base, rescaled', async () => {
    const { values, signatures } = await bertscore(EDGE_CASES.slice(0, 5), {
      model: 'FacebookAI/roberta-base',
      layer: undefined,
      rescale: true,
    });
    expect(largestGap(values, EXPECTED['roberta-base'].rescaled)).toBeLessThan(1e-4);
    expect(signatures.bertscore).toMatch(/model:roberta-base\|layer:10\|.*weights:[0-9a-f]{16}/);
  });
});

describe('faults that users of other tools have met', () => {
  test('a blank side scores 0 and is counted', async () => {
    const rows = [
      { response: '', reference: 'Hi' },
      { response: '  ', reference: 'Hi' },
      { response: 'Hi', reference: 'Hi' },
    ];
    const {
      rows: [system],
      notes,
    } = await bertscore(rows, {}, { level: 'system' });
    expect(system.scores.bertscore).toBeCloseTo(1 / 3, 6);
    expect(system.details.bertscore).toEqual({ blank: 2, truncated: 0 });
    expect(notes).toContainEqual(expect.stringMatching(/2 turns have a blank/));
  });

  test('510 tokens fit, 511 and 5,000 are cut and counted', async () => {
    const { rows, notes, values } = await bertscore(LONG_CASES);
    expect(rows.map(({ details }) => details.bertscore.truncated)).toEqual([0, 1, 1]);
    expect(values[1]).toEqual(values[2]);
    expect(notes).toEqual([expect.stringMatching(/2 turns have a text longer/)]);
  });

  test.each(['fp32', 'int8'])('in %s a pair scores the same in every order and batch', async (precision) => {
    const alone = [];
    for (const row of THREE) alone.push(...(await bertscore([row], {}, { precision })).values);
    for (const order of ['012', '021', '102', '120', '201', '210']) {
      const company = order[0] === '1' ? ROWS : [];
      const { values } = await bertscore([...[...order].map((row) => THREE[row]), ...company], {}, { precision });
      expect(
        largestGap(
          values.slice(0, 3),
          [...order].map((row) => alone[row]),
        ),
      ).toBeLessThan(1e-6);
    }
  });

  test('a text against itself is 1', async () => {
    const { values } = await bertscore(THREE.map(({ response }) => ({ response, reference: response })));
    expect(largestGap(values, Array(9).fill(1))).toBeLessThan(1e-6);
  });

  test('leaked markers get a note', async () => {
    const { notes } = await bertscore([...THREE, { response: 'i am <unk> today </s>', reference: 'i am fine' }]);
    expect(notes).toEqual([expect.stringMatching(/1 turn has a model's marker/)]);
  });

  test('a folder is known by its config, not its name', async () => {
    const model = join(scratch(), 'run t5', 'roberta-base');
    cpSync(tiny('distilbert'), model, { recursive: true });
    const { values } = await bertscore(ROWS, { model }, { offline: true });
    expect(largestGap(values, EXPECTED.distilbert.layer2)).toBeLessThan(2e-6);
    const { signatures, notes } = await bertscore(THREE, { model, layer: undefined }, { offline: true });
    expect(signatures.bertscore).toContain('layer:3');
    expect(notes).toEqual([expect.stringMatching(/no usual layer/)]);
  });

  test('only what changed is computed again', async () => {
    const tokensFor = async (rows, layer, precision = 'fp32') => {
      const tasks = [];
      const observer = { note() {}, start: (...task) => (tasks.push(task), countingRuntime().observer.start()) };
      const set = [`bertscore.model=${tiny('roberta')}`, `bertscore.layer=${layer}`];
      await runOf(rows, { metrics: 'bertscore', set, device: 'cpu', threads: 1, precision }, observer);
      return tasks.find(([, , unit]) => unit === 'tokens')?.[1] ?? 0;
    };
    const all = await tokensFor(THREE, 2);
    expect(await tokensFor(THREE, 2)).toBe(0);
    // Two framed texts of one and two tokens.
    expect(await tokensFor([...THREE, { response: 'so', reference: 'so sad' }], 2)).toBe(7);
    expect(await tokensFor(THREE, 1)).toBe(all);
    expect(await tokensFor(THREE, 2, 'int8')).toBe(all);
  });

  test('a cached run with idf loads neither onnxruntime nor a tokenizer', () => {
    const args = [
      'score',
      write('a.jsonl', THREE),
      '-m',
      'bertscore',
      '--set',
      `bertscore.model=${tiny('roberta')}`,
      '--set',
      'bertscore.idf=true',
    ];
    const run = () => {
      const coverage = scratch();
      const result = dialeval(args, { env: { NODE_V8_COVERAGE: coverage } });
      const loaded = readdirSync(coverage)
        .map((file) => readFileSync(join(coverage, file), 'utf8'))
        .join();
      return {
        ...result,
        loaded: ['bin/dialeval', 'onnxruntime-node', '@huggingface/'].filter((name) => loaded.includes(name)),
      };
    };
    const [first, second] = [run(), run()];
    expect(first).toMatchObject({ status: 0, loaded: expect.arrayContaining(['onnxruntime-node']) });
    expect(second).toMatchObject({ status: 0, stdout: first.stdout, loaded: ['bin/dialeval'] });
  });
});

describe('options', () => {
  test('idf over one reference is undefined', async () => {
    const { rows } = await bertscore([THREE[0]], { idf: true });
    expect(rows[0]).toMatchObject({ scores: { bertscore: null }, undefined: { bertscore: { zero_weights: 1 } } });
  });

  test('idf comes from all the input, and its signature from the references alone', async () => {
    const whole = await bertscore(THREE, { idf: true });
    const sampled = await bertscore(THREE, { idf: true }, { sample: 1 });
    expect(largestGap(sampled.values, [whole.values[sampled.rows[0].dialog - 1]])).toBeLessThan(1e-6);
    expect((await bertscore(THREE.toReversed(), { idf: true })).signatures).toEqual(whole.signatures);
    expect((await bertscore(THREE.slice(1), { idf: true })).signatures).not.toEqual(whole.signatures);
  });

  test('int8 is near fp32, under another signature', async () => {
    const { values, signatures } = await bertscore(ROWS, {}, { precision: 'int8' });
    expect(largestGap(values, EXPECTED.roberta.layer2)).toBeLessThan(0.02);
    expect(largestGap(values, EXPECTED.roberta.layer2)).toBeGreaterThan(1e-5);
    expect(signatures.bertscore).toContain('precision:int8');
  });

  test.each([
    [{ layer: 4 }, /layer must be at most 3/],
    [{ rescale: true }, /no baseline for layer 2 of roberta:/],
    [{ model: 'roberta-base', rescale: true }, /use layer 10/],
    [{ model: 'distilgpt2' }, /of type "gpt2"/],
  ])('%j is refused', async (set, message) => {
    await expect(bertscore(THREE, set)).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  });
});
