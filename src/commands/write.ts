import { chmodSync, existsSync, mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { rename } from '../rename.js';
import { makeStaging } from '../scoring/saved/staging.js';

/** Writes the file that a flag names, and any folders above it. If that fails, the file stays as it was. */
export function writeOutput(flag: string, file: string, content: Iterable<string>): void {
  const text = typeof content === 'string' ? content : [...content].join('');
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (isStream(file) || !replace(file, text)) writeFileSync(file, text);
  } catch (error) {
    throw new EnvironmentError(`${flag} ${file} could not be written: ${messageOf(error)}`);
  }
}

/** A pipe or a device, such as /dev/stdout, which is written to and never replaced. */
export function isStream(file: string): boolean {
  return /^\/(dev\/(std|fd\/)|proc\/)/.test(resolve(file)) || (existsSync(file) && !statSync(file).isFile());
}

/** Writes beside a file, and then renames. False where only the file itself may be written, as with a mounted one. */
function replace(file: string, text: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  const target = stats ? realpathSync(file) : file;
  let staging: string | undefined;
  try {
    staging = makeStaging(dirname(target));
    const draft = join(staging, basename(target));
    writeFileSync(draft, text, { flush: true });
    if (stats) chmodSync(draft, stats.mode);
    rename(draft, target);
    return true;
  } catch (error) {
    if (['EACCES', 'EROFS', 'EBUSY'].includes(codeOf(error) ?? '')) return false;
    throw error;
  } finally {
    if (staging) rmSync(staging, { recursive: true, force: true });
  }
}
