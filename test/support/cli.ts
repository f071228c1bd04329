import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './files.js';

export const BIN = join(ROOT, 'bin/dialeval.js');

/** Runs the built command as a user would. */
export function dialeval(args, { env = {}, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    env: { ...process.env, ...env },
    ...options,
  });
  return { status, stdout, stderr };
}

/** The JSON output of a command that has to succeed. */
export function dialevalJson(args, options = {}) {
  const { status, stdout, stderr } = dialeval([...args, '--format', 'json'], options);
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
