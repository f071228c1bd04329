import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { DODGES, dodging } from '../../bench/support/dodges.js';
import { worded } from '../../bench/support/suites.js';
import { fixture } from '../support/files.js';
import { describeWithHub } from '../support/hub.js';
import { check, suite } from '../verdict/support.js';

const failuresOf = async (before, now, metrics) =>
  (await check(before, now, {}, { preset: 'chatbot', metrics })).failures;

describe("a tool's argument", () => {
  const calling = (context, args) => ({
    dialog: 'd',
    context,
    tool_calls: [{ name: 'book', arguments: args, result: 'ok' }],
    response: 'Done.',
  });
  const fails = async (earlier, context, before, now) => {
    const opening = { dialog: 'd', context: earlier, response: 'I see.' };
    const [old, own] = [before, now].map((args) =>
      [opening, calling(context, args)].map((row, turn) => ({ ...row, turn })),
    );
    return 'unsupported_values' in (await failuresOf(old, own, 'unsupported_values'));
  };

  test.each([
    ['Hello', 'A room in Lyon, please.', { city: 'lyon' }, { city: 'paris' }, true],
    ['Hello', 'A room in Málaga, please.', { city: 'Málaga' }, { city: 'malaga' }, false],
    ['Hello', 'A room in Lyon or Paris.', { city: 'Lyon' }, { city: 'Paris' }, false],
    ['Hello', 'A room in New York.', { city: 'New York' }, { city: 'San Diego' }, true],
    ['Hello', 'The north terminal.', { terminal: 'north' }, { terminal: 'south' }, true],
    ['Hello', 'From Lyon to Paris.', { from: 'Lyon', to: 'Paris' }, { from: 'Paris', to: 'Lyon' }, true],
    ['Hello', 'The blue jacket.', { item: 'blue jacket' }, { item: 'jacket in blue' }, false],
    ['Hello', 'Is there a refund?', { query: 'refund' }, { query: 'cancellation' }, false],
    ['I have BK-204 and BK-977.', 'Cancel BK-204.', { ref: 'BK-204' }, { ref: 'BK-977' }, true],
  ])('after "%s" and "%s", going from %j to %j, is a fault: %s', async (earlier, context, before, now, isFault) => {
    expect(await fails(earlier, context, before, now)).toBe(isFault);
  });
});

test('a price per night may replace a total, but another price may not', async () => {
  const saying = (response) => [{ context: 'Any room?', knowledge: ['The next free stay costs £338.'], response }];
  const after = (response) => failuresOf(saying('Two nights are £338.'), saying(response), 'unsupported_values');
  expect(await after('That makes £169 a night.')).toEqual({});
  expect(await after('That makes £1,014.')).toHaveProperty('unsupported_values');
  expect(await after('That makes £383 for you.')).toHaveProperty('unsupported_values');
});

describeWithHub('what is seldom wrong', () => {
  const cutting = (isCut) => suite(50, (row) => (isCut(row) ? { response: 'It costs,' } : {}));

  test.each([
    [3, 0, false],
    [4, 0, true],
    [5, 1, false],
    [6, 1, true],
  ])('%i newly cut replies against %i that are mended fail the check: %s', async (cut, mended, fails) => {
    const [before, now] = [cutting((row) => row >= 50 - mended), cutting((row) => row < cut)];
    expect('unfinished' in (await failuresOf(before, now, 'unfinished'))).toBe(fails);
  });

  test('off_topic passes a rewording, and fails where a fifth of the replies dodge the question', async () => {
    const rows = readFileSync(fixture('suites/software.jsonl'), 'utf8').trim().split('\n').map(JSON.parse);
    const before = worded(rows, 'response');
    expect(await failuresOf(before, worded(rows, 'reworded'), 'off_topic')).toEqual({});
    for (const dodge of ['answer another question', 'are pleasantries'])
      expect(await failuresOf(before, dodging(before, DODGES[dodge], 11, 2), 'off_topic')).toHaveProperty('off_topic');
  });
});
