import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { fixture, scratch, write } from '../support/files.js';
import { logged, plain, read, readText, responses, score } from './support.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content, more) => ({ role: 'assistant', content, ...more });
const names = ({ systems }) => systems.map(({ name }) => name);
const places = (corpus) => plain(corpus).map(({ dialog, turn, response }) => `${dialog}.${turn} ${response}`);
const calls = ({ turns }) => turns.map(({ call }) => call);

describe('a question follows its history', () => {
  test.each([
    [['Welcome!'], 'Where is my order?', ['agent: Welcome!']],
    [['Hi'], 'Hi, where is my order?', ['agent: Hi']],
    [['Hi', 'Hello!'], 'Where?', ['partner: Hi', 'agent: Hello!']],
    [['Welcome!', 'Hi', 'Yes?'], 'Where?', ['agent: Welcome!', 'partner: Hi', 'agent: Yes?']],
    [['Hi', 'Hello!', 'Where?'], 'Where?', ['partner: Hi', 'agent: Hello!']],
  ])('%j, then %j', async (history, question, before) => {
    const [{ context }] = plain(await read([{ history, question, response: 'Here.' }]));
    expect(context).toEqual([...before, `partner: ${question}`]);
  });

  test('unless the history ends with other words of the partner', async () => {
    const rows = [{ history: [user('And in blue?')], query: 'helmet colours', response: 'Yes.' }];
    await expect(read(rows)).rejects.toThrow(/could each be what the partner said last/);
    expect(logged(await read(rows, { map: ['request='] }))).toMatchObject([{ prompt: 'And in blue?' }]);
  });
});

describe('a system that could be a prompt', () => {
  const row = (system, model) => ({ system, model, messages: [user('Hi'), assistant('Hello.')] });
  const both = ['Answer with retrieval', 'Answer without retrieval'];

  test.each([
    ['would merge two names', both.map((system) => row(system))],
    ['would merge two names of one model', both.map((system) => row(system, 'small'))],
    ['would split a name', ['small', 'large'].map((model) => row(both[0], model))],
    ['would merge two models', ['small', 'large'].map((model) => row('Sei immer nett', model))],
    ['stands beside a plain name', [row('baseline'), row(both[0])]],
  ])('is refused where it %s, and both remedies work', async (_, rows) => {
    await expect(read(rows)).rejects.toThrow(/--map system=system .* --map instructions=system/);
    expect(names(await read(rows, { map: ['system=system'] }))).toEqual([...new Set(rows.map(({ system }) => system))]);
    const prompts = await read(rows, { map: ['instructions=system'] });
    expect(names(prompts)).toEqual([...new Set(rows.map(({ model }) => model ?? 'input'))]);
  });

  test('is refused where it would merge two files', async () => {
    const files = both.map((system, place) => write(`${place}.jsonl`, [row(system, 'small')]));
    await expect(read(files)).rejects.toThrow(/could be a name or a system prompt/);
  });
});

describe('rows that begin alike', () => {
  const first = [user('Hi'), assistant('Hello')];
  const next = (messages, text) => [...messages, user(text), assistant(text.toUpperCase())];
  const mixed = [first, next(first, 'a'), next([user('Yo'), assistant('Hey')], 'b')].map((messages) => ({ messages }));

  test('are refused where only some go on from another, and both remedies work', async () => {
    await expect(read(mixed)).rejects.toThrow(/input:2: .*line 1.*line 3.*--join history.*--join none/);
    expect(places(await read(mixed, { join: 'history' }))).toEqual(['1.1 Hello', '1.2 A', '3.1 Hey', '3.2 B']);
    expect(responses(await read(mixed, { join: 'none' }))).toEqual(['Hello', 'Hello', 'A', 'Hey', 'B']);
  });

  test('keep a row that stalls at its tool call beside one with another id', async () => {
    const file = fixture('logs', 'tool-row-dropped.jsonl');
    const rows = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const result = await score(file, { metrics: ['expectations'], level: 'turn' });
    expect(result.rows.map(({ scores }) => scores)).toEqual(rows.map(({ want }) => want));
    expect((await read(rows.map(({ id, messages }) => ({ id, messages })))).turns).toHaveLength(8);
  });

  test.each([
    ['with no session', {}],
    ['in a session', { session_id: 's' }],
  ])('count each reply once where the last prompt is wrapped in a template, %s', async (_, more) => {
    const said = [first, next(first, 'a'), next(next(first, 'a'), 'b')];
    const rows = said.map((messages) => ({
      ...more,
      messages: messages.with(-2, user(`Passages: none. ${messages.at(-2).content}`)),
    }));
    expect(places(await read(rows))).toEqual(['1.1 Hello', '1.2 A', '1.3 B']);
  });

  test("keep a provider's call that stalls, where another turn made the same call under another id", async () => {
    const asks = (id) => assistant(null, { tool_calls: [{ id, function: { name: 'look', arguments: '{}' } }] });
    const rows = [
      { request: [user('Hi')], response: asks('a') },
      {
        request: [user('Hi'), asks('b'), { role: 'tool', tool_call_id: 'b', content: 'sun' }],
        response: assistant('Sun.'),
      },
    ];
    expect(responses(await read(rows))).toEqual(['', 'Sun.']);
  });

  test('count each reply once where a session changes its model', async () => {
    const rows = [
      { session_id: 's', model: 'small', messages: first },
      { session_id: 's', model: 'large', messages: next(first, 'a') },
    ];
    expect(logged(await read(rows))).toMatchObject([
      { system: 'small', response: 'Hello' },
      { system: 'large', response: 'A' },
    ]);
  });
});

