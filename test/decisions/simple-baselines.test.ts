import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { encode, styleEncoder } from '../../src/analysis/baselines/similarities.js';
import { baselines, compare } from '../../src/index.js';
import { dot } from '../../src/models/embeddings.js';
import { nearest } from '../../src/models/nearest.js';
import { recording, UNOBSERVED } from '../../src/observer.js';
import { readCandidates } from '../../src/readers/candidates.js';
import { scratch, write } from '../support/files.js';
import { testWithHub } from '../support/hub.js';
import { noise, times } from './rows.js';

const TRAIN = [
  ['My dog died last night and I miss him so much.', 'I am so sorry about your dog.'],
  ['I got a promotion at work today!', 'Congratulations on the job!'],
  ['Someone was trying to open my door at night.', 'That sounds frightening.'],
  ['We had soup for lunch.', 'I see.'],
  ['The bus comes at noon.', 'I see.'],
].map(([prompt, reference]) => ({ context: [prompt], reference }));
const GOLD = [
  { id: 'pet', context: ['My old cat passed away and I am heartbroken.'], reference: 'secret one' },
  { id: 'job', context: ['Guess what!', 'Tell me.', 'My boss gave me a raise today!'], reference: 'secret two' },
];
const [gold, train] = [write('gold.jsonl', GOLD), write('train.jsonl', TRAIN)];
const RUNTIME = { device: 'cpu', precision: 'fp32', offline: true, threads: 1, observer: UNOBSERVED };

const rowsOf = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
async function replies(input, options) {
  const { rows } = await baselines(input, { train, out: scratch(), systems: 'parrot,generic,random', ...options });
  return Object.fromEntries(rows.map(({ system, file }) => [system, rowsOf(file).map(({ response }) => response)]));
}

test('parrot and generic answer as they are defined, with or without the references', async () => {
  const found = await replies(gold);
  expect(found).toMatchObject({ parrot: GOLD.map(({ context }) => context.at(-1)), generic: ['I see.', 'I see.'] });
  expect(
    await replies(
      write(
        'test.jsonl',
        GOLD.map(({ id, context }) => ({ id, context })),
      ),
    ),
  ).toEqual(found);
});

test('the training set may be conversations', async () => {
  const chats = TRAIN.map(({ context: [prompt], reference }) => ({
    messages: [
      { role: 'user', content: prompt },
      { role: 'assistant', content: reference },
    ],
  }));
  expect(await replies(gold, { train: write('chats.jsonl', chats) })).toEqual(await replies(gold));
});

test('random draws from all the training replies, by its seed', async () => {
  const ids = write(
    'ids.jsonl',
    times(60, (id) => ({ id })),
  );
  const [first, second] = await Promise.all([0, 1].map((seed) => replies(ids, { systems: 'random', seed })));
  expect(new Set(first.random)).toEqual(new Set(TRAIN.map(({ reference }) => reference)));
  expect(second).not.toEqual(first);
});

test.each([
  [{ train: gold }, /holds the gold file/],
  [{ train: undefined }, /needs --train/],
  [{ systems: 'parrot,echo' }, /the baselines are/],
  [{ candidates: 2 }, /needs retrieval/],
  [{ train: write('bad.jsonl', [...TRAIN, { context: ['a'] }]) }, /bad\.jsonl:6: "reference" is missing/],
])('refuses bad options (%#)', async (options, message) => {
  await expect(replies(gold, options)).rejects.toThrow(message);
});

test('refuses plain text, a row with no context, and to overwrite its input', async () => {
  await expect(replies(write('gold.txt', 'secret one\n'), { systems: 'random' })).rejects.toThrow(/plain text/);
  await expect(replies(write('a.jsonl', [{ id: 1, reference: 'a' }]))).rejects.toThrow(/a\.jsonl:1: "context"/);
  const out = scratch();
  await expect(replies(gold, { out, train: write('random.jsonl', TRAIN, out) })).rejects.toThrow(/would overwrite/);
});

test("never overwrites a user's file, but may write the same rows again", async () => {
  const out = scratch();
  const own = write('random.jsonl', [{ id: 1, response: 'mine' }], out);
  await expect(replies(gold, { out })).rejects.toThrow(/would overwrite .*random\.jsonl/);
  expect([readdirSync(out), rowsOf(own)]).toEqual([['random.jsonl'], [{ id: 1, response: 'mine' }]]);
  const again = { out, systems: 'parrot' };
  expect(await replies(gold, again)).toEqual(await replies(gold, again));
});

test('the search finds what a plain loop finds, across batches', async () => {
  const width = 6;
  const matrix = (rows, salt) => ({
    data: Float32Array.from(times(rows * width, (at) => noise(at, salt) - 0.5)),
    width,
  });
  const [queries, keys] = [matrix(900, 1), matrix(20_000, 2)];
  const row = ({ data }, place) => data.subarray(place * width, (place + 1) * width);
  const found = await nearest(queries, keys, 3, RUNTIME);
  expect(found).toHaveLength(900);
  for (const query of [0, 838, 839, 899]) {
    const products = times(20_000, (key) => dot(row(queries, query), row(keys, key)));
    expect(found[query]).toEqual([...products.keys()].sort((a, b) => products[b] - products[a]).slice(0, 3));
  }
});

test('a dot product of two rows is the sum of the cosines', async () => {
  const encoders = [
    { a: [3, 4], b: [8, 6] },
    { a: [1, 0, 0], b: [-5, 0, 0] },
    { a: [0], b: [2] },
  ].map((vectors) => ({ name: '', vectorOf: (text) => vectors[text] }));
  const { data, width } = await encode(['a', 'b'], encoders, RUNTIME, false);
  expect(dot(data.subarray(0, width), data.subarray(width))).toBeCloseTo(48 / 50 - 1 + 0, 6);
});

test("without the paper's style encoder it uses function words and says so, but a named model has to be there", async () => {
  const { HF_HUB_CACHE } = process.env;
  process.env.HF_HUB_CACHE = scratch();
  try {
    const observer = recording(UNOBSERVED);
    expect((await styleEncoder(undefined, { ...RUNTIME, observer })).name).toBe('function-words');
    expect(observer.notes[0].message).toMatch(/function words.*Style-Embedding/);
    await expect(styleEncoder('AnnaWegmann/Style-Embedding', RUNTIME)).rejects.toThrow(/not being used/);
  } finally {
    if (HF_HUB_CACHE === undefined) delete process.env.HF_HUB_CACHE;
    else process.env.HF_HUB_CACHE = HF_HUB_CACHE;
  }
});

testWithHub.each(['function-words', 'roberta-base'])(
  'retrieval with style by %s finds like contexts, and writes what compare and rerank read',
  async (style) => {
    const out = scratch();
    const result = await baselines(gold, { train, out, candidates: 9, styleEncoder: style });
    expect(result.encoders.style).toBe(style);
    const best = [TRAIN[0].reference, TRAIN[1].reference];
    expect(rowsOf(join(out, 'retrieval.jsonl')).map(({ response }) => response)).toEqual(best);
    const { sets } = await readCandidates(result.candidates, {}, UNOBSERVED);
    expect(sets.map(({ history, candidates }) => [history, candidates[0], candidates.length])).toEqual([
      [[best[0]], best[0], 5],
      [['Tell me.'], best[1], 5],
    ]);
    const { submissions } = await compare(out, { references: gold, metrics: 'rouge_l' });
    expect(submissions.map(({ system, missing }) => `${system} ${missing}`)).toEqual([
      'generic 0',
      'parrot 0',
      'random 0',
      'retrieval 0',
    ]);
  },
);
