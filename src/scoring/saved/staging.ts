import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../errors.js';

/** How the name of a staging folder starts. The machine and the process that made it follow. */
export const STAGING = '.saving-';
/** Whether a process on another machine still runs cannot be asked, but none takes this long between two files. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

const ownPrefix = (): string => `${STAGING}${createHash('sha256').update(hostname()).digest('hex').slice(0, 8)}-`;

/** A new hidden folder to write files in before they are moved into place. Those of killed runs are removed first. */
export function makeStaging(parent: string): string {
  for (const name of readdirSync(parent).filter((each) => each.startsWith(STAGING))) {
    const changed = statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    const hasEnded = name.startsWith(ownPrefix()) && !isRunning(parseInt(name.slice(ownPrefix().length)));
    if (hasEnded || Date.now() - changed > ABANDONED_AFTER_MS)
      rmSync(join(parent, name), { recursive: true, force: true });
  }
  return mkdtempSync(join(parent, `${ownPrefix()}${process.pid}-`));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
