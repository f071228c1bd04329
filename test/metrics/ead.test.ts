import { expect, test } from '@jest/globals';
import { score } from '../../src/index.js';

const scored = (responses, set = []) =>
  score(
    responses.map((response) => ({ response })),
    { metrics: 'ead', set },
  );

test.each([
  // 3 / (10 (1 - 0.9^4)) = 3 / 3.439
  [['a b', 'a c'], 10, 3 / 3.439],
  // 2 / (2 (1 - 1/8))
  [['a b a'], 2, 8 / 7],
  // 1 / (4 (1 - 243/1024))
  [['a a a a a'], 4, 256 / 781],
  // One token is all that is expected of one draw.
  [['a'], 30_522, 1],
])('%j under a vocabulary of %i', async (responses, size, expected) => {
  const { rows } = await scored(responses, [`ead.vocabulary=${size}`]);
  expect(rows[0].scores.ead).toBeCloseTo(expected, 12);
});

test('the vocabulary is 30,522 by default, and is in the signature', async () => {
  // For two draws, V (1 - ((V - 1) / V)^2) = 2 - 1 / V.
  const { rows, signatures } = await scored(['yes yes']);
  expect(rows[0].scores.ead).toBeCloseTo(30_522 / 61_043, 12);
  expect(signatures.ead).toContain('vocabulary:30522');
});

test('blank responses have no value', async () => {
  expect((await scored([''])).rows[0]).toMatchObject({ scores: { ead: null }, undefined: { ead: { no_tokens: 1 } } });
});
