// The time and memory of reading a million turns, in turn with another built checkout of dialeval.
// Usage: node bench/reading.js --against ../dialeval-release [--turns 1000000] [--rounds 3]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeTurns } from './support/corpus.js';
import { alternate, dialeval, readRows, report, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: {
    against: { type: 'string' },
    turns: { type: 'string', default: '1000000' },
    rounds: { type: 'string', default: '3' },
  },
});

function written(name, lines) {
  const path = join(SCRATCH, name);
  writeFileSync(path, `${lines.join('\n')}\n`);
  return path;
}

/** The same turns as JSON Lines, as a table, and as whole dialogs of four turns. */
function inputs() {
  const file = writeTurns(Number(values.turns));
  const rows = readRows(file);
  const cells = ({ dialog, context, response, reference }) =>
    [dialog, context[0], response, reference].map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join();
  const messages = ({ context, response }) => [
    { role: 'user', content: context[0] },
    { role: 'assistant', content: response },
  ];
  const chat = (_, place) => JSON.stringify({ messages: rows.slice(4 * place, 4 * place + 4).flatMap(messages) });
  return {
    'Turns as JSON Lines': file,
    'Turns as CSV': written('turns.csv', ['dialog,context,response,reference', ...rows.map(cells)]),
    'Dialogs of messages': written('chats.jsonl', Array.from({ length: rows.length / 4 }, chat)),
  };
}

for (const [title, file] of Object.entries(inputs())) {
  const own = dialeval('validate', file);
  const other = values.against && { [values.against]: own.with(1, join(values.against, 'bin/dialeval.js')) };
  report(title, alternate({ 'this checkout': own, ...other }, Number(values.rounds)));
}
