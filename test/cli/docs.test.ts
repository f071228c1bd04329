import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BIN } from '../support/cli.js';
import { ROOT } from '../support/files.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const commands = Array.from(read('docs/choosing-metrics.md').matchAll(/^```sh\n(.*)\n```/gm), ([, command]) => command);

test.each([
  ["a paper's table", 0, /\\begin\{tabular\}[^]*listener & 16 &/],
  ['a chatbot in CI', 1, /max\(repetition\)<=0\.7/],
  ['a shared task', 2, /listener[^]*adviser[^]*generic/],
])('the worked command for %s runs', (_name, at, output) => {
  const script = `dialeval() { "${process.execPath}" "${BIN}" "$@"; }; ${commands[at]}`;
  const { status, stdout } = spawnSync('bash', ['-c', script], { cwd: ROOT, encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, expect.stringMatching(output)]);
});

test('every link between pages leads to a file', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const links = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, link]) => join(dirname(page), link)),
  );
  expect(links.filter((link) => !existsSync(join(ROOT, link)))).toEqual([]);
});
