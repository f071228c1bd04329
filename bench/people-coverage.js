// Simulates studies whose truth is known. It counts how often the 95% intervals of alpha and of the strengths hold the truth,
// and how often raters are marked as careless.
// Usage: node bench/people-coverage.js [--studies 1000]
import { parseArgs } from 'node:util';
import { questionsOf } from '../dist/analysis/people/questions.js';
import { ratersOf } from '../dist/analysis/people/raters.js';
import { alphasOf, ordinalAlphaInterval } from '../dist/stats/alpha.js';
import { strengthsOf } from '../dist/stats/bradley-terry.js';
import { seededRandom } from '../dist/stats/random.js';

const { values } = parseArgs({ options: { studies: { type: 'string', default: '1000' } } });
const random = seededRandom(1);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
const covers = (bounds, truth) => bounds[0] <= truth && truth <= bounds[1];

/** Prints the share of true among what the studies give. */
function count(name, study) {
  const results = times(Number(values.studies), study).flat();
  console.log(`${name.padEnd(72)} ${((100 * results.filter(Boolean).length) / results.length).toFixed(1)}%`);
}

const FIVE_POINTS = [-1.3, -0.5, 0.3, 1.1];
/** A rating cuts a normal value, of whose variance the item has the share `signal`. */
const ratingOf = (quality, signal, cuts = FIVE_POINTS) => {
  const seen = Math.sqrt(signal) * quality + Math.sqrt(1 - signal) * normal();
  return cuts.filter((cut) => seen > cut).length;
};

for (const [name, items, raters, signal, missing, cuts] of [
  ['100 items, 3 raters', 100, 3, 0.5, 0],
  ['30 items, 2 raters', 30, 2, 0.5, 0],
  ['30 items, 3 raters, high agreement', 30, 3, 0.9, 0],
  ['100 items, 5 raters, 40% missing, low agreement', 100, 5, 0.15, 0.4],
  ['100 items, 3 raters, two points, 16% on one', 100, 3, 0.6, 0, [1]],
]) {
  const unit = () => {
    const quality = normal();
    return times(raters, () => ratingOf(quality, signal, cuts)).filter(() => random() >= missing);
  };
  const truth = alphasOf(times(200_000, unit)).ordinal;
  count(`alpha of ${truth.toFixed(2)}: ${name}`, (seed) => {
    const bounds = ordinalAlphaInterval(
      times(items, () => [unit()]),
      seed,
    );
    return bounds ? covers(bounds, truth) : [];
  });
}

// Raters of one item tend to agree: each follows the item's own draw with the chance `shared`. Every vote keeps the
// model's expected score, so the true strengths are known.
for (const [name, strengths, items, raters, shared, ties] of [
  ['2 systems, 30 items, 3 raters', [0.3, -0.3], 30, 3, 0.8, 0.2],
  ['4 systems, 60 items, 1 rater, no ties', [0.8, 0.2, -0.3, -0.7], 60, 1, 0, 0],
  ['5 systems, 200 items, 3 raters', [0.8, 0.4, 0, -0.4, -0.8], 200, 3, 0.8, 0.2],
]) {
  const size = strengths.length;
  const item = () => {
    const a = Math.floor(random() * size);
    const b = (a + 1 + Math.floor(random() * (size - 1))) % size;
    const [chance, common] = [1 / (1 + Math.exp(strengths[b] - strengths[a])), random()];
    return times(raters, () => {
      const draw = random() < shared ? common : random();
      return { a, b, score: Math.abs(draw - chance) < ties / 2 ? 0.5 : Number(draw < chance) };
    });
  };
  count(`strengths: ${name}`, () =>
    [...strengthsOf(times(items, item), random)].flatMap(([system, { ci }]) =>
      ci ? covers(ci, strengths[system]) : [],
    ),
  );
}

for (const items of [30, 100]) {
  const marks = (signals) => {
    const ratings = times(items, () => {
      const [of, quality] = [{}, normal()];
      return signals.map((signal, rater) => ({
        of,
        dimension: 'good',
        rater: `${rater}`,
        value: ratingOf(quality, signal),
      }));
    });
    return ratersOf(questionsOf(ratings.flat(), [])).map(({ careless }) => careless);
  };
  count(`marked among three careful raters, ${items} items`, () => marks([0.5, 0.5, 0.5]));
  count(`marked when guessing beside two careful raters, ${items} items`, () => marks([0.5, 0.5, 0])[2]);
  count(`marked when guessing beside four careful raters, ${items} items`, () => marks([0.5, 0.5, 0.5, 0.5, 0])[4]);
}
