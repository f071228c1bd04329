import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe } from '@jest/globals';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const fixture = (...parts) => join(ROOT, 'fixtures', ...parts);

const DATA = process.env.DIALEVAL_DATA ?? resolve(ROOT, '../shared/data');
export const data = (...parts) => join(DATA, ...parts);
/** For suites that read the public data sets, which are not part of the project. */
export const describeWithData = existsSync(DATA) ? describe : describe.skip;

const scratchRoot = mkdtempSync(join(tmpdir(), 'dialeval-test-'));
afterAll(() => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new empty folder, removed when the test file ends. */
export const scratch = () => mkdtempSync(join(scratchRoot, 'case-'));

/** Writes text, bytes, or rows as JSON Lines, and returns the file's path. */
export function write(name, content, folder = scratch()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? content.map((row) => `${JSON.stringify(row)}\n`).join('') : content);
  return path;
}

// A test never reads or fills the user's own score cache.
process.env.DIALEVAL_CACHE = scratch();
