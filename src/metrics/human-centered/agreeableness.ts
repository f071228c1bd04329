import { traitFormula } from './linear.js';

/**
 * Big Five agreeableness as a linear model of the agent's 1- to 3-grams (after Park et al. 2015), fitted to
 * self-reports from 1 to 5. Unbounded: a few words can give any value.
 */
export const agreeableness = traitFormula(
  'agreeableness',
  1,
  "The writer's agreeableness: estimates a disposition, not a reply's quality",
);
