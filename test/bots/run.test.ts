import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, jest, test } from '@jest/globals';
import { EnvironmentError, profile, run, score } from '../../src/index.js';
import { write } from '../support/files.js';
import { lastWords, newFile, rowsIn, suiteOf } from './support.js';

const echo = (question) => `You said ${lastWords(question)}`;

test("each turn is asked with the instructions and the bot's own earlier replies", async () => {
  const questions = [];
  const bot = (question) => `reply ${questions.push(question)}`;
  const suite = { instructions: 'Be brief.', ...suiteOf(['a', 'b']) };
  const { rows } = await run(suite, { bot, repeats: 2, concurrency: 1 });
  expect(questions[3]).toEqual({
    dialog: 'd0',
    repeat: 2,
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'a' },
      { role: 'assistant', content: 'reply 3' },
      { role: 'user', content: 'b' },
    ],
  });
  expect(rows.map(({ agent, id }) => `${agent} ${id}`)).toEqual([
    'repeat-1 d0:1',
    'repeat-1 d0:2',
    'repeat-2 d0:1',
    'repeat-2 d0:2',
  ]);
});

test('the other commands read the rows, with each repeat as an agent', async () => {
  const out = newFile();
  const bot = ({ repeat }) => ({ response: 'word '.repeat(repeat), cost: 0.5, knowledge: 'A passage.' });
  const { rows } = await run(suiteOf(['a', 'b'], ['c']), { bot, repeats: 3, out });
  expect(rowsIn(out)).toEqual(rows);
  expect(rows[0]).toMatchObject({ knowledge: ['A passage.'], latency_ms: expect.any(Number) });
  const scored = await score(out, { metrics: 'length,meta.cost,meta.latency_ms', level: 'agent' });
  expect(scored.rows.map(({ turns, scores }) => [turns, scores.length, scores['meta.cost']])).toEqual([
    [3, 1, 0.5],
    [3, 2, 0.5],
    [3, 3, 0.5],
  ]);
  expect(JSON.stringify(await profile(out, { metrics: 'length' }))).toContain('"agents":3');
});

test('as many dialogs as --concurrency are played at once, and progress counts turns', async () => {
  let [open, most] = [0, 0];
  async function bot() {
    most = Math.max(most, ++open);
    await setTimeout(2);
    open--;
    return 'Yes.';
  }
  const onProgress = jest.fn();
  await run(suiteOf(['a', 'b']), { bot, repeats: 10, concurrency: 3, onProgress });
  expect(most).toBe(3);
  expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ done: 20, total: 20 }));
});

test.each([
  ['throws', () => Promise.reject(new Error('no database')), /no database/],
  ['gives an error', () => ({ error: 'overloaded' }), /overloaded/],
  ['gives an Error', () => ({ error: new Error('overloaded') }), /overloaded/],
  ['gives nothing', () => undefined, /neither a text nor/],
  ['misnames its reply', () => ({ reply: 'Yes.' }), /no "response" \(found "reply"\)/],
  ['misnames its reply beside a call', () => ({ text: 'Yes.', tool_calls: [{ name: 'a' }] }), /no "response"/],
  ['gives an error code', () => ({ response: 'Sorry.', error: { code: 503 } }), /503/],
  ['gives an error status', () => ({ response: 'Sorry.', status: 500 }), /status 500/],
  ['gives calls without names', () => ({ response: 'Yes.', tool_calls: [{ ref: 1 }] }), /"tool_calls" has to be/],
])('a turn in which the bot %s has failed, and so have the later ones', async (_, fail, error) => {
  const bot = (question) => (lastWords(question) === 'b' ? fail() : 'Yes.');
  const { rows, failed } = await run(suiteOf(['a', 'b', 'c'], ['d']), { bot });
  expect(rows.map((row) => row.error)).toEqual([
    undefined,
    expect.stringMatching(error),
    'not asked, as an earlier turn failed',
    undefined,
  ]);
  expect([failed, (await score(rows, { metrics: 'failed' })).rows[0].scores.failed]).toEqual([2, 0.5]);
});

test.each([
  ['an Error', { error: new Error('locked') }],
  ['a code', { error: 409 }],
  ['an object with a code', { error: { code: 409 } }],
  ['an object of another shape', { error: { detail: 'locked' } }],
  ["MCP's result", { result: { isError: true, content: [] } }],
])('a call to a tool that fails with %s is not the expected call', async (_, outcome) => {
  const suite = { dialogs: [{ turns: [{ user: 'Pay.', expect: { calls: ['pay'] } }] }] };
  const { rows } = await run(suite, { bot: () => ({ response: 'Done.', tool_calls: [{ name: 'pay', ...outcome }] }) });
  expect((await score(rows, { metrics: 'failed,expectations' })).rows[0].scores).toEqual({
    failed: 0,
    expectations: 0,
  });
});

