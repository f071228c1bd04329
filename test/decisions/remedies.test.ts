import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratch } from '../support/files.js';
import { JUDGE, judged, score, times } from './rows.js';

const suite = (count) =>
  judged(
    'bot',
    times(count, (row) => row % 5),
  );

async function check(before, now, saved = JUDGE, options = {}) {
  const out = join(scratch(), 'run');
  await score(before, { ...saved, out });
  return (await score(now, { ...saved, baseline: out, ...options })).baseline;
}

test('chats with no ids, in which the partner says other things, are told how to pair', async () => {
  const chats = (word) =>
    times(4, (row) => ({
      messages: [`Question ${row}`, 'Here it is.', `${word} And then?`, 'That is all.'].map((content, place) => ({
        role: place % 2 ? 'assistant' : 'user',
        content,
      })),
    }));
  const saved = { metrics: 'failed' };
  expect((await check(chats('Yes.'), chats('Sure.'), saved)).turns[0].reason).toContain('--pair-by order');
  expect((await check(chats('Yes.'), chats('Sure.'), saved, { pairBy: 'order' })).passed).toBe(true);
});

test('the missing rows that --min-coverage lets through are counted in a note', async () => {
  const { passed, notes } = await check(suite(20), suite(18), JUDGE, { minCoverage: 0.9 });
  expect(passed).toBe(true);
  expect(notes).toEqual(['--min-coverage lets 2 missing or unreadable turns of bot through']);
});

test('a check of metrics with no direction says that it looks only for failed turns', async () => {
  const { notes } = await check(suite(6), suite(6), { metrics: 'length' });
  expect(notes.join()).toContain('only failed turns are checked');
});
