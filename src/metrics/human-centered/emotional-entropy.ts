import { emotions } from './resources.js';
import { defineFormula, POOLING, type Tally, type WordOptions } from './word-metric.js';

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value);

function bits({ sums }: Tally): number[] {
  const all = total(sums);
  return sums.map((sum) => (sum > 0 ? (sum / all) * Math.log2(all / sum) : 0));
}

/**
 * The entropy, in bits, of the agent's eight Plutchik emotion scores scaled to sum to 1 (Giorgi et al. 2022). From 0,
 * for one emotion, to 3, for all alike. Undefined with no emotion word, or where a lexicon's weights give a score below 0.
 */
export const emotionalEntropy = defineFormula<WordOptions>({
  id: 'emotional_entropy',
  version: 1,
  description: "How evenly the agent's words spread over eight emotions, in bits",
  range: [0, 3],
  direction: () => 'none',
  options: POOLING,
  resource: (_, environment) => emotions(environment),
  value(agent) {
    if (agent.sums.some((sum) => sum < 0)) return 'negative_score';
    return total(agent.sums) === 0 ? 'no_emotion_word' : Math.min(3, total(bits(agent)));
  },
  parts: bits,
});
