import { InputError } from '../../errors.js';
import type { Preset } from '../../metrics/presets.js';

export interface Tolerance {
  amount: number;
  /** Given as a percentage: of the baseline's value or, for faults, of the turns. */
  isShare: boolean;
}

export interface Tolerances {
  /** By metric; under `undefined`, for all the others. */
  tolerances: ReadonlyMap<string | undefined, Tolerance>;
  /** Has the tolerances that hold where the user gives none. */
  defaults?: Preset;
}

/** How much one metric may get worse. */
export interface Allowance {
  /** In the metric's units. */
  drop: number;
  /** The share of turns that may be new faults. Only a tolerance that names the metric gives any. */
  faults: number;
  /** Ends a sentence on a drop that exceeds it. */
  clause: string;
}

/** Reads one `--tolerance`. Without a metric, it is for all the others. */
export function parseTolerance(given: string): [metric: string | undefined, Tolerance] {
  const parts = /^(?:(?<metric>.+)=)?\s*(?<amount>\d*\.?\d+(?:e[-+]?\d+)?)\s*(?<percent>%?)$/i.exec(
    given.trim(),
  )?.groups;
  if (!parts) {
    throw new InputError(
      `--tolerance must be a drop in the metric's units or a percentage, like 0.01, 5% or bertscore=0.01, not "${given}"`,
    );
  }
  const isShare = parts.percent !== '';
  return [
    parts.metric ? parts.metric.trim() : undefined,
    { amount: Number(parts.amount) / (isShare ? 100 : 1), isShare },
  ];
}

export function allowanceFor(id: string, baseline: number, hasFaults: boolean, rules: Tolerances): Allowance {
  const [named, general] = [rules.tolerances.get(id), rules.tolerances.get(undefined)];
  const [, ofPreset] = parseTolerance(String(rules.defaults?.tolerances?.[id] ?? 0));
  // A bare number is in the units of scores, and says nothing about milliseconds or dollars.
  const given = named ?? (ofPreset.isShare && !general?.isShare ? undefined : general);
  if (hasFaults && named && named.amount > 1)
    throw new InputError(`--tolerance for ${id} is a share of the turns, not a count: write it like ${id}=2%`);
  const { amount, isShare } = given ?? ofPreset;
  const shown = isShare ? `${+(100 * amount).toFixed(6)}%` : amount;
  const least = given ? 0 : (rules.defaults?.leastTolerances?.[id] ?? 0);
  return {
    drop: Math.max(least, isShare && !(named && hasFaults) ? amount * Math.abs(baseline) : amount),
    faults: named?.amount ?? 0,
    clause: amount === 0 ? '' : given ? `, and --tolerance is ${shown}` : `, and the preset allows ${shown}`,
  };
}