test.each([
  [{ contain: 'a' }, /:1: "expect" has no key "contain" \(did you mean "contains"\?\)/],
  [{ contains: { text: 'a' } }, /"expect.contains" must be text/],
  ['{contains: a}', /"expect" has to be an object/],
  [{ json: 'yes' }, /"expect.json" must be true or false/],
])('the expectation %j is refused', async (wanted, message) => {
  await expect(read([{ response: 'a', expect: wanted }])).rejects.toThrow(message);
  await expect(read([{ messages: [assistant('a', { expect: wanted })] }])).rejects.toThrow(message);
});

test('a text among expectations is refused', async () => {
  const rows = [{ contains: 'a' }, 'refund'].map((wanted) => ({ response: 'a', expect: wanted }));
  await expect(read(rows)).rejects.toThrow(/:2: "expect" has to be an object/);
});

test('only an id keeps its digits as text', async () => {
  const line = '{"response": "a", "amount_paid": 12.50, "valid": 0.5, "run_id": 1.10, "runId": 1.10}';
  expect((await readText('a.jsonl', line)).turns[0].meta).toEqual({
    amount_paid: 12.5,
    valid: 0.5,
    run_id: '1.10',
    runId: '1.10',
  });
});

test('empty knowledge is knowledge, but an empty cell is none', async () => {
  const rows = [[], [' '], null].map((knowledge) => ({ response: 'a', knowledge }));
  expect(calls(await read(rows))).toEqual([{ knowledge: [] }, { knowledge: [] }, {}]);
  expect(calls(await readText('a.csv', 'response,knowledge\na,\nb,[]\n'))).toEqual([{}, { knowledge: [] }]);
});

