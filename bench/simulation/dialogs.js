// Simulated systems whose turns are correlated within a dialog, and a study of how intervals and tests behave on them.
import { compare } from '../../dist/commands/compare.js';
import { score } from '../../dist/commands/score.js';

const INTENTS = ['questioning', 'acknowledging', 'agreeing', 'sympathizing', 'neutral'];
const VOCABULARY = 2000;

/** The kinds of statistic: a mean, weighted F1, Pearson's r, a product of ratios, and counts. */
export const METRICS = ['meta.judge', 'intent', 'personality_t', 'bleu_2', 'distinct_1', 'distinct_2'];

/** Rows of equally good systems that answer the same dialogs, of 1 to 8 turns each. */
function simulate(systems, dialogs, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const word = () => `w${Math.floor(VOCABULARY ** random())}`;
  const intent = () => INTENTS[Math.floor(INTENTS.length * random() ** 1.5)];
  const rows = [];
  for (let number = 0; number < dialogs; number++) {
    const dialog = `${systems[0]}${number}`;
    const [difficulty, mood, topic] = [normal(), normal(), [word(), word(), word()]];
    const words = (count) =>
      Array.from({ length: count }, () => (random() < 0.2 ? topic[Math.floor(3 * random())] : word()));
    const gold = Array.from({ length: 1 + Math.floor(8 * random()) }, () => ({
      words: words(10),
      signals: { intent: intent(), thinking: mood + normal() },
    }));
    for (const system of systems) {
      // How well this system does in this dialog: the reason why its turns are not independent.
      const form = difficulty + normal();
      const hits = 1 / (1 + Math.exp(-form));
      const bias = normal();
      gold.forEach((reference, turn) => {
        const own = words(6 + Math.floor(9 * random()));
        rows.push({
          system,
          dialog,
          turn,
          response: own.map((each, place) => (random() < hits / 2 && reference.words[place]) || each).join(' '),
          reference: reference.words.join(' '),
          judge: form + normal(),
          signals: {
            intent: random() < hits ? reference.signals.intent : intent(),
            thinking: 0.7 * reference.signals.thinking + bias + normal(),
          },
          reference_signals: reference.signals,
        });
      });
    }
  }
  return rows;
}

/**
 * Compares a, b (on a's dialogs) and c (on others) again and again. For each metric: the share of intervals that hold
 * the truth, and of paired and unpaired tests that wrongly reject. The truth is the value on a very large sample; for
 * Distinct-n, which has no such limit, it is the mean value at this size.
 */
export async function study({ metrics, dialogs, trials, random }) {
  const options = { metrics, signals: 'input' };
  // A hundred times the dialogs leaves the truth an error of a tenth of an interval's own.
  const [limit] = (await score(simulate(['a'], 100 * dialogs, random), options)).rows;
  const results = [];
  for (let seed = 0; seed < trials; seed++) {
    const rows = [...simulate(['a', 'b'], dialogs, random), ...simulate(['c'], dialogs, random)];
    results.push(await compare(rows, { ...options, seed }));
  }
  const share = (items, holds) => items.filter(holds).length / items.length;
  return metrics.map((metric) => {
    const [rows, pairs] = ['rows', 'pairs'].map((part) =>
      results.flatMap((result) => result[part]).filter((row) => row.metric === metric),
    );
    const mean = rows.reduce((sum, row) => sum + row.score, 0) / rows.length;
    const truth = metric.startsWith('distinct') ? mean : limit.scores[metric];
    const rejected = (kind) =>
      share(
        pairs.filter(({ test }) => test === kind),
        ({ p }) => p !== null && p < 0.05,
      );
    return {
      metric,
      covered: share(rows, ({ ci }) => ci !== null && ci[0] <= truth && truth <= ci[1]),
      paired: rejected('paired'),
      unpaired: rejected('unpaired'),
    };
  });
}
