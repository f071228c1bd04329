import { InputError } from '../../errors.js';

/** Reads `--min-coverage`: `0.8`, `80%` or `80`. */
export function minCoverageOf(given: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)\s*(%?)$/.exec(given.trim()) ?? [];
  const number = Number(digits);
  if (!(number <= 100)) throw new InputError(`--min-coverage must be a share such as 0.8 or 80%, not "${given}"`);
  return percent || number > 1 ? number / 100 : number;
}

/** Why a check rests on too little, if it does. `state` says what the counted turns are, such as "defined". */
export function shortfall(counted: number, turns: number, least: number, state: string): string | undefined {
  if (counted / turns >= least) return undefined;
  const share = Math.floor((1000 * counted) / turns) / 10;
  return `only ${counted} of ${turns} turns (${share}%) are ${state}, and --min-coverage is ${+(100 * least).toFixed(6)}%`;
}
