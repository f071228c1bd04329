// Whether the chatbot preset's baseline check passes right replies in other words, and fails one wrong fact.
// Usage: node bench/suites.js [FILE...] [--mixes 20] [--verbose]. By default it takes all of fixtures/suites.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { score } from '../dist/index.js';
import { readRows, ROOT, SCRATCH } from './support/measure.js';
import { mixed, planted, reversed, worded, WORDINGS } from './support/suites.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { mixes: { type: 'string', default: '20' }, verbose: { type: 'boolean' } },
});
const folder = join(ROOT, 'fixtures/suites');
const all = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));

/** Gives a function that checks rows against one of the suite's wordings. */
async function checker(suite, name, options) {
  const baselineOf = (wording) => join(SCRATCH, name, wording);
  for (const wording of WORDINGS) await score(worded(suite, wording), { ...options, out: baselineOf(wording) });
  return async (rows, wording) => (await score(rows, { ...options, baseline: baselineOf(wording) })).baseline;
}

const otherThan = (wording) => WORDINGS.find((each) => each !== wording);
const share = (results) => `${results.filter(Boolean).length} of ${results.length}`;

function verdictOf({ passed, rows }) {
  const problems = rows.filter((row) => !row.passed);
  const reasons = problems.map(({ metric, reason }) => `${metric}: ${reason}`).join('; ');
  const evidence = problems.flatMap(({ faults }) => faults?.turns.map((turn) => `\n      ${turn.evidence}`) ?? []);
  return passed ? 'passes' : `fails (${reasons})${flags.verbose ? evidence.join('') : ''}`;
}

async function rightRuns(suite, check) {
  for (const wording of WORDINGS) {
    const result = await check(worded(suite, wording), otherThan(wording));
    console.log(`  ${wording} against ${otherThan(wording)} ${verdictOf(result)}`);
  }
  const passes = [];
  for (let seed = 1; seed <= flags.mixes; seed++) {
    const result = await check(mixed(suite, seed), WORDINGS[seed % 2]);
    if (!result.passed && flags.verbose) console.log(`    mix ${seed} ${verdictOf(result)}`);
    passes.push(result.passed);
  }
  console.log(`  random mixes that pass: ${share(passes)}`);
}

async function reversals(suite, check) {
  console.log(`  the reversed answers together: the check ${verdictOf(await check(reversed(suite), WORDINGS[0]))}`);
  const fails = [];
  for (const row of suite.filter((each) => each.reversed))
    fails.push(!(await check(reversed(suite, row), WORDINGS[0])).passed);
  console.log(`  reversed answers that fail it alone: ${share(fails)}`);
}

/** A plant that `unsupported_values` finds fails the preset too, so the models run only for the others. */
async function plants(suite, checkValues, check) {
  const found = [];
  for (const { plant, wording, place, rows } of planted(suite)) {
    const isFaultIn = ({ rows: metrics }) =>
      metrics.some(({ faults }) =>
        faults?.turns.some(({ dialog, turn }) => dialog === rows[place].dialog && turn === rows[place].turn),
      );
    const own = !(await checkValues(rows, wording)).passed || !(await check(rows, wording)).passed;
    if (!own && flags.verbose) console.log(`    missed in row ${place + 1}: ${JSON.stringify(plant)}`);
    found.push({ kind: plant.kind, own, other: isFaultIn(await checkValues(rows, otherThan(wording))) });
  }
  const kinds = [...new Set(found.map(({ kind }) => kind))].sort();
  const ofKind = (kind) => `${kind} ${share(found.filter((each) => each.kind === kind).map(({ own }) => own))}`;
  console.log(`  one wrong value fails: ${share(found.map(({ own }) => own))} (${kinds.map(ofKind).join(', ')})`);
  console.log(`  against the other wording, by unsupported_values alone: ${share(found.map(({ other }) => other))}`);
}

for (const file of positionals.length > 0 ? positionals : all.map((name) => join(folder, name))) {
  const [suite, name] = [readRows(file), basename(file, '.jsonl')];
  console.log(`${name}, ${suite.length} turns`);
  const check = await checker(suite, name, { preset: 'chatbot' });
  await rightRuns(suite, check);
  await reversals(suite, check);
  await plants(suite, await checker(suite, `${name}-values`, { metrics: 'unsupported_values' }), check);
}
