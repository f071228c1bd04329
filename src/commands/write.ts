import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { EnvironmentError, messageOf } from '../errors.js';

/** Writes the file that a flag names, and any folders above it. */
export async function writeOutput(flag: string, file: string, content: string | Iterable<string>): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
  } catch (error) {
    throw new EnvironmentError(`${flag} ${file} could not be written: ${messageOf(error)}`);
  }
}