describe('the pages of an export', () => {
  const trace = (second, output) => ({
    id: `t${second}`,
    timestamp: 1e9 + second,
    htmlPath: '',
    sessionId: 's',
    input: 'Hi',
    output,
  });
  const page = (number, totalPages, data) => JSON.stringify({ data, meta: { page: number, totalPages } });
  const folderOf = (files) => {
    const folder = scratch();
    for (const [name, content] of Object.entries(files)) write(name, content, folder);
    return folder;
  };

  test.each([
    ['that say so', { 'a.json': page(1, 2, [trace(2, 'B')]), 'b.json': page(2, 2, [trace(1, 'A')]) }],
    ['that are named so', { 'page-1.jsonl': [trace(2, 'B')], 'page-2.jsonl': [trace(1, 'A')] }],
  ])('%s are one system, with their sessions joined', async (_, files) => {
    const folder = folderOf(files);
    const corpus = await read(folder);
    expect([names(corpus), places(corpus)]).toEqual([[basename(folder)], ['s.1 A', 's.2 B']]);
  });

  test('stay apart from those of another export, and from files with other numbers', async () => {
    const files = [
      'old-part-1',
      'old-part-2',
      'new-part-1',
      'new-part-2',
      'v1',
      'v2',
      'x-chunk1',
      'x-chunk2',
      'y-1-of-2',
      'y-1-of-4',
    ];
    const folder = folderOf(Object.fromEntries(files.map((name) => [`${name}.jsonl`, [{ response: name }]])));
    expect(names(await read(folder))).toEqual(['new', 'old', ...files.slice(4)]);
    const twice = folderOf({ 'a.json': page(1, 2, [trace(1, 'A')]), 'b.json': page(1, 2, [trace(2, 'B')]) });
    await expect(read(twice)).rejects.toThrow(/both page 1 of an export/);
  });

  test('that are missing are counted', async () => {
    const { notes } = await read(fixture('logs', 'samples', 'langfuse-api-page-1-of-2.json'));
    expect(notes).toMatch(/pages are missing: 1 of the export's 2/);
  });
});

describe('a trace is what the user got', () => {
  const root = (more) => ({ id: 'root', traceId: 't', type: 'SPAN', input: 'Hi', ...more });
  const call = (id, output, more) => ({
    id,
    traceId: 't',
    type: 'GENERATION',
    parentObservationId: 'root',
    model: 'small',
    input: [user('Hi')],
    output,
    ...more,
  });
  const down = { level: 'ERROR', statusMessage: 'down' };

  test.each([
    [
      'a field of an object',
      [root({ output: { final: 'Hello.', message: 'ok' } }), call('a', 'Hello.')],
      'Hello.',
      false,
    ],
    ['a stream', [root({ output: '<generator object say at 0x7f>' }), call('a', 'Hello.')], 'Hello.', false],
    ['a blank', [root({ output: '' }), call('a', 'Hello.')], '', false],
    ['another text', [root({ output: 'Card 4111. Hello.' }), call('a', 'Hello.')], 'Card 4111. Hello.', false],
    ['a part of the text', [root({ output: 'Hello.' }), call('a', 'Draft: Hello.')], 'Hello.', false],
    ['an error', [root({ output: 'Sorry.', ...down }), call('a', 'Hello.')], 'Sorry.', true],
    ['a fallback text', [root({ output: 'Try later.' }), call('a', null, down)], 'Try later.', true],
    ['the second draft', [root({ output: 'Hello.' }), call('a', 'Yo.'), call('b', 'Hello.')], 'Hello.', false],
    [
      'a refusal after a check',
      [
        root({ output: 'No.' }),
        call('a', 'A long, rude text.'),
        call('b', 'UNSAFE, since the text is rude to the user.', { model: 'guard', input: 'Safe?' }),
      ],
      'No.',
      false,
    ],
    [
      'an answer through a tool',
      [root({ output: 'Hello.' }), call('a', assistant(null, { tool_calls: [{ function: { name: 'say' } }] }))],
      'Hello.',
      false,
    ],
    [
      'a reply to a wrapped prompt',
      [root({ output: 'Hello.' }), call('a', 'Hello.', { input: [user('Passages: none.\nQuestion: Hi')] })],
      'Hello.',
      false,
    ],
  ])('%s', async (_, spans, response, failed) => {
    expect(logged(await read(spans))).toMatchObject([{ system: 'small', prompt: 'Hi', response, failed }]);
  });

  test('or is refused where that is not known, and both remedies work', async () => {
    const spans = [root({ output: { generation: 'No.' } }), call('a', 'Secret.')];
    await expect(read(spans)).rejects.toThrow(/--map response=.*or score the model's with --map response=$/);
    expect(responses(await read(spans, { map: ['response=output.generation'] }))).toEqual(['No.']);
    expect(responses(await read(spans, { map: ['response='] }))).toEqual(['Secret.']);
  });

  test('and has the keys that --map finds on the request', async () => {
    const spans = [root({ output: 'Hello.', release: 'v2', gold: 'Hi.' }), call('a', 'Hello.')];
    const corpus = await read(spans, { map: ['system=release', 'reference=gold'] });
    expect(logged(corpus)).toMatchObject([{ system: 'v2', references: ['Hi.'] }]);
  });

  test('and has failed if that was nothing', async () => {
    const silent = root({ id: 'other', traceId: 'u', input: 'Bye' });
    expect(logged(await read([root({ output: 'Hello.' }), call('a', 'Hello.'), silent]))).toMatchObject([
      { system: 'small', failed: false },
      { system: 'small', prompt: 'Bye', response: '', failed: true },
    ]);
  });
});

describe('how a reply ended', () => {
  const completion = (finish_reason) => ({ choices: [{ message: assistant('Yes'), finish_reason }] });
  test.each([
    [{ response: 'Yes', finish_reason: 'stop' }, {}],
    [{ response: 'Yes', finish_reason: 'length' }, { finish: 'cut' }],
    [{ response: 'Yes', status: 503 }, { error: 'status 503' }],
    [{ response: 'Yes', status: 'cancelled' }, {}],
    [{ response: completion('content_filter') }, { finish: 'filtered' }],
    [{ response: completion('error') }, { error: 'the reply was stopped (error)' }],
    [{ type: 'message', model: 'm', ...assistant('Yes'), stop_reason: 'max_tokens' }, { finish: 'cut' }],
    [{ candidates: [{ content: { parts: [{ text: 'Yes' }] }, finishReason: 'SAFETY' }] }, { finish: 'filtered' }],
    [{ output: { message: assistant([{ text: 'Yes' }]) }, stopReason: 'max_tokens' }, { finish: 'cut' }],
    [{ response: 'Yes', done: true, done_reason: 'length' }, { finish: 'cut' }],
    [{ messages: [assistant('Yes', { finish_reason: 'length' })] }, { finish: 'cut' }],
    [{ messages: [assistant('Yes')], finish_reason: 'length' }, { finish: 'cut' }],
    [{ messages: [assistant('Yes')], error: 'timeout' }, { error: 'timeout' }],
  ])('is kept from %j', async (row, call) => {
    const corpus = await read([row]);
    expect([responses(corpus), calls(corpus)]).toEqual([['Yes'], [call]]);
    const { rows } = await score([row], { metrics: ['failed'] });
    expect(rows[0].scores.failed).toBe(Object.keys(call).length);
  });

  test('is kept from a stream whose content is a list, and which breaks off', async () => {
    const chunk = (content) => ({ id: 'a', choices: [{ delta: { content } }] });
    const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };
    const corpus = await read([chunk([thinking]), chunk([{ type: 'text', text: 'Ye' }]), chunk('s')]);
    expect([responses(corpus), calls(corpus)]).toEqual([['Yes'], [{ finish: 'cut' }]]);
  });
});

describe('the parts of a message', () => {
  const asks = assistant(null, { tool_calls: [{ id: 't', function: { name: 'look', arguments: '{}' } }] });
  test.each([
    { role: 'tool', tool_call_id: 't', content: 'down', is_error: true },
    { type: 'tool', tool_call_id: 't', content: 'down', status: 'error' },
    user([{ type: 'tool_result', tool_use_id: 't', content: 'down', is_error: true }]),
    user([{ toolResult: { toolUseId: 't', content: [{ text: 'down' }], status: 'error' } }]),
    {
      role: 'tool',
      content: [{ type: 'tool-result', toolCallId: 't', output: { type: 'error-text', value: 'down' } }],
    },
  ])('say that a tool failed in %j', async (result) => {
    const corpus = await read([{ messages: [user('Hi'), asks, result, assistant('Sorry.')] }]);
    expect(calls(corpus)).toEqual([{ toolCalls: [{ name: 'look', arguments: {}, result: 'down', error: 'down' }] }]);
  });

  test('may give the answer through a tool', async () => {
    const tool_calls = [{ id: 't', function: { name: 'final_answer', arguments: '{"answer": "Yes."}' } }];
    const messages = [
      user('Hi'),
      assistant(null, { tool_calls }),
      { role: 'tool', tool_call_id: 't', content: 'Done.' },
    ];
    const corpus = await read([{ messages }]);
    expect([responses(corpus), calls(corpus)]).toEqual([['Yes.'], [{}]]);
  });

  test('are refused where one is not known', async () => {
    const rows = [
      {
        messages: [
          assistant([
            { type: 'text', text: 'See:' },
            { type: 'card', body: 'Call us.' },
          ]),
        ],
      },
    ];
    await expect(read(rows)).rejects.toThrow(/:1: a message has a part "card" that is not known/);
  });
});

test("tau-bench's trials are agents, and its tools fail in words", async () => {
  const asks = assistant(null, { tool_calls: [{ id: 't', function: { name: 'book', arguments: '{}' } }] });
  const traj = [
    user('Book it.'),
    asks,
    { role: 'tool', tool_call_id: 't', content: 'Error: full' },
    assistant('No.'),
    user('###STOP###'),
  ];
  const { systems, turns } = await read([0, 1].map((trial) => ({ task_id: 7, trial, reward: trial, info: {}, traj })));
  expect(systems[0].agents.map(({ name, dialogs }) => [name, dialogs[0].name, dialogs[0].closing])).toEqual([
    ['0', '7', []],
    ['1', '7', []],
  ]);
  expect(turns[1]).toMatchObject({ meta: { reward: 1 }, call: { toolCalls: [{ error: 'Error: full' }] } });
});
