import { describe, expect, test } from '@jest/globals';
import { logged, plain, readText, responses } from './support.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const completion = (content) => ({
  object: 'chat.completion',
  model: 'small',
  choices: [{ message: assistant(content) }],
});
const readRows = (rows, options) => readText('log.jsonl', rows, options);
const places = (corpus) => plain(corpus).map(({ dialog, turn }) => `${dialog}.${turn}`);

describe('a trace', () => {
  const span = (id, fields) => ({ id, traceId: 't', type: 'SPAN', input: 'Hi', ...fields });
  const call = (fields) => span('call', { type: 'GENERATION', parentObservationId: 'root', model: 'small', ...fields });
  const crash = { level: 'ERROR', statusMessage: 'The index is down.' };

  test('that failed after its last call to a model is a failed turn of that model', async () => {
    const corpus = await readRows([span('root', crash), call({ output: 'a search query' })]);
    expect(logged(corpus)).toMatchObject([{ system: 'small', prompt: 'Hi', response: '', failed: true }]);
  });

  test('has not failed where only a step beside the call did', async () => {
    const corpus = await readRows([span('cache', crash), call({ output: 'Hello.', parentObservationId: null })]);
    expect(logged(corpus)).toMatchObject([{ response: 'Hello.', failed: false }]);
  });

  test.each([
    ['a copy of its error', { ...crash, output: crash.statusMessage }],
    ['a tool call with no role', { output: { content: null, tool_calls: [{ function: { name: 'search' } }] } }],
  ])('whose output is %s has no reply', async (_, fields) => {
    expect(logged(await readRows([call(fields)]))).toMatchObject([{ response: '', failed: true }]);
  });
});

describe('calls', () => {
  test('are one dialog though the history has the reply trimmed', async () => {
    const corpus = await readRows([
      { messages: [user('Hi'), assistant('Hello.\n')] },
      { messages: [user('Hi'), assistant('Hello.'), user('Bye'), assistant('Goodbye.')] },
    ]);
    expect(responses(corpus)).toEqual(['Hello.\n', 'Goodbye.']);
  });

  test('are one dialog by a session inside their metadata', async () => {
    const rows = ['s', 't', 's'].map((session_id) => ({ metadata: { session_id }, response: completion('Yes.') }));
    expect(places(await readRows(rows))).toEqual(['s.1', 't.1', 's.2']);
  });
});

describe('a reply', () => {
  test('is read from a log of HTTP requests', async () => {
    const request = { json: { model: 'small', messages: [user('Hi')] } };
    const corpus = await readRows([
      { request, response: { status: 200, body: JSON.stringify(completion('Hello.')) } },
      { request, response: { status: 502, body: 'Bad gateway' } },
    ]);
    expect(logged(corpus)).toMatchObject([
      { prompt: 'Hi', response: 'Hello.', failed: false },
      { prompt: 'Hi', response: '', failed: true },
    ]);
  });

  test('is read from blocks inside a string, and stays one sentence across its citations', async () => {
    const text = (words, more) => ({ type: 'text', text: words, ...more });
    const blocks = [text('The sky is '), text('blue', { citations: [{ cited_text: 'Blue.' }] }), text('.')];
    expect(responses(await readRows([{ response: JSON.stringify(blocks) }]))).toEqual(['The sky is blue.']);
  });

  test('that is a list of other things is refused, and not read as blank', async () => {
    const rows = [{ response: [{ type: 'product', name: 'Shoe' }] }];
    await expect(readRows(rows)).rejects.toThrow('"response" must be text, not a list');
  });

  const whole = JSON.stringify(completion('Hello.'));
  test.each([
    ['[{"generated_text": "Hello."}]', 'are JSON'],
    ["{'answer': 'Hello.'}", 'are JSON'],
    ["[TextBlock(text='Hello.', type='text')]", 'a printed Python object'],
    ['data: {"choices": [{"delta": {"content": "Hello."}}]}\n\ndata: [DONE]', "a provider's stream"],
    [JSON.stringify(whole), 'encoded twice'],
    [whole.slice(0, 60), 'cut off'],
    ['Thinking: They greet me.\n\nHello.', 'scored with that reasoning'],
  ])('such as %j is scored with a note', async (response, note) => {
    const corpus = await readRows([{ response }]);
    expect(responses(corpus)).toEqual([response]);
    expect(corpus.notes).toContain(note);
  });
});

describe('a question', () => {
  test('beside a prompt that may be the system prompt, the row is refused, and the remedy works', async () => {
    const rows = [{ prompt: 'Be kind.', question: 'Are you open?', response: 'Yes.' }];
    await expect(readRows(rows)).rejects.toThrow(/--map request= .* --map instructions=prompt/);
    expect(logged(await readRows(rows, { map: ['request='] }))).toMatchObject([{ prompt: 'Be kind.' }]);
    const mapped = await readRows(rows, { map: ['instructions=prompt'] });
    expect(logged(mapped)).toMatchObject([{ instructions: 'Be kind.', prompt: 'Are you open?' }]);
  });

  test('in a request of an unknown shape gets a note', async () => {
    const { notes } = await readRows([{ request: { payload: { said: 'Hi' } }, response: 'Hello.' }]);
    expect(notes).toContain('"request" holds no messages');
  });
});

test('a Rasa bot that listens again without a word has failed that turn, unless it sent an image', async () => {
  const listen = { event: 'action', name: 'action_listen' };
  const exchange = (text, ...replies) => [{ event: 'user', text }, ...replies, listen];
  const events = [
    listen,
    ...exchange('Hi', { event: 'bot', text: 'Hello.' }),
    ...exchange('My order?'),
    ...exchange('A map?', { event: 'bot', text: null, data: { image: 'map.png' } }),
  ];
  expect(logged(await readRows([{ sender_id: 'a', events }]))).toMatchObject([
    { response: 'Hello.', failed: false },
    { prompt: 'My order?', response: '', failed: true },
  ]);
});
