// What the benchmarks share: whole processes, run in turn, with median time and peak memory. Needs GNU time.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DATA = process.env.DIALEVAL_DATA ?? resolve(ROOT, '../shared/data');
export const PYTHON = process.env.PYTHON ?? 'python3';
export const THREADS = availableParallelism();

/** A folder that is removed when the benchmark ends. */
export const SCRATCH = mkdtempSync(join(tmpdir(), 'dialeval-bench-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

/** The rows of a JSON Lines file. */
export const readRows = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Command lines. */
export const dialeval = (...args) => [process.execPath, join(ROOT, 'bin/dialeval.js'), ...args];
export const peer = (script, ...args) => [PYTHON, join(ROOT, 'bench/peers', script), ...args];

/** Runs a command line once. Any exit code but `status` is an error. */
export function measure(command, { env = {}, status = 0, cwd } = {}) {
  const usage = join(SCRATCH, 'usage');
  const started = performance.now();
  const child = spawnSync('/usr/bin/time', ['-q', '-f', '%M %U %S', '-o', usage, ...command.map(String)], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
    env: {
      ...process.env,
      ORT_DISABLE_TELEMETRY: '1',
      DIALEVAL_CACHE: join(SCRATCH, 'cache'),
      // A peer without compiled bytecode would lose many seconds on its imports.
      PYTHONDONTWRITEBYTECODE: '',
      ...env,
    },
  });
  const seconds = (performance.now() - started) / 1000;
  if (child.status !== status)
    throw new Error(`${command.join(' ')}: ${child.error ?? `exit ${child.status}`}\n${child.stderr}`);
  const [kilobytes, user, system] = readFileSync(usage, 'utf8').split(' ').map(Number);
  const { stdout, stderr } = child;
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024, stdout, stderr };
}

/** Runs named command lines in turn, `rounds` times. Gives each one's median seconds, peak megabytes and single runs. */
export function alternate(commands, rounds, options) {
  const runs = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, command] of Object.entries(commands)) runs[name].push(measure(command, options));
  }
  const summary = (each) => ({
    seconds: median(each.map(({ seconds }) => seconds)),
    megabytes: Math.max(...each.map(({ megabytes }) => megabytes)),
    runs: each,
  });
  return Object.fromEntries(Object.entries(runs).map(([name, each]) => [name, summary(each)]));
}

/** Prints named results with the machine that they came from. */
export function report(title, results) {
  console.log(`\n${title} (${cpus()[0].model}, ${THREADS} threads, Node ${process.versions.node})`);
  for (const [name, { seconds, megabytes }] of Object.entries(results)) {
    console.log(`  ${name.padEnd(44)} ${seconds.toFixed(2).padStart(8)} s ${megabytes.toFixed(0).padStart(6)} MB`);
  }
}
