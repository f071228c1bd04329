import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { validate } from '../../src/commands/validate.js';
import { validationOutput } from '../../src/reports/views/validation.js';
import { openRun } from '../../src/scoring/saved/open.js';
import { speechOf } from '../../src/text/speech.js';
import { fixture, scratch, write } from '../support/files.js';
import { logged, plain, read, readText, responses, score } from './support.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });
const SYSTEM = { role: 'system', content: 'Be kind.' };
const completion = (content, more = {}) => ({
  object: 'chat.completion',
  model: 'small-2025-06-01',
  choices: [{ message: assistant(content, more), finish_reason: 'stop' }],
  usage: { prompt_tokens: 3, completion_tokens: 2 },
});
const places = (corpus) => plain(corpus).map(({ dialog, turn, response }) => `${dialog}.${turn} ${response}`);
const sample = (name) => fixture('logs', 'samples', name);

describe('what the real packages wrote', () => {
  const written = (name) => read(fixture('logs', 'packages', name));
  const toolCalls = [{ name: 'forecast', arguments: { day: 'tomorrow' }, result: 'Showers after noon.' }];
  const rain = { prompt: 'Will it rain tomorrow?', response: 'Yes, expect showers.', failed: false };
  const umbrella = { prompt: 'Do I need an umbrella?', response: 'Take one with you.', failed: false };
  const bread = { prompt: 'Can I freeze bread?', response: '', failed: true };
  const knowledge = ['It is autumn.', 'Autumn is wet.'];
  const chat = [
    { ...rain, toolCalls, turn: 1 },
    { ...umbrella, turn: 2 },
  ];

  test.each([
    ...['langchain_dict.jsonl', 'langchain_dumpd.jsonl', 'langchain_fields.jsonl', 'langsmith.jsonl'],
    ...['deepeval_chats.json', 'deepeval_chats.jsonl', 'deepeval_chats.csv'],
  ])('%s is one chat with a tool call', async (name) => {
    expect(logged(await written(name))).toMatchObject(chat);
  });

  test.each(['otel_console.json', 'otel_otlp.jsonl'])('%s adds up the two calls of a turn', async (name) => {
    const corpus = await written(name);
    const system = 'small-0601';
    expect(logged(corpus)).toMatchObject([...chat, { ...bread, turn: 3 }].map((turn) => ({ ...turn, system })));
    expect(corpus.turns[0].meta).toMatchObject({ input_tokens: 20, output_tokens: 10, total_tokens: 30 });
  });

  test.each(['deepeval_goldens.json', 'deepeval_goldens.jsonl', 'deepeval_goldens.csv', 'deepeval_run.json'])(
    '%s has its passages and its reference',
    async (name) => {
      expect(logged(await written(name))).toMatchObject([{ ...rain, toolCalls, knowledge, references: ['Yes.'] }]);
    },
  );

  test.each(['inspect.json', 'inspect.eval'])('%s has each epoch, and scores no example', async (name) => {
    const corpus = await written(name);
    const epoch = [bread, { prompt: rain.prompt, toolCalls, references: ['showers'] }, umbrella];
    expect(logged(corpus)).toMatchObject([...epoch, ...epoch]);
    expect(corpus.turns.map(({ meta }) => meta.includes).slice(0, 3)).toEqual([undefined, 1, 0]);
  });

  test.each(['promptfoo.json', 'promptfoo.jsonl', 'promptfoo.csv'])('%s has a system for each prompt', async (name) => {
    const corpus = await written(name);
    const turns = [bread, rain, { ...umbrella, response: '- Take one with you.' }];
    const systems = ['small / {{question}}', 'small / chat'];
    expect(logged(corpus)).toMatchObject(turns.flatMap((turn) => systems.map((system) => ({ ...turn, system }))));
    expect(corpus.turns[4].meta).toMatchObject({ success: 0, score: 0, weather: 0 });
  });

  test("another tool's scores, time and cost can be gated on", async () => {
    const metrics = ['meta.exact_match', 'meta.latency_ms', 'meta.cost'];
    const { rows } = await score(fixture('logs', 'packages', 'deepeval_run.json'), { metrics });
    expect(rows[0].scores).toEqual({ 'meta.exact_match': 0, 'meta.latency_ms': 250, 'meta.cost': 0.5 });
  });

  test('a run that was saved in format 2 opens with its calls', async () => {
    const { corpus } = await openRun(fixture('logs', 'saved-run'));
    const turns = [...chat, bread].map((turn) => ({ ...turn, instructions: 'Answer briefly.' }));
    expect(logged(corpus)).toMatchObject(turns);
  });

  test('a damaged Inspect archive is refused', async () => {
    const bytes = readFileSync(sample('inspect_log_deflate.eval'));
    await expect(readText('a.eval', bytes.subarray(0, 5000))).rejects.toThrow(/not a readable Inspect log/);
  });
});

