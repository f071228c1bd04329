import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { scratch } from '../support/files.js';
import { completion, token, USUAL } from './mock-judge.js';
import { afterProbe, mockJudge, rows, valuesOf } from './support.js';

const refuse = (call, message, more) => call.send(400, { error: { message, ...more } });
const signatureOf = (result) => result.signatures['judge.quality'];
const withLong = (words, word = 'word ') => [...rows(1), { context: word.repeat(words), response: 'Long.' }];
const turns = { level: 'turn' };

describe('servers', () => {
  test('OpenAI and vLLM: one probe, then the expected value under 20 probabilities', async () => {
    const judge = await mockJudge((call) =>
      call.body.top_logprobs > 20 ? refuse(call, 'At most 20') : completion(call),
    );
    const result = await judge.score(rows(2), turns);
    expect(valuesOf(result)).toEqual([3.875, 3.875]);
    expect(signatureOf(result)).toContain('|method:probabilities|top:20|temperature:0|');
    expect(judge.calls.map(({ isProbe, path }) => [isProbe, path])).toEqual(
      [true, false, false].map((isProbe) => [isProbe, '/v1/chat/completions']),
    );
  });

  test('llama.cpp: its own model name is in the signature and the cache key, and a long prompt has no value', async () => {
    let model = 'first.gguf';
    const judge = await mockJudge((call) =>
      call.prompt.length > 4000
        ? refuse(call, 'request (5200 tokens) exceeds the available context size (4096 tokens)', { code: 400 })
        : completion(call, model === 'first.gguf' ? USUAL : [token('2')], { model }),
    );
    const first = await judge.score(withLong(5000), turns);
    expect(valuesOf(first)).toEqual([3.875, 'too_long']);
    expect(signatureOf(first)).toContain('|served:first.gguf|');
    model = 'second.gguf';
    expect(valuesOf(await judge.score(rows(1)))).toEqual([2]);
  });

  test('Azure: five probabilities, a query in the address, and a content filter', async () => {
    const judge = await mockJudge((call) => {
      if (call.body.top_logprobs > 5) return refuse(call, "Invalid value for 'top_logprobs': must be at most 5.");
      return call.prompt.includes('Reply 1') ? refuse(call, 'Filtered.', { code: 'content_filter' }) : completion(call);
    });
    const result = await judge.score(rows(2), { ...turns, judgeUrl: `${judge.url}/chat/completions?api-version=1` });
    expect(valuesOf(result)).toEqual([3.875, 'filtered']);
    expect(signatureOf(result)).toContain('|top:5|');
    expect(judge.calls.at(-1).path).toBe('/v1/chat/completions?api-version=1');
  });

  test("OpenAI's reasoning models: only max_completion_tokens, and the written point", async () => {
    const judge = await mockJudge((call) => {
      const refused = ['max_tokens', 'temperature', 'logprobs'].find((name) => name in call.body);
      if (refused) return refuse(call, `Unsupported parameter: '${refused}'`);
      return completion(call, call.body.max_completion_tokens > 1000 ? USUAL : []);
    });
    const result = await judge.score(rows(1));
    expect(valuesOf(result)).toEqual([4]);
    expect(signatureOf(result)).toContain('|method:sampled|temperature:default|max_tokens:8192');
  });

  test('a 403 for logprobs leaves the written point', async () => {
    const error = { message: 'You are not allowed to request logprobs from this model' };
    const judge = await mockJudge((call) => (call.body.logprobs ? call.send(403, { error }) : completion(call)));
    expect(valuesOf(await judge.score(rows(1)))).toEqual([4]);
  });

  const RAN_OUT = 'Could not finish the message because max_tokens or model output limit was reached.';
  test.each([
    ['a 403 for flagged input', (call) => call.send(403, { error: { code: 403, message: 'Your input was flagged' } })],
    ['a choice with no message', () => ({ choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] })],
    [
      'an answer that the filter cut',
      (call) => completion(call, [token('He')], { choice: { finish_reason: 'content_filter' } }),
    ],
  ])('%s has no value, fails a gate, and is asked again by the next run', async (_, filter) => {
    let isFiltering = true;
    const judge = await mockJudge((call) =>
      isFiltering && /Reply 1/.test(call.prompt) ? filter(call) : completion(call),
    );
    const result = await judge.score(rows(2), { ...turns, gate: 'judge.quality>=3' });
    expect([valuesOf(result), result.passed]).toEqual([[3.875, 'filtered'], false]);
    isFiltering = false;
    expect(valuesOf(await judge.score(rows(2), turns))).toEqual([3.875, 3.875]);
  });

  test('a 400 that says that max_tokens ran out gives the model room, or costs only its own turn', async () => {
    const judge = await mockJudge((call) =>
      call.body.max_tokens > 100 && !/Reply 1/.test(call.prompt) ? completion(call) : refuse(call, RAN_OUT),
    );
    expect(valuesOf(await judge.score(rows(2), turns))).toEqual([3.875, 'out_of_tokens']);
    await expect(judge.score(rows(1), { judgeMaxTokens: 50 })).rejects.toThrow('raise --judge-max-tokens');
  });

  test('vLLM: a model that reasons gets the room that fits its context', async () => {
    const judge = await mockJudge((call) => {
      const room = call.body.max_tokens ?? call.body.max_completion_tokens;
      if (room + call.prompt.length / 4 > 4096)
        return refuse(call, `'max_tokens' is too large: ${room}. This model's maximum context length is 4096 tokens.`);
      const choice = { finish_reason: room < 100 ? 'length' : 'stop' };
      return completion(call, room < 100 ? [] : USUAL, { choice, message: { reasoning_content: 'Hm.' } });
    });
    const result = await judge.score(withLong(2500), turns);
    expect(valuesOf(result)).toEqual([3.875, 'too_long']);
    expect(signatureOf(result)).toContain('|max_tokens:2048');
    await expect(judge.score(rows(1), { judgeMaxTokens: 5000 })).rejects.toThrow('check --judge-max-tokens');
  });

  const THOUGHT = [token('2', { 2: 0.9, 1: 0.1 }), token(' or 4? Café.')];
  test.each([
    ['in the text', [token('<think>'), ...THOUGHT, token('</think>'), token('\n\n'), ...USUAL], {}],
    ['in the text, opened by the template', [...THOUGHT, token('</think>'), ...USUAL], {}],
    [
      'in a field',
      [...THOUGHT, token('</think>'), ...USUAL, token('<|im_end|>')],
      { content: '4', reasoning: '2 or 4?' },
    ],
    ['in a field, without its tokens', USUAL, { reasoning_content: '2 or 4?' }],
  ])('reasoning %s is given room, and is not taken for the score', async (_, tokens, message) => {
    const judge = await mockJudge((call) =>
      call.body.max_tokens < 100
        ? completion(call, tokens[0].token === '<think>' ? tokens.slice(0, 2) : [token('Okay, so')], {
            choice: { finish_reason: 'length' },
          })
        : completion(call, tokens, { message }),
    );
    expect(valuesOf(await judge.score(rows(1)))).toEqual([3.875]);
  });

  test('reasoning that never ends has no value, and the note names the remedy', async () => {
    const judge = await mockJudge(
      afterProbe((call) => completion(call, [token('<think>'), ...THOUGHT], { choice: { finish_reason: 'length' } })),
    );
    const result = await judge.score(rows(1));
    expect(valuesOf(result)).toEqual(['out_of_tokens']);
    expect(result.notes.join()).toContain('--judge-max-tokens');
  });

  test.each([
    ['by far', withLong(5000), 2048],
    ['by a few tokens', withLong(1600), 2048],
    ['to an odd size, in a script without spaces', withLong(3000, '你好吗'), 1300],
  ])('Ollama: a prompt that is cut %s has no value, until the context is larger', async (_, input, size) => {
    let context = size;
    const judge = await mockJudge((call) => {
      const tokens = Math.ceil(Buffer.byteLength(call.prompt) / 4);
      return completion(call, USUAL, { usage: { prompt_tokens: Math.min(tokens, context) } });
    });
    expect(valuesOf(await judge.score(input, turns))).toEqual([3.875, 'too_long']);
    expect(judge.calls.every(({ body }) => body.max_tokens === 8)).toBe(true);
    context = 32768;
    expect(valuesOf(await judge.score(input, turns))).toEqual([3.875, 3.875]);
  });

  test('a whole prompt that happens to be as long as a context keeps its value', async () => {
    const judge = await mockJudge(
      afterProbe((call) =>
        completion(call, USUAL, { usage: { prompt_tokens: /Go on/.test(call.prompt) ? 2078 : 2048 } }),
      ),
    );
    expect(valuesOf(await judge.score(withLong(1400).slice(1)))).toEqual([3.875]);
    expect(judge.verdictCalls()).toHaveLength(2);
  });

  test('a server that counts no tokens is used, with a note', async () => {
    const result = await (await mockJudge((call) => completion(call, USUAL, { usage: null }))).score(rows(1));
    expect(valuesOf(result)).toEqual([3.875]);
    expect(result.notes.join()).toContain("does not count a prompt's tokens");
  });

  test.each([
    ['Anthropic, which ignores logprobs', (call) => completion(call, USUAL, { choice: { logprobs: undefined } })],
    ['a server that lists only its chosen token', (call) => completion(call, [token('4', { 4: 0.6 })])],
    [
      'Gemini, which refuses unknown fields in a list',
      (call) => ('logprobs' in call.body ? call.send(400, [{ error: { message: 'Unknown name' } }]) : completion(call)),
    ],
  ])('%s: the written point, and a note', async (_, answer) => {
    const result = await (await mockJudge(answer)).score(rows(1));
    expect(valuesOf(result)).toEqual([4]);
    expect(signatureOf(result)).toContain('|method:sampled|');
    expect(result.notes.join()).toContain('gives no token probabilities');
  });

  test('a run never mixes the two methods', async () => {
    const without = (call) => completion(call, USUAL, { choice: { logprobs: null } });
    const losing = await mockJudge((call) => (call.prompt.includes('Reply 1') ? without(call) : completion(call)));
    expect(valuesOf(await losing.score(rows(2), turns))).toEqual([3.875, 'no_probabilities']);
    const gaining = await mockJudge((call) => (call.isProbe ? without(call) : completion(call)));
    expect(valuesOf(await gaining.score(rows(2), turns))).toEqual([4, 4]);
  });

  test('a run never mixes two models', async () => {
    const judge = await mockJudge(afterProbe((call) => completion(call, USUAL, { model: 'cheaper' })));
    await expect(judge.score(rows(1))).rejects.toThrow('answered as "cheaper"');
  });
});

