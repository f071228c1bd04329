import { normalQuantile } from './distributions.js';

/** Wilson's 95% interval for a share of so many independent trials, which need not be a whole number. */
export function wilsonInterval(share: number, trials: number): [number, number] {
  const pull = normalQuantile(0.975) ** 2 / trials;
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4);
  return [(share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)];
}
