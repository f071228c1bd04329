// The lexical preset on 100,000 turns beside NLTK's Distinct-1 and -2, and on a small file beside an idle Node.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { alternate, DATA, dialeval, peer, report, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '100000' }, rounds: { type: 'string', default: '3' } },
});
const [rows, rounds] = [Number(values.rows), Number(values.rounds)];

/** Each utterance of EmpatheticDialogues as a response to the one before, so that hardly any text repeats. */
function turnsFile(name, size) {
  const folder = join(DATA, 'train/empathetic-dialogues/by_emotion');
  const lines = [];
  for (const file of readdirSync(folder)) {
    let context;
    for (const [dialog, type, , response] of parse(readFileSync(join(folder, file)), { from: 2 })) {
      if (type === 'utterance') lines.push(JSON.stringify({ id: `${dialog}-${lines.length}`, context, response }));
      context = response;
    }
    if (lines.length >= size) break;
  }
  if (lines.length < size) throw new Error(`there are only ${lines.length} turns`);
  writeFileSync(join(SCRATCH, name), `${lines.slice(0, size).join('\n')}\n`);
  return join(SCRATCH, name);
}

const large = turnsFile('large.jsonl', rows);
const throughput = alternate(
  {
    'dialeval, all nine metrics': dialeval('score', large, '--preset', 'lexical'),
    'NLTK, Distinct-1 and -2': peer('nltk_distinct.py', large),
  },
  rounds,
);
report(`${rows} turns`, throughput);

const small = turnsFile('small.jsonl', 30);
const startUp = alternate(
  { dialeval: dialeval('score', small, '--preset', 'lexical'), 'node -e 0': [process.execPath, '-e', '0'] },
  5 * rounds,
);
report('30 turns', startUp);

const ratio = (results) =>
  Object.values(results)
    .map(({ seconds }) => seconds)
    .reduce((a, b) => a / b)
    .toFixed(2);
console.log(`\ndialeval takes ${ratio(throughput)} of NLTK's time, and ${ratio(startUp)} times that of node -e 0.`);
