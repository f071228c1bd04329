import { meanOf } from '../../stats/correlation.js';
import { functionWords } from './resources.js';
import { defineFormula, MATCHING, type MatchingOptions, type Tally } from './word-metric.js';

function classMatches(agent: Tally, prompt: Tally): number[] {
  return agent.sums.map((count, slot) => {
    const a = (100 * count) / agent.words;
    const b = (100 * prompt.sums[slot]) / prompt.words;
    return 1 - Math.abs(a - b) / (a + b + 0.0001);
  });
}

/**
 * Language style matching (Ireland et al. 2011): the mean, over nine classes of function words, of
 * 1 - |a - b| / (a + b + 0.0001), with a and b in percent of each side's words. From 0 to 1. A class that neither side
 * uses scores 1, so two very short texts match well.
 */
export const styleMatching = defineFormula<MatchingOptions>({
  id: 'style_matching',
  version: 1,
  description: "How closely the agent's use of function words matches the prompt's",
  range: [0, 1],
  direction: () => 'higher',
  options: MATCHING,
  resource: (_, environment) => functionWords(environment, environment.resources.functionWords),
  value: (agent, prompt) => meanOf(classMatches(agent, prompt)),
  parts: (agent, prompt) => classMatches(agent, prompt).map((match) => match / agent.sums.length),
});
