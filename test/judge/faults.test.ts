import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { completion, token } from './mock-judge.js';
import { afterProbe, mockJudge, rows, valuesOf } from './support.js';

const stops = (scoring, words) =>
  expect(scoring).rejects.toMatchObject({ exitCode: 3, message: expect.stringContaining(words) });
const stall = ({ response }) => void response.writeHead(200).write('{"choices":');
const PAGE = '<html><body>Sign in to the network</body></html>';
const brokenOff = (call) =>
  completion(call, [token('1')], {
    choice: { finish_reason: 'error', error: { code: 502, message: 'Upstream failed' } },
  });
const retryInfo = (retryDelay) => [
  { error: { code: 429, message: 'You exceeded your quota.', details: [{ retryDelay }] } },
];

/** A server whose first calls for a verdict fail. */
function failing(times, fail) {
  let calls = 0;
  return mockJudge(afterProbe((call) => (calls++ < times ? fail(call) : completion(call))));
}

test.concurrent.each([
  ['500', (call) => call.send(500, 'Oops')],
  ["Anthropic's 529", (call) => call.send(529, { error: { type: 'overloaded_error' } })],
  ['an error inside a 200', (call) => call.send(200, { error: { code: 502, message: 'Upstream failed' } })],
  ['an answer that ends in an error', brokenOff],
  ['HTML with 200', (call) => call.send(200, PAGE)],
  ['a dropped connection', ({ response }) => void response.destroy()],
  ['a stalled body', stall],
])('%s is tried again', async (_, fail) => {
  const judge = await failing(1, fail);
  expect(valuesOf(await judge.score(rows(1), { judgeTimeout: 3 }))).toEqual([3.875]);
  expect(judge.verdictCalls()).toHaveLength(2);
});

test.concurrent.each([
  ['seconds', () => ({ 'retry-after': '2' })],
  ['a date', () => ({ 'retry-after': new Date(Date.now() + 3000).toUTCString() })],
  ["Azure's milliseconds", () => ({ 'retry-after-ms': '2000' })],
])('a 429 is not tried again before its Retry-After in %s', async (_, headers) => {
  const judge = await failing(1, (call) => call.send(429, { error: { message: 'Slow down' } }, headers()));
  expect(valuesOf(await judge.score(rows(1)))).toEqual([3.875]);
  const [first, second] = judge.verdictCalls();
  expect(second.time - first.time).toBeGreaterThan(1900);
});

test.concurrent("a 429 is not tried again before Gemini's retryDelay", async () => {
  const judge = await failing(1, (call) => call.send(429, retryInfo('2s')));
  expect(valuesOf(await judge.score(rows(1)))).toEqual([3.875]);
  const [first, second] = judge.verdictCalls();
  expect(second.time - first.time).toBeGreaterThan(1900);
});

test('an answer that ends in an error at every try is not cached', async () => {
  const judge = await failing(5, brokenOff);
  await stops(judge.score(rows(1)), 'failed while it answered (Upstream failed) at the last of 5 tries');
  expect(valuesOf(await judge.score(rows(1)))).toEqual([3.875]);
});

test.concurrent.each([
  ['500', (call) => call.send(500, 'Oops'), 'HTTP 500 (Oops) at the last of 5 tries'],
  ['429', (call) => call.send(429, ''), 'HTTP 429 at the last of 5 tries'],
  ['HTML with 200', (call) => call.send(200, PAGE), 'no chat completion'],
  ['a stalled body', stall, 'did not answer within 1 s'],
])('%s that does not pass ends the run after five tries', async (_, fail, words) => {
  const judge = await failing(Infinity, fail);
  await stops(judge.score(rows(1), { judgeTimeout: 1 }), words);
  expect(judge.verdictCalls()).toHaveLength(5);
});

test.concurrent('a rate limit that lets other calls through does not use up the tries', async () => {
  let refusals = 0;
  const judge = await mockJudge(async (call) => {
    if (call.prompt.includes('Reply 0.') && refusals++ < 5) return call.send(429, '');
    if (refusals <= 5) await sleep(200);
    return completion(call);
  });
  expect(valuesOf(await judge.score(rows(100), { judgeConcurrency: 2 }))).toEqual([3.875]);
  expect(refusals).toBe(6);
});

test.each([
  ['a bad key', [401, { error: { message: 'Incorrect key' } }], 'DIALEVAL_JUDGE_KEY'],
  ["Gemini's bad key", [400, [{ error: { message: 'API key not valid.' } }]], 'DIALEVAL_JUDGE_KEY'],
  ['a quota that is used up', [429, { error: { code: 'insufficient_quota' } }], 'quota is used up'],
  ['a wait beyond the cap', [429, '', { 'retry-after': '3600' }], 'a wait of 3600 s'],
  ["Gemini's wait beyond the cap", [429, retryInfo('90.5s')], 'a wait of 91 s'],
  ['a key that is not allowed', [403, { error: { message: 'This API key is blocked.' } }], 'DIALEVAL_JUDGE_KEY'],
  ['an unknown model', [404, { error: 'model not found' }], '--judge-model'],
])('%s ends the run at once, at its start or later', async (_, answer, words) => {
  const early = await mockJudge((call) => call.send(...answer));
  await stops(early.score(rows(50)), words);
  expect(early.calls).toHaveLength(1);
  const late = await failing(Infinity, (call) => call.send(...answer));
  await stops(late.score(rows(50), { judgeConcurrency: 3 }), words);
  expect(late.verdictCalls().length).toBeLessThanOrEqual(3);
});

test('a page in place of a server, a server that refuses all, and no server end the run before any text is sent', async () => {
  const page = await mockJudge((call) => call.send(200, PAGE));
  await stops(page.score(rows(1)), 'no chat completion');
  const refusing = await mockJudge((call) => call.send(400, { error: { message: 'No such model' } }));
  await stops(refusing.score(rows(1)), 'No such model');
  expect([...page.verdictCalls(), ...refusing.verdictCalls()]).toEqual([]);
  const closed = await mockJudge();
  closed.close();
  await stops(closed.score(rows(1)), 'could not be reached');
});

test('a 403 that gives no cause ends the run, at its start or later, and names the key', async () => {
  const forbid = (call) => call.send(403, 'Forbidden');
  for (const judge of [await mockJudge(forbid), await failing(Infinity, forbid)])
    await stops(judge.score(rows(1)), 'HTTP 403 (Forbidden): set DIALEVAL_JUDGE_KEY');
});

test('a redirect to another port is not followed', async () => {
  const other = await mockJudge();
  const judge = await failing(1, (call) => call.send(307, '', { location: `${other.url}/chat/completions` }));
  await stops(judge.score(rows(1)), 'a redirect');
  expect(other.calls).toEqual([]);
});

test('no more calls than --judge-concurrency are open at once', async () => {
  const held = [];
  let most = 0;
  const judge = await mockJudge(
    afterProbe(async (call) => {
      most = Math.max(most, held.push(call));
      if (held.length < 3) return;
      await sleep(30);
      for (const each of held.splice(0)) each.send(200, completion(each));
    }),
  );
  await judge.score(rows(12), { judgeConcurrency: 3 });
  expect(most).toBe(3);
});

test("the caller's signal ends a call that is waiting", async () => {
  const controller = new AbortController();
  const judge = await failing(1, () => controller.abort(new Error('Enough')));
  await expect(judge.score(rows(1), { signal: controller.signal })).rejects.toThrow('Enough');
});
