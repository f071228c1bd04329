import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { EnvironmentError, InputError, messageOf } from '../errors.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import type { SaveOptions } from './options/types.js';

/** Writes the file that a flag names, and any folders above it. */
export async function writeOutput(flag: string, file: string, content: string | Iterable<string>): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
  } catch (error) {
    throw new EnvironmentError(`${flag} ${file} could not be written: ${messageOf(error)}`);
  }
}

/** Refuses, before any long work, a folder that the tables could not be saved in. */
export function checkSaveOptions({ out, parquet }: SaveOptions): void {
  if (parquet && out === undefined) throw new InputError('--parquet needs --out DIR');
  if (out !== undefined) checkOutFolder(out);
}
