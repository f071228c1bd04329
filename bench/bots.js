// 1,000 turns against a bot that takes 200 ms for each, 16 at once. It fails if a kind takes over 1.2 times the ideal.
//   node bench/bots.js
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dialeval, measure, PYTHON, readRows, report, SCRATCH } from './support/measure.js';

const [DIALOGS, TURNS, LATENCY_MS, CONCURRENCY] = [500, 2, 200, 16];
const IDEAL_SECONDS = (DIALOGS * TURNS * LATENCY_MS) / CONCURRENCY / 1000;

function file(name, text) {
  writeFileSync(join(SCRATCH, name), text);
  return join(SCRATCH, name);
}

const dialogs = Array.from({ length: DIALOGS }, (_, id) => ({
  id,
  turns: Array.from({ length: TURNS }, (_, turn) => ({ user: `Question ${turn} about order ${id}?` })),
}));
const suite = file('suite.json', JSON.stringify({ dialogs }));
const module = file('bot.mjs', `export default () => new Promise((done) => setTimeout(done, ${LATENCY_MS}, 'Yes.'));`);
const script = file(
  'bot.py',
  `import sys, time
for line in sys.stdin:
    time.sleep(${LATENCY_MS / 1000})
    print('"Yes."')`,
);
const serving = file(
  'server.mjs',
  `import { createServer } from 'node:http';
const reply = JSON.stringify({ choices: [{ message: { role: 'assistant', content: 'Yes.' }, finish_reason: 'stop' }] });
const server = createServer((request, response) => request.resume() && setTimeout(() => response.end(reply), ${LATENCY_MS}));
server.listen(0, '127.0.0.1', () => console.log(server.address().port));`,
);
const server = spawn(process.execPath, [serving], { stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => server.kill());
const port = Number(await once(server.stdout, 'data'));

const kinds = {
  module: ['--bot', module],
  command: ['--bot-command', `"${PYTHON}" "${script}"`],
  server: ['--bot', `http://127.0.0.1:${port}/v1`, '--bot-model', 'any'],
};
const results = {};
for (const [kind, flags] of Object.entries(kinds)) {
  const out = join(SCRATCH, `${kind}.jsonl`);
  const result = measure(dialeval('run', suite, ...flags, '--concurrency', CONCURRENCY, '--out', out));
  const answered = readRows(out).filter(({ response }) => response === 'Yes.').length;
  if (answered !== DIALOGS * TURNS) throw new Error(`the ${kind} answered only ${answered} turns`);
  results[`A ${kind}: ${(result.seconds / IDEAL_SECONDS).toFixed(2)} times the ideal`] = result;
}
report(`${DIALOGS * TURNS} turns, for which the ideal is ${IDEAL_SECONDS} s`, results);
process.exit(Object.values(results).every(({ seconds }) => seconds <= 1.2 * IDEAL_SECONDS) ? 0 : 1);
