import { expect, test } from '@jest/globals';
import { compare } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { JUDGE, judged, score, times } from './rows.js';

const WORDS =
  'i you it the a and but in on is was very not all happy sad afraid angry hope trust wow awful dog job'.split(' ');

/** Dialogs of one and the same bot, in which both sides draw their words alike. */
function talk(system, dialogs, random) {
  const sentence = () => times(8, () => WORDS[Math.floor(WORDS.length * random())]).join(' ');
  return times(dialogs, () => ({ system, context: sentence(), response: sentence() }));
}

test('one bot at 20 and at 400 dialogs is seldom told from itself, though its values differ', async () => {
  const random = seededRandom(1);
  const pairs = [];
  for (let seed = 0; seed < 20; seed++) {
    const rows = [...talk('few', 20, random), ...talk('many', 400, random)];
    pairs.push(...(await compare(rows, { metrics: 'style_matching,distinct_1', seed })).pairs);
  }
  expect(pairs.every(({ delta, equal_size_delta }) => Math.abs(delta) > 0.02 && equal_size_delta !== undefined)).toBe(
    true,
  );
  expect(pairs.filter(({ p }) => p < 0.05).length).toBeLessThanOrEqual(5);
});

test('a real difference is still found at unequal sizes', async () => {
  const random = seededRandom(2);
  const dull = talk('dull', 20, random).map((row) => ({ ...row, response: 'dog dog dog job' }));
  const { rows } = await compare([...dull, ...talk('many', 400, random)], { metrics: 'style_matching' });
  expect(rows).toMatchObject([
    { system: 'many', rank: 1 },
    { system: 'dull', rank: 2 },
  ]);
});

test('an interval that would not hold is withheld, with a note, and a mean of turns has one', async () => {
  const intervalsOf = (dialogs, set) =>
    score(talk('a', dialogs, seededRandom(3)), { metrics: 'style_matching,repetition', intervals: true, set });
  const few = await intervalsOf(40);
  expect([few.rows[0].ci, few.notes]).toEqual([
    { style_matching: null, repetition: null },
    [expect.stringContaining('style_matching, repetition')],
  ]);
  expect((await intervalsOf(40, 'style_matching.pooling=mean')).rows[0].ci.style_matching).toHaveLength(2);
  // Both sides use function words alike, so endless text would score 1.
  expect((await intervalsOf(300)).rows[0].ci.style_matching[1]).toBeGreaterThan(0.99);
});

test('a share with no events has the interval of Wilson, not one of no width', async () => {
  const { rows } = await score(
    judged(
      'a',
      times(40, () => 0),
    ),
    { ...JUDGE, intervals: true },
  );
  // scipy.stats.binomtest(0, 40).proportion_ci(method='wilson')
  expect(rows[0].ci['meta.judge']).toEqual([expect.closeTo(0, 9), expect.closeTo(0.0876216, 6)]);
});
