import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { pack } from '../../src/models/encoder/packing.js';
import { orderPairs } from '../../src/models/encoder/pairs.js';
import { classifierHead, readoutSignal } from '../../src/models/encoder/readout.js';
import { similaritySignal } from '../../src/models/encoder/similarity.js';
import { inBatches } from '../../src/models/onnx/batches.js';
import { cpuQuota } from '../../src/models/onnx/threads.js';
import { loadTokenizer } from '../../src/models/tokenizer.js';
import { compute, countingRuntime, EDGE_CASES, EXPECTED, FAMILIES, largestGap, tiny } from '../bertscore/support.js';
import { scratch, write } from '../support/files.js';

const PAIRS = EDGE_CASES.slice(0, 3).map(({ response, reference }) => [response, reference[0]]);
const RESPONSES = PAIRS.map(([response]) => [response]);
const mean = (_, hidden, layout) => layout.meanOfTokens(hidden);
const open = (family) => resolveCheckpoint(tiny(family), countingRuntime());

describe('a pass', () => {
  test.each(FAMILIES)("gives %s's logits for pairs and mean states for texts, as transformers does", async (family) => {
    const checkpoint = await open(family);
    const [logits, means] = await compute(
      countingRuntime(),
      [readoutSignal({ checkpoint, signature: {}, head: classifierHead(checkpoint) }), PAIRS],
      [readoutSignal({ checkpoint, signature: {}, head: mean }), RESPONSES],
    );
    expect(largestGap(logits, EXPECTED[family].logits)).toBeLessThan(1e-5);
    expect(largestGap(means, EXPECTED[family].means)).toBeLessThan(1e-5);
  });

  test('encodes a text once for all its branches, and gives each what it gets alone', async () => {
    const reading = { checkpoint: await open('roberta'), prefixSpace: true, lowercase: false };
    const texts = [...RESPONSES, ['Only read out.']];
    const jobs = [
      [readoutSignal({ ...reading, signature: {}, head: mean }), texts],
      [similaritySignal({ ...reading, layer: 2 }), PAIRS],
    ];
    expect(jobs[0][0].pass).toBe(jobs[1][0].pass);
    const runtime = countingRuntime();
    const together = await compute(runtime, ...jobs);
    for (const job of [0, 1])
      expect(largestGap(together[job], (await compute(countingRuntime(), jobs[job]))[0])).toBeLessThan(1e-5);
    const tokenizer = await loadTokenizer(reading.checkpoint);
    const distinct = [...new Set([...texts.flat(), ...PAIRS.flat()])];
    expect(runtime.tokens).toBe(distinct.flatMap((text) => tokenizer.encode(text, reading).ids).length);
  });

  test('matches every text with every other, over many steps, as it matches two', async () => {
    const signal = similaritySignal({ checkpoint: await open('bert'), prefixSpace: false, lowercase: false, layer: 2 });
    const texts = Array.from({ length: 40 }, (_, count) => `${'so '.repeat(count)}sad`);
    const inputs = texts.flatMap((response) => texts.map((reference) => [response, reference]));
    const runtime = countingRuntime();
    const [all] = await compute(runtime, [signal, inputs]);
    expect(runtime.tokens).toBe(40 * 3 + (39 * 40) / 2);
    expect(all.filter(Boolean)).toHaveLength(1600);
    for (const index of [0, 39, 777, 1560, 1598]) {
      expect(largestGap([all[index]], (await compute(runtime, [signal, [inputs[index]]]))[0])).toBeLessThan(1e-6);
    }
  });
});

describe('planning', () => {
  const text = (length) => ({ ids: Array(length).fill(5) });

  test('packed texts lie within a row and never overlap', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1, maxLength: 60 }), (lengths) => {
        const { rows, width, places: starts } = pack(lengths.map(text));
        const places = lengths.flatMap((length, index) => Array.from({ length }, (_, token) => starts[index] + token));
        const fits = lengths.every(
          (length, index) => (starts[index] % width) + length <= width && starts[index] < rows * width,
        );
        return fits && new Set(places).size === places.length;
      }),
      { seed: 1 },
    );
  });

  test('a text is encoded again only when too many wait', () => {
    const [responses, references] = [5, 3].map((count) => Array.from({ length: count }, () => text(10)));
    const pairs = responses.flatMap((response, row) =>
      references.map((reference, column) => ({ input: 3 * row + column, response, reference })),
    );
    const encodings = (ordered) => new Set(ordered.flatMap(({ response, reference }) => [response, reference])).size;
    expect(encodings(orderPairs(pairs, { waitingTokens: 60 }))).toBe(8);
    expect(encodings(orderPairs(pairs, { waitingTokens: 30 }))).toBeGreaterThan(8);
    expect(
      orderPairs(pairs, { waitingTokens: 30 })
        .map(({ input }) => input)
        .sort((a, b) => a - b),
    ).toEqual([...pairs.keys()]);
  });

  test('where states are dear to keep, a batch needs at most one text of the batch before it', async () => {
    const [responses, references] = [7, 30].map((count) =>
      Array.from({ length: count }, (_, place) => text(5 + place)),
    );
    const pairs = references.flatMap((reference, row) =>
      [row % 7, (3 * row + 1) % 7].map((column, side) => ({
        input: 2 * row + side,
        response: responses[column],
        reference,
      })),
    );
    const ordered = orderPairs(pairs, { stretchTokens: 200 });
    const batchOf = new Map();
    let batches = 0;
    const texts = [...new Set(ordered.flatMap(({ response, reference }) => [reference, response]))];
    await inBatches(texts, { budget: 200, tokensOf: ({ ids }) => ids.length }, async (batch) => {
      batches++;
      for (const each of batch) batchOf.set(each, batches);
    });
    const split = ordered.filter(({ response, reference }) => batchOf.get(response) !== batchOf.get(reference));
    expect(batches).toBeGreaterThan(3);
    expect(split.length).toBeLessThan(batches);
    expect(ordered.map(({ input }) => input).sort((a, b) => a - b)).toEqual([...pairs.keys()]);
  });

  test('batches shrink when memory runs out, and lose nothing', async () => {
    const done = [];
    const work = (most) => async (batch) => {
      if (batch.length > most) throw new Error('BFCArena: Failed to allocate memory for requested buffer of size 9');
      done.push(batch);
    };
    const batching = { budget: 80, tokensOf: () => 10 };
    await inBatches([1, 2, 3, 4, 5, 6, 7], batching, work(3));
    expect(done).toEqual([[1, 2, 3], [4, 5, 6], [7]]);
    await expect(inBatches([1, 2], batching, work(0))).rejects.toMatchObject({ exitCode: 3 });
    await expect(inBatches([1, 2], batching, () => Promise.reject(new Error('other')))).rejects.toThrow('other');
  });

  test.each([
    [{ 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': '150000 100000\n' }, 1.5],
    [{ 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': 'max 100000\n' }, Infinity],
    [
      {
        'proc/self/cgroup': '0::/job/step\n',
        'sys/fs/cgroup/job/cpu.max': '400000 100000',
        'sys/fs/cgroup/job/step/cpu.max': 'max 100000',
      },
      4,
    ],
    [
      {
        'proc/self/cgroup': '5:cpuset:/\n4:cpu,cpuacct:/docker/1\n',
        'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '200000',
        'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000',
      },
      2,
    ],
    [{}, Infinity],
  ])('the CPU quota of %j is %d', (files, quota) => {
    const root = scratch();
    for (const [name, content] of Object.entries(files)) write(name, content, root);
    expect(cpuQuota(root)).toBe(quota);
  });
});
