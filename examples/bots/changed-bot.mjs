// bot.mjs after a bad change: it holds on to the first booking of a conversation, whichever is named later.
import answer from './bot.mjs';

export default function changed({ messages }) {
  const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const first = said.join(' ').match(/B-\d+/)?.[0];
  return answer({ messages: [{ role: 'user', content: said.at(-1).replace(/B-\d+/, first) }] });
}