describe("a provider's wrapping", () => {
  const parts = [{ text: 'Hm.', thought: true }, { text: 'Hi.' }];
  test.each([
    ['JSON inside a string', { response: JSON.stringify(completion('Hi.')) }],
    ['a message', { response: assistant('Hi.') }],
    ['Gemini', { response: { candidates: [{ content: { parts } }] } }],
    ['a whole Gemini chat', { contents: [{ parts: [{ text: 'Hello' }] }, { role: 'model', parts }] }],
    [
      "Anthropic's batch",
      { custom_id: 'a', result: { message: { type: 'message', ...assistant([{ text: 'Hi.' }]) } } },
    ],
    ['LangChain', { output: { type: 'ai', content: 'Hi.' } }],
    ['Bedrock', { output: { message: assistant([{ text: 'Hi.' }]) }, stopReason: 'end_turn' }],
    ['Ollama', { response: 'Hi.', done: true, context: [1, 2] }],
  ])('comes off %s', async (_, row) => {
    expect(responses(await read([row]))).toEqual(['Hi.']);
  });

  test('comes off server-sent events', async () => {
    const event = (content) => `data: ${JSON.stringify({ id: 'a', choices: [{ delta: { content } }] })}\n\n`;
    expect(responses(await readText('a.txt', `${event('H')}${event('i.')}data: [DONE]\n`))).toEqual(['Hi.']);
  });

  test.each(['{"answer": "Yes", "role": "admin"}', '{"error": "no such city"}'])(
    "%s is a model's own",
    async (text) => {
      expect(logged(await read([{ response: text }]))).toMatchObject([{ response: text, failed: false }]);
    },
  );

  test('keeps to the limits inside a string', async () => {
    const nested = `{"choices": ${'['.repeat(600)}${']'.repeat(600)}}`;
    await expect(read([{ response: nested }])).rejects.toThrow(/limit of 500 levels/);
    const long = JSON.stringify(completion('a'.repeat(1_000_001)));
    await expect(read([{ response: long }])).rejects.toThrow(/limit of 1,000,000 characters/);
  });
});

describe('fields of a call', () => {
  test('stay metadata, and an error fails a row even beside a fallback text', async () => {
    const { turns } = await read([
      { response: 'a', knowledge: 'k', error: 0.3, expect: { contains: 'a' } },
      { response: 'b', error: 'slow' },
      { response: null, error: 'timeout' },
      { response: 'c', error: 503 },
    ]);
    const first = { knowledge: ['k'], expect: { contains: ['a'] } };
    expect(turns.map(({ call }) => call)).toEqual([
      first,
      { error: 'slow' },
      { error: 'timeout' },
      { error: 'error 503' },
    ]);
    expect(turns.map(({ meta }) => meta)).toMatchObject([{ knowledge: 'k', error: 0.3 }, { error: 'slow' }, {}, {}]);
    await expect(read([{ response: null, error: 0.3 }])).rejects.toThrow(/"response" is null/);
  });

  test.each([
    ['ours', [], 'ours'],
    ['GPT-4 w/ RAG', [], 'GPT-4 w/ RAG'],
    ['Be concise', [], 'llama'],
    ['answer briefly', [], 'llama'],
    ['Reply ranker', [], 'Reply ranker'],
    ['Be concise', ['system=system'], 'Be concise'],
  ])('the system %j, with --map %j, is %j', async (system, map, name) => {
    const row = { system, model: 'llama', messages: [user('a'), assistant('b')] };
    expect((await read([row], { map })).systems[0].name).toBe(name);
  });

  test.each([
    [{ instruction: 'Be kind.', context: 'Hi' }, { prompt: 'Hi' }],
    [
      { instruction: 'Why?', context: 'A passage.', category: 'qa' },
      { prompt: 'Why?', knowledge: ['A passage.'] },
    ],
  ])('%j is read as %j', async (row, turn) => {
    expect(logged(await read([{ ...row, response: 'A' }]))).toMatchObject([turn]);
  });

  test('a file in which every call failed says so', async () => {
    expect((await read(sample('openai_batch_errors.jsonl'))).notes).toMatch(/every call failed/);
  });
});

