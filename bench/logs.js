// How the time to read a log of growing histories rises with its size, and the memory that a large trace export takes.
// Usage: node bench/logs.js [--megabytes 500] [--rounds 3]
import { closeSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { alternate, dialeval, measure, report, SCRATCH } from './support/measure.js';

const MOST_TIMES = 12;
const MOST_MEGABYTES = 1024;
const TURNS = 5;

const { values } = parseArgs({
  options: { megabytes: { type: 'string', default: '500' }, rounds: { type: 'string', default: '3' } },
});
const words = 'i am so sorry to hear that what happened today was it an accident hope you are well great news'.split(' ');
let seed = 1;
const text = (length) =>
  Array.from({ length }, () => words[(seed = (seed * 48271) % 2147483647) % words.length]).join(' ');
const instructions = text(150);
const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const score = (path) => dialeval('score', path, '--metrics', 'length,repetition,failed', '--format', 'json');

/** The messages of a dialog after each of its turns. Every dialog opens alike, which is the hard case for joining. */
function histories() {
  const messages = [{ role: 'system', content: instructions }];
  return Array.from({ length: TURNS }, (_, turn) => {
    messages.push({ role: 'user', content: turn ? text(15) : 'Hi' });
    messages.push({ role: 'assistant', content: turn ? text(60) : 'Hello! How can I help?' });
    return [...messages];
  });
}

function growingLog(dialogs) {
  const path = join(SCRATCH, `growing-${dialogs}.jsonl`);
  const rows = Array.from({ length: dialogs }, histories).flat();
  writeFileSync(path, lines(rows.map((messages) => ({ model: 'bot', messages }))));
  return path;
}

/** Langfuse's observations: for each turn the whole request, a search, and the call to the model. */
function observations(dialog) {
  return histories().flatMap((messages, turn) => {
    const traceId = `trace-${dialog}-${turn}`;
    const span = (type, input, output, more) => ({
      id: `${traceId}-${type}`,
      traceId,
      sessionId: `session-${dialog}`,
      type,
      name: type.toLowerCase(),
      startTime: new Date(1e12 + 1000 * (dialog * TURNS + turn)).toISOString(),
      endTime: new Date(1e12 + 1000 * (dialog * TURNS + turn) + 800).toISOString(),
      parentObservationId: type === 'SPAN' ? null : `${traceId}-SPAN`,
      level: 'DEFAULT',
      environment: 'production',
      input: JSON.stringify(input),
      output: JSON.stringify(output),
      ...more,
    });
    const [question, reply] = messages.slice(-2);
    const usageDetails = { input: 300, output: 70, total: 370 };
    return [
      span('SPAN', question.content, reply.content),
      span('RETRIEVER', question.content, [text(80), text(80)]),
      span('GENERATION', messages.slice(0, -1), reply, { model: 'bot', usageDetails }),
    ];
  });
}

function checkTurns({ stdout }, dialogs) {
  const [{ turns }] = JSON.parse(stdout).rows;
  if (turns !== dialogs * TURNS) throw new Error(`${turns} turns were scored, of ${dialogs * TURNS}`);
}

const growing = alternate(
  { '1,000 dialogs': score(growingLog(1000)), '10,000 dialogs': score(growingLog(10_000)) },
  Number(values.rounds),
);
const [small, large] = Object.values(growing);
checkTurns(large.runs[0], 10_000);
report('Growing histories', growing);
console.log(`  ten times the dialogs take ${(large.seconds / small.seconds).toFixed(1)} times as long`);

const path = join(SCRATCH, 'traces.jsonl');
const file = openSync(path, 'w');
let dialogs = 0;
for (let size = 0; size < values.megabytes * 2 ** 20; ) size += writeSync(file, lines(observations(dialogs++)));
closeSync(file);
const traces = measure(score(path));
rmSync(path);
checkTurns(traces, dialogs);
report('A trace export', { [`${values.megabytes} MB, ${dialogs * TURNS} turns`]: traces });

process.exitCode = large.seconds > MOST_TIMES * small.seconds || traces.megabytes > MOST_MEGABYTES ? 1 : 0;
