// How often 95% intervals hold the truth, and how often tests tell equal systems apart, for every metric that there is.
// A pool of real dialogs is scored once. Each trial draws systems from it, and the truth is the value of the whole pool.
// It exits 1 if a metric misses its bounds, or has no value in the pool.
// Usage: node bench/coverage.js [--dialogs 40] [--trials 1000] [--pool 600] [--metrics a,b]
import { parseArgs } from 'node:util';
import { dialogsWithStatistics, uncertaintyOf } from '../dist/analysis/significance/intervals.js';
import { pairedTest } from '../dist/analysis/significance/paired-test.js';
import { unpairedTest } from '../dist/analysis/significance/unpaired-test.js';
import { scoreLazily } from '../dist/commands/score.js';
import { groupBy } from '../dist/hierarchy/units.js';
import { isJudged } from '../dist/metrics/judge/index.js';
import { METRICS } from '../dist/metrics/registry.js';
import { pool } from '../dist/scoring/pool.js';
import { meanOf } from '../dist/stats/correlation.js';
import { seededRandom, shuffledIndices } from '../dist/stats/random.js';
import { realDialogs } from './support/dialogs.js';

const everyMetric = [...METRICS.filter((metric) => !isJudged(metric)).map(({ id }) => id), 'meta.judge'].join();
const defaults = { dialogs: '40', trials: '1000', pool: '600', metrics: everyMetric };
const { values: flags } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
const [size, trials] = [Number(flags.dialogs), Number(flags.trials)];
/** The only metrics that may withhold an interval. */
const MAY_WITHHOLD = ['style_matching', 'emotion_matching', 'emotional_entropy', 'repetition'];

const SLIPS = [
  ' I cannot help with that.',
  ' Ask ann@example.com.',
  ' Lo siento mucho, pero no sé qué decir sobre todo esto que me cuentas.',
];

const random = seededRandom(size);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** The listener is the agent. Its references are what another listener said, in a dialog about the same emotion. */
function rowsOf(dialogs) {
  const byEmotion = groupBy(dialogs, ({ emotion }) => emotion);
  return dialogs.flatMap((dialog, number) => {
    const alike = byEmotion.get(dialog.emotion);
    const other = alike[(alike.indexOf(dialog) + 1) % alike.length];
    const form = normal();
    return dialog.texts.flatMap((text, place) => {
      if (place % 2 === 0) return [];
      // People do not fail, so one reply in twenty is made to.
      const hasFailed = random() < 0.05;
      const reference = other.texts[place] ?? other.texts[1];
      // Nor do they often do the other things that the chatbot metrics look for.
      const slip = SLIPS[Math.floor(random() * 20)] ?? '';
      const row = {
        dialog: number,
        context: dialog.texts.slice(0, place),
        response: hasFailed ? 'Error 500' : text + slip,
        reference,
      };
      return { ...row, knowledge: dialog.situation, expect: { contains: ['you', 'that'] }, judge: form + normal() };
    });
  });
}

const metrics = flags.metrics.split(',');
const { run } = await scoreLazily(rowsOf(realDialogs(Number(flags.pool))), {
  metrics,
  precision: 'int8',
  // A small regressor stands in for BLEURT-20, whose statistics have the same form.
  set: metrics.includes('bleurt') ? ['bleurt.model=cross-encoder/ms-marco-MiniLM-L6-v2'] : [],
});

function trial(scored, dialogs, seed) {
  const drawn = Array.from(shuffledIndices(dialogs.length, random), (place) => dialogs[place]);
  const system = (count) => {
    const turns = drawn.splice(0, count).flat();
    return { scored, turns, value: pool(scored, turns).value, uncertainty: uncertaintyOf(scored, turns, seed) };
  };
  const [a, b, small, large] = [size, size, 20, 400].map(system);
  const numbered = ({ turns }) =>
    Int32Array.from(dialogsWithStatistics(scored, turns).flatMap((own, place) => own.map(() => place)));
  const matched = { a: a.turns, b: b.turns, dialogOf: numbered(a), dialogOfB: numbered(b), dialogs: size };
  const unpaired = (x, y) => (x.value === null ? null : unpairedTest(x, y, x.value - y.value, seed).p);
  return {
    systems: [a, b],
    ps: [pairedTest(scored, scored, matched, seed)?.p, unpaired(a, b), unpaired(small, large)],
  };
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
console.log(
  '| Metric | Intervals that hold the truth | Paired tests that reject | Unpaired | Unpaired, 20 against 400 dialogs |',
);
console.log('|---|--:|--:|--:|--:|');
for (const scored of run.metrics) {
  const dialogs = dialogsWithStatistics(scored, run.corpus.turns);
  if (dialogs.length < 2 * size + 420)
    throw new Error(`${scored.id} has a value for too few dialogs: give the rows what it needs`);
  const results = Array.from({ length: trials }, (_, seed) => trial(scored, dialogs, seed));
  const systems = results.flatMap((result) => result.systems);
  // A share of distinct items has no limit, so its truth is its mean at this size.
  const truth =
    scored.kind === 'counts' ? meanOf(systems.map(({ value }) => value)) : pool(scored, run.corpus.turns).value;
  const intervals = systems.flatMap(({ uncertainty }) => (uncertainty ? [uncertainty.interval] : []));
  const isWithheld = intervals.length === 0 && MAY_WITHHOLD.includes(scored.id);
  const covered = intervals.filter(([low, high]) => low <= truth && truth <= high).length / systems.length;
  const rejected = [0, 1, 2].map((test) => results.filter(({ ps }) => (ps[test] ?? 1) < 0.05).length / trials);
  const holds = (isWithheld || (covered >= 0.92 && covered <= 0.98)) && rejected.every((share) => share <= 0.07);
  if (!holds) process.exitCode = 1;
  const cells = [`\`${scored.id}\``, isWithheld ? 'withheld' : percent(covered), ...rejected.map(percent)];
  console.log(`| ${cells.join(' | ')} |${holds ? '' : ' out of bounds'}`);
}