describe('joining', () => {
  const opening = [user('Hi'), assistant('Hello')];

  test('dialogs that open alike and are logged between each other stay apart', async () => {
    const [a, b] = ['a', 'b'].map((text) => [...opening, user(text), assistant(text.toUpperCase())]);
    const rows = [opening, opening, a, b, [...a, user('c'), assistant('C')]].map((messages) => ({ messages }));
    expect(places(await read(rows))).toEqual(['1.1 Hello', '2.1 Hello', '1.2 A', '2.2 B', '1.3 C']);
  });

  test('rated dialogs that happen to begin alike are not joined', async () => {
    const rows = [opening, [...opening, user('a'), assistant('A')]].map((messages) => ({
      messages,
      ratings: { q: 1 },
    }));
    expect(places(await read(rows))).toEqual(['1.1 Hello', '2.1 Hello', '2.2 A']);
  });

  test('a call for a tool is one turn with its answer, and a failed call is of the model that was asked', async () => {
    const tool_calls = [{ id: 't', function: { name: 'look', arguments: '{}' } }];
    const step = [user('a'), assistant(null, { tool_calls }), { role: 'tool', tool_call_id: 't', content: 'sun' }];
    const call = (messages, response) => ({ request: { model: 'small', messages }, response });
    const corpus = await read([
      call([user('a')], completion(null, { tool_calls })),
      call(step, completion('A')),
      call([user('b')], { error: { message: 'Too many requests' } }),
    ]);
    expect(logged(corpus)).toMatchObject([
      { system: 'small-2025-06-01', response: 'A', toolCalls: [{ name: 'look', result: 'sun' }] },
      { system: 'small-2025-06-01', failed: true },
    ]);
    expect(corpus.turns[0].meta.total_tokens).toBe(10);
  });

  test("a trace's helping and retried calls are counted, not scored", async () => {
    let second = 10;
    const span = (trace_id, type, input, output, more = {}) => ({
      ...{ id: `o${second}`, trace_id, type, session_id: 's', start_time: `2025-06-01 10:00:${second++}` },
      ...{ input: JSON.stringify(input), output: JSON.stringify(output), provided_model_name: 'big', ...more },
    });
    const corpus = await read([
      span('t1', 'SPAN', { args: ['a'] }, 'A'),
      span('t1', 'GENERATION', [user('Rewrite: a')], 'a, rewritten'),
      span('t1', 'GENERATION', [SYSTEM, user('a')], assistant('A')),
      span('t2', 'GENERATION', [SYSTEM, user('b')], null, { level: 'ERROR', status_message: '429' }),
      span('t2', 'GENERATION', [SYSTEM, user('b')], 'B'),
    ]);
    expect(places(corpus)).toEqual(['s.1 A', 's.2 B']);
    expect(corpus.notes).toMatch(/only helped.*: 1 [^]*sent again.*: 1 /);
  });

  test.each([
    ['gen_ai.prompt.0', 'gen_ai.completion.0'],
    ['llm.input_messages.0.message', 'llm.output_messages.0.message'],
  ])('messages are gathered from the attributes %s', async (sent, said) => {
    const attributes = { [`${sent}.role`]: 'user', [`${sent}.content`]: 'a', [`${said}.role`]: 'assistant' };
    const span = { context: { span_id: '1' }, attributes: { ...attributes, [`${said}.content`]: 'A' } };
    expect(logged(await read([span]))).toMatchObject([{ prompt: 'a', response: 'A' }]);
    const silent = { ...span, attributes: { 'gen_ai.operation.name': 'chat' } };
    await expect(read([silent])).rejects.toThrow(/have the tracer record the messages/);
  });

  test("each of Rasa's senders and sessions is a dialog", async () => {
    const events = 'a user q,b user x,a bot R,a session_started,a user r,a bot S'
      .split(',')
      .map((each) => each.split(' '));
    const rows = events.map(([sender_id, event, text], timestamp) => ({ sender_id, event, text, timestamp }));
    expect(places(await read(rows))).toEqual(['a.1 R', 'a#2.1 S', 'b.1 ']);
  });

  test('a reply with no request is an error, and requests with no reply are counted', async () => {
    const contexts = sample('openai_batch_input.jsonl');
    expect((await read(sample('openai_batch_output.jsonl'), { contexts })).notes).toMatch(/no reply to 2 of the 4/);
    const stray = [{ custom_id: 'q-9', response: { body: completion('A') } }];
    await expect(read(stray, { contexts })).rejects.toThrow(/no request with the id "q-9"/);
  });
});

