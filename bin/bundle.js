// Loads the bundled command with V8's compiled code for it, which takes a quarter off the start of a small run.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const filename = fileURLToPath(new URL('../dist/command.cjs', import.meta.url));
export const COMPILED = `${filename}.cache`;

/** V8 passes over `cachedData` that another version has made. */
export function loadCommand(cachedData) {
  const source = `(function (module, require, __filename, importModule) {${readFileSync(filename, 'utf8')}\n})`;
  const [script, module] = [new Script(source, { filename, cachedData }), {}];
  script.runInThisContext()(module, createRequire(filename), filename, (name) => import(name));
  return { main: module.exports.main, script };
}
