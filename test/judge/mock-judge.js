// An OpenAI-compatible server on loopback, for the tests and the benchmark.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** One token of a completion, with the probabilities of its alternatives. */
export function token(text, probabilities = { [text]: 0.9, Hm: 0.1 }) {
  const alternatives = Object.entries(probabilities).map(([each, p]) => ({ token: each, logprob: Math.log(p) }));
  return { token: text, logprob: Math.log(probabilities[text]), top_logprobs: alternatives };
}

/** Its mean over 1 to 5 is (3 × 0.2 + 4 × 0.5 + 5 × 0.1) / 0.8 = 3.875. */
export const USUAL = [token('4', { 4: 0.5, 3: 0.2, The: 0.15, 5: 0.1 })];

/** What a server sends for these tokens. It has probabilities only if they were asked for. */
export function completion(call, tokens = USUAL, { message, choice, ...others } = {}) {
  return {
    model: call.body.model,
    choices: [
      {
        message: { role: 'assistant', content: tokens.map((each) => each.token).join(''), ...message },
        logprobs: call.body.logprobs ? { content: tokens } : null,
        finish_reason: 'stop',
        ...choice,
      },
    ],
    usage: { prompt_tokens: Math.ceil(call.prompt.length / 4), completion_tokens: tokens.length },
    ...others,
  };
}

/**
 * Starts a server that answers each call with the JSON that `answer` returns. To do anything else, `answer` uses the
 * call's `send` or `response` and returns nothing.
 */
export async function startJudge(answer = completion) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const prompt = body.messages.map(({ content }) => content).join('\n');
    const send = (status, content, headers = {}) =>
      void response.writeHead(status, headers).end(typeof content === 'string' ? content : JSON.stringify(content));
    const isProbe = prompt.includes('test of the connection');
    const call = { path: request.url, headers: request.headers, body, prompt, isProbe, send, response };
    calls.push({ ...call, time: performance.now() });
    const json = await answer(call);
    if (json) send(200, json, { 'content-type': 'application/json' });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls,
    verdictCalls: () => calls.filter(({ isProbe }) => !isProbe),
    close: () => server.close().closeAllConnections(),
  };
}
