import { expect, test } from '@jest/globals';
import { write } from '../support/files.js';
import { scoreOf, valuesOf } from '../support/scores.js';

test('a rating is the mean over rated turns of the mean over raters', async () => {
  const rows = [
    { response: 'a', ratings: { fun: [1, 2, 6] } },
    { response: 'b', ratings: { fun: 5 } },
    { response: 'c' },
  ];
  const [row] = (await scoreOf(rows, { metrics: 'rating.fun' })).rows;
  expect(row).toMatchObject({ scores: { 'rating.fun': 4 }, undefined: { 'rating.fun': { no_rating: 1 } } });
});

test('a dialog counts once, however many turns it has, and gives them no value', async () => {
  const rows = [1, 1, 1, 5].map((fun) => ({ dialog: `d${fun}`, response: 'a', dialog_ratings: { fun } }));
  expect(await valuesOf(rows, 'rating.fun')).toEqual([3]);
  expect(await valuesOf(rows, 'rating.fun', { level: 'turn' })).toEqual([null, null, null, null]);
});

test('a field is averaged where it is given, and its direction is no part of its signature', async () => {
  const rows = [10, '30', null].map((latency) => ({ response: 'a', latency }));
  const plain = await scoreOf(rows, { metrics: 'meta.latency' });
  const directed = await scoreOf(rows, { metrics: 'meta.latency', set: 'meta.latency.direction=lower' });
  expect(plain.rows[0].scores).toEqual({ 'meta.latency': 20 });
  expect(directed.signatures).toEqual(plain.signatures);
});

test("pandas' True and False are 1 and 0", async () => {
  expect(await valuesOf(write('a.csv', 'response,ok\na,True\nb,False\n'), 'meta.ok')).toEqual([0.5]);
});

test('a field that is no number, or that no row has, is an error', async () => {
  const file = write('a.jsonl', [
    { response: 'a', latency: 1 },
    { response: 'b', latency: 'slow' },
  ]);
  await expect(valuesOf(file, 'meta.latency')).rejects.toThrow(/a\.jsonl:2: .*"slow"/);
  await expect(valuesOf(file, 'meta.constructor')).rejects.toThrow(/found: latency/);
});
