// The server's test needs llama.cpp with SmolLM2-135M-Instruct, as `.ci/with-llama-cpp` starts it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { afterEach, describe, expect, test } from '@jest/globals';
import { run, score } from '../../src/index.js';
import { startJudge } from '../judge/mock-judge.js';
import { write } from '../support/files.js';
import { example, newFile, suiteOf } from './support.js';

const SUITE = example('suite.yaml');
const metrics = 'failed,expectations';

async function baselineOf(suite, options) {
  const out = newFile('run');
  const { rows } = await score((await run(suite, options)).rows, { metrics, out });
  expect(rows[0].scores).toEqual({ failed: 0, expectations: 1 });
  return out;
}
const checked = async (suite, options, baseline) => score((await run(suite, options)).rows, { metrics, baseline });

test('against the baseline of the example module, the Python bot passes and the changed bot fails', async () => {
  const baseline = await baselineOf(SUITE, { bot: example('bot.mjs'), concurrency: 1 });
  const botCommand = `"${process.env.PYTHON ?? 'python3'}" "${example('bot.py')}"`;
  expect((await checked(SUITE, { botCommand, concurrency: 2 }, baseline)).passed).toBe(true);
  const changed = await checked(SUITE, { bot: example('changed-bot.mjs'), concurrency: 1 }, baseline);
  expect(changed.passed).toBe(false);
  expect(JSON.stringify(changed.baseline.rows)).toContain(String.raw`ref is \"B-204\", not \"B-317\"`);
});

const url = process.env.LLAMA_CPP_URL;
(url ? test : test.skip)('a real llama.cpp server (LLAMA_CPP_URL) is checked against its baseline', async () => {
  const turns = [
    { user: 'What is the capital of France?', expect: { contains: 'Paris' } },
    { user: 'What is the capital of Italy?', expect: { contains: 'Rome' } },
  ];
  const suite = { instructions: 'Answer in one short sentence.', dialogs: [{ id: 'capitals', turns }] };
  const server = { bot: url, botModel: 'smollm2' };
  const baseline = await baselineOf(suite, server);
  expect((await checked(suite, server, baseline)).passed).toBe(true);
  expect((await checked(suite, { bot: () => 'It is Paris.' }, baseline)).passed).toBe(false);
});

describe('a server', () => {
  const KEY = 'key-for-this-test-alone';
  let server;
  afterEach(() => {
    server.close();
    delete process.env.DIALEVAL_BOT_KEY;
  });
  const reply = (message, reason = 'stop') => ({ choices: [{ message, finish_reason: reason }] });

  test('gets the key only if its address is not from a config file', async () => {
    process.env.DIALEVAL_BOT_KEY = KEY;
    server = await startJudge(() => reply({ role: 'assistant', content: 'Yes.' }));
    const options = { bot: server.url, botModel: 'm' };
    await run(suiteOf(['a']), options);
    await run(suiteOf(['a']), { config: write('config.json', JSON.stringify(options)) });
    expect(server.calls.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, undefined]);
    expect(server.calls[0].body).toEqual({ model: 'm', messages: [{ role: 'user', content: 'a' }] });
  });

  test('gives calls, cut replies, errors without the key, and timeouts', async () => {
    process.env.DIALEVAL_BOT_KEY = KEY;
    const calls = [{ id: 'c', type: 'function', function: { name: 'pay', arguments: '{"sum": 5}' } }];
    server = await startJudge(({ prompt, send }) => {
      if (prompt === 'call') return reply({ role: 'assistant', content: null, tool_calls: calls }, 'tool_calls');
      if (prompt === 'cut') return reply({ role: 'assistant', content: 'It is' }, 'length');
      if (prompt === 'bad') send(400, { error: { message: `refused for ${KEY}` } });
    });
    const suite = suiteOf(['call'], ['cut'], ['bad'], ['hang']);
    expect((await run(suite, { bot: server.url, botModel: 'm', timeout: 3 })).rows).toMatchObject([
      { tool_calls: [{ name: 'pay', arguments: { sum: 5 } }] },
      { response: 'It is', finish_reason: 'length' },
      { error: expect.stringContaining('refused for [key]') },
      { error: expect.stringContaining('within 3 s') },
    ]);
  });

  test('with an API of its own is reached through the example module', async () => {
    server = await startOwnApi();
    const module = write(
      'bot.mjs',
      `process.env.BOT_URL = '${server.url}';\nexport { default } from '${pathToFileURL(example('http-bot.mjs'))}';`,
    );
    const { rows } = await run(suiteOf(['a']), { bot: module });
    expect(rows).toMatchObject([{ response: 'Re: a', knowledge: ['A passage.'] }]);
  });
});

async function startOwnApi() {
  const server = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    response.end(JSON.stringify({ text: `Re: ${text}`, sources: ['A passage.'] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  return { url: `http://127.0.0.1:${port}/chat`, close: () => server.close().closeAllConnections() };
}
