import { execFile } from 'node:child_process';
import { afterAll } from '@jest/globals';
import { score } from '../../src/index.js';
import { BIN } from '../support/cli.js';
import { completion, startJudge } from './mock-judge.js';

delete process.env.DIALEVAL_JUDGE_URL;
delete process.env.DIALEVAL_JUDGE_KEY;

const started = [];
afterAll(() => started.forEach((judge) => judge.close()));

/** A mock, and the options that use it. Each has a model name of its own, and so an empty cache. */
export async function mockJudge(answer) {
  const judge = await startJudge(answer);
  const judgeModel = `model-${started.push(judge)}`;
  const options = { metrics: 'judge.quality', judgeUrl: judge.url, judgeModel };
  const flags = ['--judge-url', judge.url, '--judge-model', judgeModel];
  return { ...judge, options, flags, score: (input, more) => score(input, { ...options, ...more }) };
}

/** A server that passes the probe, and gives verdicts in its own way. */
export const afterProbe = (answer) => (call) => (call.isProbe ? completion(call) : answer(call));

export const rows = (count) =>
  Array.from({ length: count }, (_, place) => ({ id: `r${place}`, context: 'Hello!', response: `Reply ${place}.` }));

/** The value of the first metric in each row of a result, or the reason why there is none. */
export const valuesOf = (result) =>
  result.rows.map((row) => {
    const [[id, value]] = Object.entries(row.scores);
    return value === null ? Object.keys(row.undefined[id]).join() : Number(value.toFixed(9));
  });

/** Runs the built command without blocking this process, in which the mock answers. */
export function run(args, env = {}) {
  return new Promise((resolve) =>
    execFile(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}
