import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../errors.js';
import { packagePath } from '../package.js';

/** Copies the bundled examples into a folder, and gives their number. It copies none if that would replace a changed file. */
export function copyExamples(folder: string): number {
  const source = packagePath('examples');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .map((name) => ({ from: join(source, name), to: join(folder, name) }))
    .filter(({ from }) => statSync(from).isFile());
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new InputError(`${folder} is a file (name a folder for the examples)`);
  const changed = files.find(({ from, to }) => existsSync(to) && !readFileSync(to).equals(readFileSync(from)));
  if (changed) throw new InputError(`${changed.to} would be overwritten (name another folder for the examples)`);
  for (const { from, to } of files.filter(({ to }) => !existsSync(to))) {
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
  }
  return files.length;
}