test("an answer's fields may have the names that they have in a log", async () => {
  const bot = () => ({
    response: 'It',
    toolCalls: [{ name: 'a', parameters: { n: 1 } }],
    finishReason: 'length',
    cost: 2,
  });
  const [row] = (await run(suiteOf(['a']), { bot })).rows;
  expect([row.tool_calls, row.finish_reason, row.meta]).toEqual([
    [{ name: 'a', arguments: { n: 1 } }],
    'length',
    { cost: 2 },
  ]);
});

test('a turn that is only a call does not end its dialog', async () => {
  const bot = (question) => (lastWords(question) === 'a' ? { tool_calls: [{ name: 'look_up' }] } : 'Yes.');
  expect(await run(suiteOf(['a', 'b']), { bot })).toMatchObject({ failed: 0, rows: [{}, { response: 'Yes.' }] });
});

test('a bot that fails many dialogs is still asked the others', async () => {
  const bot = ({ repeat }) => (repeat < 30 ? { error: 'down' } : 'Yes.');
  expect((await run(suiteOf(['a']), { bot, repeats: 30 })).failed).toBe(29);
});

test('a bot that never answers is given up, and every row is still written', async () => {
  const [out, bot] = [newFile(), jest.fn(() => new Promise(() => undefined))];
  const playing = run(suiteOf(['a']), { bot, repeats: 100, concurrency: 20, timeout: 1, out });
  await expect(playing).rejects.toBeInstanceOf(EnvironmentError);
  expect(bot.mock.calls.length).toBeLessThan(40);
  expect(rowsIn(out).filter(({ error }) => error)).toHaveLength(100);
});

describe('an interrupted run', () => {
  const suite = suiteOf(['a', 'b'], ['c', 'stop'], ['e']);
  let [asked, stopping] = [[], undefined];
  function bot(question) {
    asked.push(lastWords(question));
    if (lastWords(question) === 'stop') stopping?.abort();
    return echo(question);
  }
  async function interrupted() {
    const out = newFile();
    stopping = new AbortController();
    await expect(run(suite, { bot, out, concurrency: 1, signal: stopping.signal })).rejects.toThrow(/abort/);
    [asked, stopping] = [[], undefined];
    return out;
  }

  test('keeps its whole dialogs, and asks only for the others, even after a torn line', async () => {
    const out = await interrupted();
    appendFileSync(out, '{"id": "d1:1", "agent": "rep');
    expect((await run(suite, { bot, out, concurrency: 1 })).resumed).toBe(2);
    expect(asked).toEqual(['c', 'stop', 'e']);
    expect(rowsIn(out).map(({ id }) => id)).toEqual(['d0:1', 'd0:2', 'd1:1', 'd1:2', 'd2:1']);
    expect(existsSync(`${out}.unfinished`)).toBe(false);
    expect((await run(suite, { bot, out })).resumed).toBe(0);
  });

  test('is not continued by another bot or suite', async () => {
    const out = await interrupted();
    await expect(run(suite, { bot: echo, out })).rejects.toThrow(/interrupted run of another/);
    await expect(run(suiteOf(['z']), { bot, out })).rejects.toThrow(/interrupted run of another/);
    expect(rowsIn(out)).toHaveLength(2);
  });
});

test("a file of the user's is not overwritten", async () => {
  const out = write('log.jsonl', [{ context: 'a', response: 'b' }]);
  const before = readFileSync(out, 'utf8');
  await expect(run(suiteOf(['a']), { bot: echo, out })).rejects.toThrow(/"run" did not write/);
  await expect(run(out, { bot: echo, out })).rejects.toThrow(/input/);
  expect(readFileSync(out, 'utf8')).toBe(before);
});

test.each([
  [{}, /name one bot/],
  [{ bot: echo, botCommand: 'cat' }, /name one bot/],
  [{ bot: 'bot.py' }, /--bot-command/],
  [{ bot: 'missing.mjs' }, /missing.mjs/],
  [{ bot: 'https://example.com/v1' }, /--bot-model NAME/],
  [{ bot: echo, botModel: 'm' }, /is for a server/],
])('%j is refused', (options, message) => expect(run(suiteOf(['a']), options)).rejects.toThrow(message));
