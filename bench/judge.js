// What dialeval adds to a judge's own time: the whole command, against a mock that answers each call after 200 ms.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { completion, startJudge } from '../test/judge/mock-judge.js';
import { dialeval, SCRATCH } from './support/measure.js';

const [LATENCY_MS, CONCURRENCY, MOST] = [200, 16, 1.2];
const turns = Number(parseArgs({ options: { turns: { type: 'string', default: '1000' } } }).values.turns);

const input = join(SCRATCH, 'turns.jsonl');
const rowAt = (_, place) => JSON.stringify({ context: 'Where is my order?', response: `It left on day ${place}.` });
writeFileSync(input, Array.from({ length: turns }, rowAt).join('\n'));

const judge = await startJudge((call) => sleep(LATENCY_MS, completion(call)));
const [node, ...args] = dialeval('score', input, '--metrics', 'judge.quality', '--judge-url', judge.url);
args.push('--judge-model', 'mock', '--judge-concurrency', String(CONCURRENCY));
const started = performance.now();
await promisify(execFile)(node, args, { env: { ...process.env, DIALEVAL_CACHE: join(SCRATCH, 'cache') } });
const seconds = (performance.now() - started) / 1000;
judge.close();

const ideal = (turns * LATENCY_MS) / CONCURRENCY / 1000;
const { length: calls } = judge.verdictCalls();
console.log(
  `${calls} verdicts took ${seconds.toFixed(2)} s: ${(seconds / ideal).toFixed(2)} times the ideal ${ideal} s (at most ${MOST})`,
);
if (calls !== turns || seconds > MOST * ideal) process.exitCode = 1;
