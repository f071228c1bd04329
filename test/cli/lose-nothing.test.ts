import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { zipSync } from 'fflate';
import { InputError, score } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { BIN, dialeval } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { EXAMPLE } from '../support/scores.js';

let cwd;
const run = (line) => dialeval(line.split(' '), { cwd });
const shell = (script) =>
  spawnSync('bash', ['-c', `dialeval() { "${process.execPath}" "${BIN}" "$@"; }; ${script}`], {
    cwd,
    encoding: 'utf8',
  });
const contents = () =>
  readdirSync(cwd, { recursive: true })
    .sort()
    .filter((name) => lstatSync(join(cwd, name)).isFile())
    .map((name) => [name, readFileSync(join(cwd, name), 'latin1')]);

beforeEach(async () => {
  cwd = scratch();
  cpSync(EXAMPLE, join(cwd, 'logs/in.jsonl'));
  write('config.json', '{"metrics": "length"}', cwd);
  symlinkSync('logs/in.jsonl', join(cwd, 'soft'));
  linkSync(join(cwd, 'logs/in.jsonl'), join(cwd, 'hard'));
  for (const [out, shard] of [['run'], ['one', '1/2'], ['two', '2/2']])
    await score(EXAMPLE, { metrics: 'length,rouge_l', shard, out: join(cwd, out) });
  symlinkSync('run', join(cwd, 'latest'));
});

test.each([
  'score logs/in.jsonl -m length --junit logs/../logs/in.jsonl',
  'score logs -m length --summary soft',
  'score - -m length --summary hard < logs/in.jsonl',
  'score logs --config config.json --junit config.json',
  'score logs --baseline run --junit latest/run.json',
  'score logs -m length --junit both.txt --summary ./both.txt',
  'report soft -m length --out hard',
  'report run --out run/records.arrow',
  'correlate logs -m length --submission soft',
  'score run --sample 5 --out latest',
  'score run --metrics length --out run',
  'score run/turns.arrow -m length --out run',
  'score logs --systems generic --baseline run --out run',
  'merge one two --out two/',
])('dialeval %s is refused, and changes nothing', (line) => {
  const before = contents();
  expect(shell(`dialeval ${line}`)).toMatchObject({ status: 2, stderr: expect.stringContaining('would overwrite') });
  expect(contents()).toEqual(before);
});

test.each([
  'score logs --baseline run --out latest',
  'score run -m length,rouge_l,bleu_1 --out run',
  'report run --out run/report.html',
  'score logs -m length --summary logs/summary.md --junit /dev/null',
])('dialeval %s stays allowed', (line) => {
  expect([run(line).status, run(line).status]).toEqual([0, 0]);
});

test.each([
  ['logs/in.jsonl', 'true', 'report saved --out logs/in.jsonl'],
  ['logs', 'echo >> logs/in.jsonl && cd logs', 'report ../saved --out in.jsonl'],
  ['logs', 'mv logs/in.jsonl moved.jsonl', 'score saved --summary moved.jsonl'],
  ['- < logs/in.jsonl', `echo '{"response": "Hi"}' > new.jsonl`, 'score new.jsonl --baseline saved --junit hard'],
  ['in.zip', 'true', 'report saved --out in.zip'],
])('the file behind a run of %s is kept, after %s, by %s', (input, change, line) => {
  write('in.zip', zipSync({ 'in.jsonl': readFileSync(EXAMPLE) }), cwd);
  expect(shell(`dialeval score ${input} -m length --out saved && ${change} && dialeval ${line}`)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/would overwrite a file that .*saved was scored from/),
  });
});

test('a file that only has the name of one behind a run may be replaced', () => {
  run('score hard -m length --out saved');
  write('summaries/hard', 'old', cwd);
  expect(run('score saved --summary summaries/hard').status).toBe(0);
});

describe('on a full disk', () => {
  test('a report that fails leaves the old page, and nothing else', () => {
    write('page.html', 'the old page', cwd);
    const before = contents();
    expect(shell('ulimit -f 8; dialeval report run --out page.html').status).toBe(3);
    expect([contents(), readdirSync(cwd).filter((name) => name.startsWith('.'))]).toEqual([before, []]);
  });

  test('output that is cut is exit 3', () => {
    expect(shell('ulimit -f 1; dialeval score run -l turn -f json > out.json').status).toBe(3);
  });
});

test('a file is written through a link to it', () => {
  symlinkSync(write('real.md', 'old', cwd), join(cwd, 'link.md'));
  run('score run --summary link.md');
  expect(readFileSync(join(cwd, 'real.md'), 'utf8')).toMatch(/^## dialeval/);
});

test('the staging folder of a killed run goes with the next save', () => {
  const script = `import { makeStaging } from ${JSON.stringify(join(ROOT, 'dist/scoring/saved/staging.js'))}; console.log(makeStaging('run'));`;
  const left = join(
    cwd,
    spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd, encoding: 'utf8' }).stdout.trim(),
  );
  expect(left).toContain('.saving-');
  run('score logs -m length --out run');
  expect(existsSync(left)).toBe(false);
});

test('200 corruptions of a saved run each give an error or the right values', async () => {
  const folder = join(cwd, 'run');
  const valuesOf = async () => (await score(folder, { level: 'turn' })).rows;
  const [expected, names, random] = [await valuesOf(), readdirSync(folder), seededRandom(15)];
  let refused = 0;
  for (let trial = 0; trial < 200; trial++) {
    const path = join(folder, names[trial % names.length]);
    const [original, bytes] = [readFileSync(path), readFileSync(path)];
    for (let changed = 0; changed < (trial % 2 ? 8 : 1); changed++)
      bytes[Math.floor(random() * bytes.length)] = 256 * random();
    writeFileSync(path, bytes);
    const outcome = await valuesOf().catch((error) => error);
    if (outcome instanceof InputError) refused++;
    else expect(outcome).toEqual(expected);
    writeFileSync(path, original);
  }
  expect(refused).toBeGreaterThan(180);
});
