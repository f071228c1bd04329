// Reaches a bot behind any HTTP API. Change the request and the reply to those of yours.
//   BOT_URL=http://localhost:3000/chat dialeval run suite.yaml --bot http-bot.mjs --out replies.jsonl
import { randomUUID } from 'node:crypto';

// A server that keeps conversations must not take one of an earlier run for this one's.
const run = randomUUID();

export default async function answer({ messages, dialog, repeat }) {
  const { BOT_URL: url, BOT_TOKEN: token } = process.env;
  if (!url) throw new Error('set BOT_URL to the address of your bot');
  const reply = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ session: `${run}/${dialog}/${repeat}`, text: messages.at(-1).content }),
  });
  if (!reply.ok) return { error: `HTTP ${reply.status}` };
  const { text, sources, actions } = await reply.json();
  return { response: text, knowledge: sources, tool_calls: actions };
}
