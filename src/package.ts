import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** The path of a file that ships with dialeval, such as `lexicons/emotions.csv`. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../${relative}`, import.meta.url));
}

/** Loads a dependency when it is first needed, where loading it at the start would slow down every command. */
export function loadDependency<Module>(name: string): Module {
  return createRequire(import.meta.url)(name) as Module;
}

export const VERSION = (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
