import { traitFormula } from './linear.js';

/**
 * Empathic concern as a linear model of the agent's 1- to 3-grams (after Giorgi et al. 2022), fitted to self-reports
 * from 1 to 7. Unbounded: a few words can give any value.
 */
export const empathy = traitFormula(
  'empathy',
  1,
  "The writer's empathic concern: estimates a disposition, not a reply's quality",
);
