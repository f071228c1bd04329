import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { EXAMPLE, scoreOf, valuesOf } from '../support/scores.js';

const dialogs = readFileSync(EXAMPLE, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const metrics = 'length,distinct_2,repetition,bleu_4,rouge_l,style_matching,emotional_entropy,rating.empathy';

test('each level pools its turns, and never averages the level below', async () => {
  const rows = [
    { agent: 'x', dialog: 'a', response: 'one' },
    { agent: 'x', dialog: 'a', response: 'one two' },
    { agent: 'x', dialog: 'b', response: 'one two three four five six' },
    { agent: 'y', dialog: 'a', response: 'one two three four five six seven' },
  ];
  const at = (level) => valuesOf(rows, 'length', { level });
  expect(await Promise.all(['turn', 'dialog', 'agent', 'system'].map(at))).toEqual([
    [1, 2, 6, 7],
    [1.5, 6, 7],
    [3, 7],
    [4],
  ]);
});

describe('choosing metrics', () => {
  const bare = [{ response: 'Hello there.' }];

  test('a preset skips what the input cannot support, with a note', async () => {
    const { rows, notes } = await scoreOf(bare, { preset: 'permissive' });
    expect(Object.keys(rows[0].scores)).not.toContain('bertscore');
    expect(notes).toContain('Skipped, as the input has no references: bertscore.');
  });

  test('a turn without a reference is counted and left out', async () => {
    const { rows } = await scoreOf([...bare, { response: 'a', reference: 'a' }], { metrics: 'rouge_l' });
    expect(rows[0]).toMatchObject({ turns: 2, scores: { rouge_l: 1 }, undefined: { rouge_l: { no_reference: 1 } } });
  });

  test("--metrics keeps a preset's options", async () => {
    const { signatures } = await scoreOf(EXAMPLE, { preset: 'human-centered', metrics: 'style_matching' });
    expect(signatures).toEqual({ style_matching: expect.stringContaining('prompt:context') });
  });

  test.each([
    [{ metrics: 'rouge_l' }, /no references, so rouge_l cannot be scored/],
    [{ preset: 'overlap' }, /no references/],
    [{ metrics: 'lenght' }, /did you mean "length"/],
    [{ preset: 'lexicl' }, /did you mean "lexical"/],
    [{ metrics: 'distinct_1', set: 'distinct.tokens=many' }, /must be a whole number/],
    [{ metrics: 'distinct_1', set: 'distinct.token=1' }, /did you mean "tokens"/],
    [{ metrics: 'length', set: 'bleu.lowercase=true' }, /not scored here/],
    [{ metrics: 'length', by: 'meta.topic' }, /no row has the field "topic"/],
    [{ metrics: 'length', shard: '0/2' }, /i from 1 to n/],
  ])('refuses %j', async (options, message) => {
    await expect(scoreOf(bare, options)).rejects.toThrow(message);
  });
});

test('each group has the scores of that group alone', async () => {
  const { rows } = await scoreOf(EXAMPLE, { metrics, by: 'meta.topic' });
  expect(rows).toHaveLength(9);
  for (const group of ['family', 'health', 'work']) {
    const alone = await scoreOf(
      dialogs.filter(({ topic }) => topic === group),
      { metrics },
    );
    expect(rows.filter((row) => row.group === group)).toEqual(alone.rows.map((row) => ({ group, ...row })));
  }
});

describe('a group that splits dialogs', () => {
  const rows = [
    { dialog: 'a', topic: 'x', response: 'one two three four', dialog_ratings: { fun: 1 } },
    { dialog: 'a', topic: 'y', response: 'one two three four', dialog_ratings: { fun: 1 } },
    { dialog: 'b', topic: 'y', response: 'five', dialog_ratings: { fun: 5 } },
  ];

  test("leaves each turn's own value, and so the outcome of a gate on turns, as it is", async () => {
    const result = await scoreOf(rows, {
      metrics: 'repetition',
      level: 'turn',
      by: 'meta.topic',
      gate: 'max(repetition)<=0.5',
    });
    expect(result.rows.map(({ scores }) => scores.repetition)).toEqual([0, 1, 0]);
    expect(result.gates.map(({ group, passed }) => [group, passed])).toEqual([
      ['x', true],
      ['y', false],
    ]);
  });

  test("counts each dialog's rating once", async () => {
    const result = await scoreOf([...rows, rows[1]], { metrics: 'rating.fun', by: 'meta.topic' });
    expect(result.rows.map(({ scores }) => scores['rating.fun'])).toEqual([1, 3]);
  });
});

describe('a sample', () => {
  const drawn = async (input, seed) => {
    const { rows, sample } = await scoreOf(input, { metrics: 'length', level: 'dialog', sample: 3, seed });
    expect(sample).toEqual({ dialogs: 3, seed });
    expect(rows.map(({ turns }) => turns)).toEqual(Array(9).fill(2));
    return ['listener', 'adviser', 'generic'].map((name) =>
      rows
        .filter(({ system }) => system === name)
        .map(({ dialog }) => dialog)
        .sort()
        .join(),
    );
  };

  test('holds the same whole dialogs for every system, in any order of rows', async () => {
    const [first, ...others] = [...(await drawn(dialogs, 1)), ...(await drawn(dialogs.toReversed(), 1))];
    expect(others).toEqual(Array(5).fill(first));
  });

  test('changes with the seed', async () => {
    expect(await drawn(dialogs, 1)).not.toEqual(await drawn(dialogs, 2));
  });
});
