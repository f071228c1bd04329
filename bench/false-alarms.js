// How often the baseline check fails a bot that has not changed, and how often it finds a drop.
// The bot's replies are drawn afresh for each run, from a pool of real ones. The pool is scored once.
// Usage: node bench/false-alarms.js [--runs 5000] [--dialogs 3,6,30,200] [--systems 1,4] [--turns 1]
import { parseArgs } from 'node:util';
import { checkBaseline } from '../dist/analysis/checks/baseline.js';
import { scoreLazily } from '../dist/commands/score.js';
import { CorpusBuilder } from '../dist/hierarchy/builder.js';
import { findPreset } from '../dist/metrics/presets.js';
import { copyRecord, emptyScored, record } from '../dist/scoring/run.js';
import { seededRandom, shuffledIndices } from '../dist/stats/random.js';
import { realDialogs } from './support/dialogs.js';

const defaults = { runs: '5000', dialogs: '3,6,30,200', systems: '1,4', turns: '1' };
const { values: flags } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
const [runs, turns] = [Number(flags.runs), Number(flags.turns)];
const [PROMPTS, REPLIES] = [500, 60];
const random = seededRandom(1);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

// Each prompt has its own dialogs in the pool: the prompt's, with the replies of other dialogs. The 0/1 metric is a coin.
const real = realDialogs(20_000);
const rows = real.slice(0, PROMPTS).flatMap(({ texts }, prompt) =>
  Array.from({ length: REPLIES }, (_, reply) => {
    const other = real[Math.floor(random() * real.length)].texts;
    return [0, 2].slice(0, turns).map((at) => ({
      dialog: `${prompt} ${reply}`,
      context: texts[at],
      response: other[at + 1],
      solved: Number(random() < 0.5),
    }));
  }).flat(),
);
const metrics = [...findPreset('lexical').metrics, 'meta.solved'];
const { run: pool } = await scoreLazily(rows, { metrics, set: ['meta.solved.direction=higher'] });
const solved = pool.metrics.at(-1);

/** A run of some systems on some dialogs, in which `fill` gives each turn its statistics. */
function runOf(systems, dialogs, kinds, fill) {
  const builder = new CorpusBuilder();
  for (let system = 0; system < systems; system++) {
    for (let turn = 0; turn < dialogs * turns; turn++) {
      builder.add(
        { system: `s${system}`, dialog: `d${Math.floor(turn / turns)}`, response: '' },
        pool.corpus.sources[0],
        0,
      );
    }
  }
  const corpus = builder.finish();
  const scored = kinds.map((kind) => emptyScored(kind, corpus.turns.length));
  for (let dialog = 0; dialog < systems * dialogs; dialog++) fill(scored, dialog);
  return { ...pool, corpus, metrics: scored };
}

const SETTINGS = {
  tolerances: new Map(),
  minCoverage: 1,
  pairBy: 'auto',
  ignoreSignatures: false,
  strict: false,
  expected: [],
};
const outcomesOf = async (now, before, seed) =>
  (await checkBaseline(now, before, { ...SETTINGS, seed })).rows.map(({ outcome }) => outcome);

function unchanged(systems, dialogs, seed) {
  const prompts = shuffledIndices(PROMPTS, random);
  const drawReplies = (scored, dialog) => {
    const first = turns * (prompts[dialog % dialogs] * REPLIES + Math.floor(random() * REPLIES));
    for (let turn = 0; turn < turns; turn++)
      scored.forEach((to, place) => copyRecord(pool.metrics[place], first + turn, to, dialog * turns + turn));
  };
  return outcomesOf(
    runOf(systems, dialogs, pool.metrics, drawReplies),
    runOf(systems, dialogs, pool.metrics, drawReplies),
    seed,
  );
}

/** One metric, whose paired differences are normal with a deviation of 1, and whose mean drops in the first system. */
async function worsened(systems, dialogs, drop, seed) {
  const around =
    (fall) =>
    ([scored], dialog) => {
      const value = normal() / Math.SQRT2 - (dialog < dialogs ? fall : 0);
      for (let turn = 0; turn < turns; turn++) record(scored, dialog * turns + turn, [value, 1]);
    };
  const [now, before] = [drop, 0].map((fall) => runOf(systems, dialogs, [solved], around(fall)));
  return (await outcomesOf(now, before, seed))[0];
}

const share = (items, holds) => `${((100 * items.filter(holds).length) / items.length).toFixed(1)}%`;
async function times(count, make) {
  const results = [];
  for (let seed = 0; seed < count; seed++) results.push(await make(seed));
  return results;
}
console.log('| Dialogs | Systems | An unchanged bot fails | Under `--strict` | A drop of 0.5 is found | Of 1 | Of 2 |');
console.log('|--:|--:|--:|--:|--:|--:|--:|');
for (const dialogs of flags.dialogs.split(',').map(Number)) {
  for (const systems of flags.systems.split(',').map(Number)) {
    const checks = await times(runs, (seed) => unchanged(systems, dialogs, seed));
    const alarms = [
      share(checks, (rows) => rows.includes('failed')),
      share(checks, (rows) => rows.some((each) => each !== 'passed')),
    ];
    const power = [];
    for (const drop of [0.5, 1, 2]) {
      const outcomes = await times(runs / 5, (seed) => worsened(systems, dialogs, drop, seed));
      power.push(share(outcomes, (outcome) => outcome === 'failed'));
    }
    console.log(`| ${[dialogs, systems, ...alarms, ...power].join(' | ')} |`);
  }
}
