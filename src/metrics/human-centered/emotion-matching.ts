import { meanOf, ranks, spearman } from '../../stats/correlation.js';
import { emotions } from './resources.js';
import { defineFormula, MATCHING, type MatchingOptions, type Tally } from './word-metric.js';

/** The scores to ten digits, so that equal ones tie in whatever order their weights were added. */
function scores({ sums }: Tally): number[] {
  const largest = sums.reduce((most, sum) => Math.max(most, Math.abs(sum)), 0) || 1;
  return sums.map((sum) => Math.round((sum / largest) * 1e10));
}

function standardRanks(tally: Tally): number[] {
  const ranked = ranks(scores(tally));
  const centred = Array.from(ranked, (rank) => rank - meanOf(ranked));
  return centred.map((rank) => rank / Math.hypot(...centred));
}

/**
 * Spearman's correlation between the agent's and the prompt's eight Plutchik emotion scores (Giorgi et al. 2022).
 * From -1 to 1. Undefined where either side's scores are all equal, as when it has no emotion word.
 */
export const emotionMatching = defineFormula<MatchingOptions>({
  id: 'emotion_matching',
  version: 1,
  description: "How closely the agent's order of eight emotions matches the prompt's",
  range: [-1, 1],
  direction: () => 'higher',
  options: MATCHING,
  resource: (_, environment) => emotions(environment),
  value: (agent, prompt) => spearman(scores(agent), scores(prompt)) ?? 'constant',
  parts(agent, prompt) {
    const others = standardRanks(prompt);
    return standardRanks(agent).map((rank, slot) => rank * others[slot]);
  },
});
