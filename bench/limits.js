// How quickly input past a limit is refused, and how fast a large sound file is read.
// Usage: node bench/limits.js [--megabytes 1024] [--rows 1000000]
import { closeSync, openSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { dialeval, measure, report, SCRATCH } from './support/measure.js';

const SECONDS = 10;
const MEGABYTES = 2048;

const { values } = parseArgs({
  options: { megabytes: { type: 'string', default: '1024' }, rows: { type: 'string', default: '1000000' } },
});
const MB = 2 ** 20;
const letters = Buffer.alloc(MB, 'a');
const repeated = (start, piece, times = Number(values.megabytes)) => [Buffer.from(start), ...Array(times).fill(piece)];
// Gzip members may follow one another, so a bomb is one packed megabyte many times over.
const bomb = (text) => repeated('', gzipSync(text.repeat(Math.floor(MB / text.length))), 10 * Number(values.megabytes));

const REFUSED = {
  'line.jsonl': () => repeated('{"response": "', letters),
  'line.json': () => repeated('[{"response": "', letters),
  'line.csv': () => repeated('id,response\n1,"', letters),
  'line.txt': () => repeated('', letters),
  'nested.json': () => repeated('', Buffer.from('['.repeat(100_000)), 1),
  'nested.jsonl': () =>
    repeated('{"response": "a", "x": ', Buffer.from(`${'['.repeat(100_000)}${']'.repeat(100_000)}}\n`), 1),
  'bomb-of-letters.jsonl.gz': () => bomb('a'),
  'bomb-of-line-ends.jsonl.gz': () => bomb('\n'),
  'bomb-of-line-ends.csv.gz': () => bomb('\n'),
  'bomb-of-line-ends.txt.gz': () => bomb('\n'),
  'bomb-of-rows.jsonl.gz': () => bomb('{"response":"a"}\n'),
};

function* soundRows() {
  const words = 'i am so sorry to hear that what happened today was it an accident hope you are well great news'.split(
    ' ',
  );
  let seed = 1;
  const text = (length) =>
    Array.from({ length }, () => words[(seed = (seed * 48271) % 2147483647) % words.length]).join(' ');
  for (let start = 0; start < Number(values.rows); start += 1000) {
    const row = (offset) => ({
      dialog: (start + offset) >> 2,
      context: [text(10)],
      response: text(12),
      reference: text(11),
    });
    yield Buffer.from(`${Array.from({ length: 1000 }, (_, offset) => JSON.stringify(row(offset))).join('\n')}\n`);
  }
}

function run(name, pieces, args, status) {
  const path = join(SCRATCH, name);
  const file = openSync(path, 'w');
  for (const piece of pieces) writeSync(file, piece);
  closeSync(file);
  const result = measure(dialeval(...args, path), {
    status,
    env: { NODE_OPTIONS: `--max-old-space-size=${MEGABYTES}` },
  });
  rmSync(path);
  return result;
}

const refusals = Object.entries(REFUSED).map(([name, make]) => [
  name,
  run(name, make(), ['score', '--metrics', 'length'], 2),
]);
report('Refusals', Object.fromEntries(refusals));
report('Reading', {
  [`validate, ${values.rows} turns of JSON Lines`]: run('sound.jsonl', soundRows(), ['validate'], 0),
});

const failed = refusals.filter(
  ([, { seconds, megabytes, stderr }]) => seconds > SECONDS || megabytes > MEGABYTES || !/limit/.test(stderr),
);
for (const [name, { stderr }] of failed)
  console.error(`${name} was not refused within ${SECONDS} s and ${MEGABYTES} MB: ${stderr}`);
process.exitCode = failed.length > 0 ? 1 : 0;
