import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { run, score } from '../../src/index.js';
import { ROOT, write } from '../support/files.js';
import { example, lastWords, suiteOf } from './support.js';

const bot = (question) => `Re: ${lastWords(question)}`;
const played = async (suite) =>
  (await run(suite, { bot })).rows.map((row) => ({ ...row, latency_ms: undefined }) as typeof row);
const turnIn = (lines) => write('suite.yaml', `dialogs:\n  - turns:\n      - ${lines.join('\n        ')}\n`);
const SUITE = readFileSync(example('suite.yaml'), 'utf8');
const isValid = new Ajv({ strictTypes: false }).compile(
  JSON.parse(readFileSync(join(ROOT, 'schemas/suite.schema.json'), 'utf8')),
);

test('a suite gives the same rows however it was saved', async () => {
  const expected = await played(example('suite.yaml'));
  expect(expected.at(-1)).toMatchObject({
    knowledge: ['Each passenger may bring 2 bags.'],
    reference: ['You may bring 2 bags.'],
    meta: { topic: 'rules' },
  });
  for (const suite of [
    parse(SUITE),
    write('suite.json', JSON.stringify(parse(SUITE), null, '\t')),
    write('suite.YML', `\ufeff${SUITE.replaceAll('\n', '\r\n')}`),
    write('suite.yaml', Buffer.from(`\ufeff${SUITE}`, 'utf16le')),
  ])
    expect(await played(suite)).toEqual(expected);
  expect(isValid(parse(SUITE))).toBe(true);
});

test('texts stay as they were typed, while arguments keep their types', async () => {
  const [row] = await played(
    turnIn(['user: 0042', 'expect: {contains: [1.50, true], calls: [{name: pay, arguments: {sum: 1.50}}]}']),
  );
  expect(row.response).toBe('Re: 0042');
  expect(row.expect).toEqual({ contains: ['1.50', 'true'], calls: [{ name: 'pay', arguments: { sum: 1.5 } }] });
});

test('a dialog without an id keeps its name when the suite grows', async () => {
  const [first, second] = [{ turns: [{ user: 'a' }] }, { turns: [{ user: 'b' }] }];
  expect((await played({ dialogs: [first, second] }))[1].id).toBe((await played({ dialogs: [second] }))[0].id);
});

test.each([
  [['user: Where is order #7?'], /takes "#7\?" for a comment/],
  [['user: Note: hurry'], /needs quotes/],
  [['user: a', 'expect: {matches: "("}'], /pattern|regular/i],
])('the turn %j is refused with its line', async (lines, message) => {
  await expect(played(turnIn(lines))).rejects.toThrow(message);
  await expect(played(turnIn(lines))).rejects.toThrow(/suite.yaml:3/);
});

test.each([
  [{ usr: 'a' }, /no key "usr".*user/],
  [{ user: 'a', expect: 'refund' }, /"expect"/],
  [{ user: 'a', expect: { call: ['pay'] } }, /no key "call".*calls/],
  [{ user: 'a', expect: { calls: [{ name: 'pay', args: {} }] } }, /no key "args"/],
  [{ user: 'a', expect: { in_order: true } }, /order of "calls"/],
])('the reader and the schema both refuse the turn %j', async (turn, message) => {
  const suite = { dialogs: [{ turns: [turn] }] };
  await expect(played(suite)).rejects.toThrow(message);
  expect(isValid(suite)).toBe(false);
});

describe('any input is a suite', () => {
  test("a log's partner is played again, with the new bot's replies between", async () => {
    const messages = ['a', 'old', 'b', 'old', 'c'].map((content, at) => ({
      role: at % 2 ? 'assistant' : 'user',
      content,
    }));
    const rows = await played([{ id: 'x', messages, expect: { tool: 'pay' }, topic: 'bills', reward: 1 }]);
    expect(rows.at(-1).context.map(({ content }) => content)).toEqual(['a', 'Re: a', 'b', 'Re: b', 'c']);
    expect(rows.at(-1).expect).toEqual({ dialog: { tool: ['pay'] } });
    expect(rows.map(({ meta }) => meta)).toEqual(Array(3).fill({ topic: 'bills' }));
  });

  test('a table of questions needs no replies', async () => {
    const rows = await played(write('questions.csv', 'id,question,reference\nq1,Why?,Because.\nq2,How?,So.\n'));
    expect(rows).toMatchObject([{ id: 'q1', response: 'Re: Why?', reference: ['Because.'] }, { id: 'q2' }]);
  });

  test('the rows of repeats are played once', async () => {
    const suite = suiteOf(['a', 'b'], ['c']);
    expect(await played((await run(suite, { bot: () => 'old', repeats: 3 })).rows)).toEqual(await played(suite));
  });

  test('two questions with one id are both played, and can be scored', async () => {
    const log = ['a', 'b'].map((system) => ({ system, id: 'q1', context: `Is it ${system}?`, response: 'old' }));
    expect((await score(await played(log), { metrics: 'length' })).rows[0].turns).toBe(2);
  });
});
