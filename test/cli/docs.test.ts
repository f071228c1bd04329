import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { METRICS } from '../../src/metrics/registry.js';
import { dialeval } from '../support/cli.js';
import { ROOT, scratch } from '../support/files.js';
import { describeWithHub, describeWithModel } from '../support/hub.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

/** A page's dialeval commands. A text block right after a block of commands shows the output of the last one. */
function commandsOf(page) {
  return Array.from(read(page).matchAll(/^```sh\n([^`]*)\n```(?:\n```text\n([^`]*)\n```)?/gm)).flatMap(
    ([, block, shown]) =>
      block.split('\n').flatMap((line, at, lines) => {
        const [, program, command, status = 0] =
          /(^dialeval|node bin\/dialeval\.js) (.*?)(?: +# exits with (\d))?$/.exec(line) ?? [];
        if (!command) return [];
        const inClone = program !== 'dialeval';
        return [{ command, inClone, status: Number(status), shown: at === lines.length - 1 ? shown : undefined }];
      }),
  );
}

/** Matches the whole output, where a line of three dots stands for any number of lines. */
function patternOf(shown) {
  const lines = shown
    .split('\n')
    .map((line) => (line === '...' ? '(?:.*\n)*' : `${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}\n`));
  return new RegExp(`^${lines.join('')}$`);
}

const describeWithEntailment = await describeWithModel('cross-encoder/nli-MiniLM2-L6-H768');

function describeFor(command) {
  if (command.includes('--preset chatbot')) return describeWithEntailment;
  return /bertscore|support-bots|runs\/paper/.test(command) ? describeWithHub : describe;
}

const env = { DIALEVAL_CACHE: scratch(), COLUMNS: '80' };

describe.each(['README.md', ...pagesIn('docs/guides')])('%s, followed in an empty folder', (page) => {
  const folder = scratch();
  const commands = commandsOf(page);

  test('shows no output without its command, and no command that PowerShell would read differently', () => {
    expect(commands.filter(({ shown }) => shown)).toHaveLength(read(page).split('```text').length - 1);
    const unquoted = commands.map(({ command }) => command.replace(/'[^']*'/g, ''));
    expect(unquoted.filter((command) => /[^\w ./=-]/.test(command))).toEqual([]);
  });

  for (const { command, inClone, status, shown = '...' } of commands) {
    describeFor(command)(command, () => {
      test('gives the exit code and the output that are shown', () => {
        const args = command.split(' ').map((word) => word.replaceAll("'", ''));
        const result = dialeval(args, { cwd: inClone ? ROOT : folder, env });
        const output = result.stdout + result.stderr;
        expect({ status: result.status, output }).toEqual({ status, output: expect.stringMatching(patternOf(shown)) });
      });
    });
  }
});

test('the table of metrics has every metric', () => {
  const table = read('docs/metrics.md');
  const rubrics = readdirSync(join(ROOT, 'rubrics')).map((file) => `judge.${file.replace('.json', '')}`);
  expect([...METRICS.map(({ id }) => id), ...rubrics].filter((id) => !table.includes(`\`${id}\``))).toEqual([]);
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = ['README.md', 'lexicons/README.md', ...pagesIn('docs')].flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});
