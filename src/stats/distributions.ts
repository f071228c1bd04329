import { loadDependency } from '../package.js';

type SpecialFunctions = Record<'incbet' | 'incbi', (a: number, b: number, x: number) => number> &
  Record<'ndtr' | 'ndtri', (x: number) => number>;

let loaded: SpecialFunctions | undefined;

/** Cephes compiles WebAssembly as it loads, which most commands can do without. Only its CommonJS build is ready at once. */
function cephes(): SpecialFunctions {
  return (loaded ??= loadDependency<SpecialFunctions>('cephes'));
}

/** The chance that a standard normal value lies at least as far from 0 as `z`. */
export function normalTwoSided(z: number): number {
  return Number.isFinite(z) ? 2 * cephes().ndtr(-Math.abs(z)) : 0;
}

export function normalQuantile(p: number): number {
  return cephes().ndtri(p);
}

/** The chance that Student's t lies at least as far from 0 as `t`. `df` need not be whole. */
export function tTwoSided(t: number, df: number): number {
  const square = t * t;
  // Near 0, df / (df + t^2) rounds to 1 and loses the digits that matter.
  if (square < 1) return 1 - cephes().incbet(0.5, df / 2, square / (df + square));
  return cephes().incbet(df / 2, 0.5, df / (df + square));
}

/** The value that Student's t stays below with chance `p`. */
export function tQuantile(p: number, df: number): number {
  const share = cephes().incbi(df / 2, 0.5, 2 * Math.min(p, 1 - p));
  return Math.sign(p - 0.5) * Math.sqrt((df * (1 - share)) / share);
}

/** The value that Fisher's F stays below with chance `p`. */
export function fQuantile(p: number, df1: number, df2: number): number {
  const share = cephes().incbi(df2 / 2, df1 / 2, 1 - p);
  return (df2 * (1 - share)) / (df1 * share);
}

/** The two-sided p of the exact sign test: the chance that a fair coin gives a split at least this uneven. */
export function signTestP(wins: number, losses: number): number {
  if (wins === losses) return 1;
  return Math.min(1, 2 * cephes().incbet(Math.max(wins, losses), Math.min(wins, losses) + 1, 0.5));
}