describe('verdicts', () => {
  test.each([
    ['4', 4],
    [' **4**', 4],
    ['Score: 2', 2],
    ['3/5', 3],
    ['5 out of 5.', 5],
    ['1: Bad', 1],
    ['4 because it fits', 4],
    ['', 'no_verdict'],
    ['I would give it a 4.', 'no_verdict'],
    ['3 or 4', 'no_verdict'],
    ['3-4', 'no_verdict'],
    ['3, 4', 'no_verdict'],
    ['1. It is rude.', 1],
    ['1. Clarity: good\n2. Tone: good', 'no_verdict'],
    ['1\nIt ends with </think> 5', 1],
    ['2 things stand out', 'no_verdict'],
    ['0', 'off_scale'],
    ['-1', 'off_scale'],
    ['10', 'off_scale'],
    ['4.5', 'off_scale'],
    ['4/10', 'off_scale'],
  ])('the written answer "%s" is %s', async (content, expected) => {
    const judge = await mockJudge((call) =>
      completion(call, [], { message: { content: call.isProbe ? '4' : content } }),
    );
    expect(valuesOf(await judge.score(rows(1)))).toEqual([expected]);
  });

  test.each([
    ['spellings of a point add up', [token(' 5', { ' 5': 0.3, 5: 0.3, 1: 0.2, 7: 0.2 })], 4],
    ['a label comes before the score', [token('Score'), token(':'), token(' '), ...USUAL], 3.875],
    ['a word wins by little', [token('The', { The: 0.4, 2: 0.3, 3: 0.3 })], 2.5],
    ['little is on the scale', [token('4', { 4: 0.3, I: 0.25, The: 0.25, 5: 0.1 })], 'low_probability'],
    ['a grade stands in prose', [token('I', { I: 0.95, 4: 0.01 }), token(' say '), ...USUAL], 'low_probability'],
    ['10 is written as two tokens', [token('1'), token('0')], 'off_scale'],
  ])('with probabilities, where %s', async (_, tokens, expected) => {
    const judge = await mockJudge(afterProbe((call) => completion(call, tokens)));
    expect(valuesOf(await judge.score(rows(1)))).toEqual([expected]);
  });

  test.each([
    ['length', '1. **Clarity**: The', 'no_verdict'],
    ['length', '1: Bad, as it', 1],
    ['content_filter', null, 'filtered'],
  ])('an answer that ends for its %s, as %j, is %s', async (reason, content, expected) => {
    const judge = await mockJudge((call) =>
      completion(
        call,
        [],
        call.isProbe ? { message: { content: '4' } } : { message: { content }, choice: { finish_reason: reason } },
      ),
    );
    expect(valuesOf(await judge.score(rows(1)))).toEqual([expected]);
  });

  test('failed verdicts count against --min-coverage, and show what the judge said', async () => {
    const judge = await mockJudge((call) =>
      completion(call, /Reply [01]/.test(call.prompt) ? [token('Sorry')] : USUAL),
    );
    const result = await judge.score(rows(4), { ...turns, gate: 'judge.quality>=3' });
    expect(result.gates).toMatchObject([{ value: expect.closeTo(3.875), coverage: 0.5, passed: false }]);
    expect(result.rows[0].evidence).toEqual({ 'judge.quality': 'The judge said: Sorry' });
    expect(result.notes.join()).toContain('judge.quality has no value for 2 of the turns');
  });

  test('failed verdicts count against --min-coverage also where the baseline has the same ones', async () => {
    const judge = await mockJudge((call) => completion(call, /Reply [01]/.test(call.prompt) ? [token('No')] : USUAL));
    const out = join(scratch(), 'run');
    await judge.score(rows(4), { out });
    const { baseline } = await judge.score(rows(4), { baseline: out });
    expect(baseline.rows[0]).toMatchObject({ metric: 'judge.quality', paired: 2, turns: 4, outcome: 'failed' });
    expect((await judge.score(rows(4), { baseline: out, minCoverage: 0.5 })).passed).toBe(true);
  });

  test('--judge-reasons keeps the reason as evidence, under another signature', async () => {
    const judge = await mockJudge((call) =>
      completion(call, /your reason/.test(call.prompt) ? [...USUAL, token('\nIt fits, in 2 ways.')] : USUAL),
    );
    const [plain, reasoned] = [
      await judge.score(rows(1), turns),
      await judge.score(rows(1), { ...turns, judgeReasons: true }),
    ];
    expect(plain.rows[0].evidence).toBeUndefined();
    expect(reasoned.rows[0].evidence).toEqual({ 'judge.quality': 'It fits, in 2 ways.' });
    expect(valuesOf(reasoned)).toEqual([3.875]);
    expect(signatureOf(reasoned)).not.toBe(signatureOf(plain));
  });
});
