import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { pool } from '../../src/scoring/pool.js';
import { fixture, scratch, write } from '../support/files.js';
import { runOf } from '../support/scores.js';
import { testWithHub } from '../support/hub.js';

const json = (name) => JSON.parse(readFileSync(fixture('checkpoints', name), 'utf8'));
const tiny = (name) => fixture('checkpoints', name);
// From PyTorch and bert-score: test/reference/checkpoints.py.
const EXPECTED = json('scores.json');
const LONG = 'so sad, so very sad! '.repeat(200);
const PAIRS = [
  ...json('texts.json').pairs,
  [LONG, 'Oh no.'],
  ['Oh no.', LONG],
  [LONG, `No. ${LONG}`],
  [`No. ${LONG}`, LONG],
];
const ROWS = PAIRS.map(([reference, response]) => ({ reference, response }));

async function scored(metric, set, rows = ROWS, options = {}) {
  const settings = Object.entries(set).map(([name, value]) => `${metric}.${name}=${value}`);
  const run = await runOf(rows, {
    metrics: metric,
    set: settings,
    noCache: true,
    device: 'cpu',
    threads: 1,
    ...options,
  });
  return { run, values: run.corpus.turns.map((turn) => pool(run.metrics[0], [turn], true).value) };
}

const within1e4 = (values) => values.map((value) => expect.closeTo(value, 4));

describe('BLEURT', () => {
  test.each(['bleurt', 'deberta', 'deberta-v3'])('matches PyTorch on a tiny %s regressor', async (name) => {
    const { values, run } = await scored('bleurt', { model: tiny(name) });
    expect(values).toEqual(within1e4(EXPECTED[name].regression));
    expect(run.notes).toContainEqual({ kind: 'turns', message: expect.stringContaining('4 turns were cut') });
  });

  testWithHub('matches PyTorch on a real BERT pair regressor', async () => {
    const model = 'cross-encoder/ms-marco-MiniLM-L6-v2';
    const { values } = await scored('bleurt', { model }, ROWS.slice(0, 7));
    expect(values).toEqual(within1e4(EXPECTED[model].regression.slice(0, 7)));
  });

  test('lower-cases on request, and says so in its signature', async () => {
    const { values, run } = await scored('bleurt', { model: tiny('bleurt'), lowercase: true });
    expect(values).toEqual(within1e4(EXPECTED.bleurt.lowercase));
    expect(run.metrics[0].signature).toContain('lowercase:true');
  });

  test('takes the best of several references', async () => {
    const references = PAIRS.slice(0, 3).map(([reference]) => reference);
    const rows = [...references, references].map((reference) => ({ reference, response: 'Oh no.' }));
    const { values } = await scored('bleurt', { model: tiny('bleurt') }, rows);
    expect(new Set(values).size).toBe(3);
    expect(values[3]).toBe(Math.max(...values));
  });

  test('refuses a classifier', async () => {
    await expect(scored('bleurt', { model: fixture('bertscore/bert') })).rejects.toThrow(/must give one score/);
  });
});

describe('DeBERTa', () => {
  test.each(['deberta', 'deberta-v3'])('gives the BERTScore of bert-score on a tiny %s', async (name) => {
    const { values } = await scored('bertscore', { model: tiny(name), layer: 2 });
    expect(values).toEqual(within1e4(EXPECTED[name].bertscore));
  });

  test('runs in int8, near its fp32 values', async () => {
    const { values } = await scored('bertscore', { model: tiny('deberta'), layer: 2 }, ROWS.slice(0, 5), {
      precision: 'int8',
    });
    expect(values).toEqual(EXPECTED.deberta.bertscore.slice(0, 5).map((value) => expect.closeTo(value, 1)));
  });

  test('refuses a variant that it would get wrong', async () => {
    const model = scratch();
    cpSync(tiny('deberta-v3'), model, { recursive: true });
    write('config.json', JSON.stringify({ ...json('deberta-v3/config.json'), conv_kernel_size: 3 }), model);
    await expect(scored('bertscore', { model })).rejects.toThrow(/"conv_kernel_size" in its config.json/);
  });
});