describe('paths and hints', () => {
  test('--rows and --map take paths, and the document names the system', async () => {
    const document = { model: 'm', data: { results: [{ out: '{"choices": [{"text": "A"}]}' }] } };
    const options = { rows: 'data.results', map: ['response=out.choices[0].text'] };
    expect(logged(await readText('a.json', JSON.stringify(document), options))).toMatchObject([
      { system: 'm', response: 'A' },
    ]);
    await expect(read([document], { rows: 'data' })).rejects.toThrow(/--rows data leads to no list/);
  });

  test("a column's own name wins over a path", async () => {
    expect(responses(await read([{ 'a.b': 'column', a: { b: 'path' } }], { map: ['response=a.b'] }))).toEqual([
      'column',
    ]);
  });

  const prose = 'This is a sentence.';
  test.each([
    [{ id: 'a', status: 'ok', expected: prose, data: { reply: prose } }, /try --map response=data\.reply\)/],
    [{ question: 'Why?', answer: prose, contexts: ['p'], llm_answer: prose }, /try --map response=llm_answer\)/],
    [{ id: 'a', status: prose, gold_answer: prose }, /found "id", "status", "gold_answer"\): add it/],
    [{ output_1: prose, output_2: prose }, /found "output_1", "output_2"\): add it/],
    [{ model: 'm', results: [{ response: prose }] }, /try --rows results\)/],
    [{ id: 't', timestamp: 1, htmlPath: '', input: 'a', output: { words: prose } }, /--map response=output\.words/],
  ])('the hint for %j is safe', async (row, hint) => {
    await expect(read([row])).rejects.toThrow(hint);
  });

  test('validate shows the first turn', async () => {
    const { footer } = validationOutput(await validate(sample('think_tags.jsonl')));
    const turn =
      /system "chat-small"\n +prompt: "How long should green tea steep\?"\n +response: "Steep it for about two minutes\."/;
    expect(footer.join('\n')).toMatch(turn);
  });
});

describe('reasoning and stop tokens', () => {
  test.each([
    ['<thinking>Hm.</thinking>Hi.', 'Hi.'],
    ['<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi.<|return|>', 'Hi.'],
    ['<s> hi there </s> <pad>', 'hi there'],
    ['Hi.<|im_start|>user\nMore?', 'Hi.'],
    ['Use <think> tags to reason.', 'Use <think> tags to reason.'],
    ['The tag </think> closes it.', 'The tag </think> closes it.'],
  ])('the speech in %j is %j', (reply, speech) => {
    expect(speechOf(reply).text).toBe(speech);
  });

  const rows = [{ id: 1, response: '<think>Hm.</think>Hi there.</s>', reference: 'Hi there.' }];

  test('are counted, and --raw keeps them', async () => {
    expect((await read(rows)).notes).toMatch(/reasoning was taken off.*: 1 [^]*stop token.*: 1 /);
    expect(responses(await read(rows, { raw: true }))).toEqual([rows[0].response]);
  });

  test.each([true, false])('a baseline with --raw %s is not compared with a run that differs in it', async (raw) => {
    const [file, baseline] = [write('a.jsonl', rows), join(scratch(), 'run')];
    await score(file, { metrics: ['rouge_l'], raw, out: baseline });
    expect((await score(file, { baseline, raw })).baseline.passed).toBe(true);
    await expect(score(file, { baseline, raw: !raw })).rejects.toThrow(/hold reasoning or stop tokens.*--raw/);
  });
});

test('a Langfuse table keeps its layout under a retyped header', async () => {
  const table = 'ID,Trace ID,Type,Input,Output\na,t,SPAN,q,A\nb,t,GENERATION,q,A\n';
  expect(responses(await readText('a.csv', table))).toEqual(['A']);
});

test("a column added to promptfoo's table is no system", async () => {
  const table = readFileSync(sample('promptfoo_results.csv'), 'utf8').trim().split(/\r?\n/);
  const { systems } = await readText('a.csv', table.map((line) => `${line},checked`).join('\n'));
  expect(systems.map(({ name }) => name)).toEqual(['openai:chat-small', 'openai:chat-large']);
});
