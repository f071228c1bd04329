import { InputError } from '../../errors.js';
import type { Predictions } from '../../hierarchy/levels.js';
import { LABELS } from '../../models/predictors/labels.js';
import { plainName } from './names.js';
import { isAbsent, numberOf, wrongType } from './values.js';

/** How R, pandas and spreadsheets write a missing value. `none` could be a label. */
const MISSING = /^\s*(|na|#?n\/a|<na>|nan|null)\s*$/i;

/** Predictions made elsewhere. Names other than the eight are not read. */
export function predictionsOf(entries: readonly (readonly [string, unknown])[]): Predictions | undefined {
  let predictions: Predictions | undefined;
  for (const [given, value] of entries) {
    const number = numberOf(value);
    if (number === undefined && (isAbsent(value) || (typeof value === 'string' && MISSING.test(value)))) continue;
    const name = plainName(given);
    if (name === 'emotion' || name === 'intent') (predictions ??= {})[name] = labelOf(value, number, name);
    else if (name === 'er' || name === 'ip' || name === 'ex') (predictions ??= {})[name] = flagOf(value, number, name);
    else if (name === 'extraversion' || name === 'introversion' || name === 'thinking') {
      if (number === undefined) throw wrongType(name, 'a number', value);
      (predictions ??= {})[name] = number;
    }
  }
  return predictions;
}

function labelOf(value: unknown, id: number | undefined, name: 'emotion' | 'intent'): string {
  if (id === undefined) {
    if (typeof value !== 'string') throw wrongType(name, 'the name of a label', value);
    return value.trim().toLowerCase();
  }
  if (name === 'emotion') return String(id);
  if (!(id in LABELS.intent))
    throw new InputError(`the intent ${id} is not one of the ids 0 to ${LABELS.intent.length - 1}`);
  return LABELS.intent[id];
}

function flagOf(value: unknown, number: number | undefined, name: string): number {
  const flag = typeof value === 'boolean' ? Number(value) : number;
  if (flag !== 0 && flag !== 1) throw wrongType(name, "0 or 1 (EPITOME's levels 1 and 2 are both 1)", value);
  return flag;
}
