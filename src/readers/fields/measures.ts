import type { Fields } from '../../hierarchy/levels.js';
import { decoded, isObject, type Json } from './literals.js';
import { plainName } from './names.js';
import { valueAt } from './paths.js';
import { numberOf } from './values.js';

export type Numbers = Record<string, number>;

/** The metadata that counts tokens, and where providers and tools keep each count in their `usage`. */
const TOKEN_COUNTS = Object.entries({
  input_tokens:
    'input_tokens | prompt_tokens | prompt_token_count | input_token_count | prompt_eval_count | input | prompt',
  output_tokens:
    'output_tokens | completion_tokens | candidates_token_count | output_token_count | eval_count | output | completion',
  total_tokens: 'total_tokens | total_token_count | total',
});

/** The metadata that adds up when one turn takes several calls. */
const ADDITIVE = ['input_tokens', 'output_tokens', 'total_tokens', 'latency_ms', 'cost'];

export function tokenCounts(usage: unknown): Numbers | undefined {
  const fields = decoded(usage);
  if (!isObject(fields)) return undefined;
  const counts: Numbers = {};
  for (const [name, path] of TOKEN_COUNTS) {
    const count = numberOf(valueAt(fields, path));
    if (count !== undefined) counts[name] = count;
  }
  if ('input_tokens' in counts && 'output_tokens' in counts)
    counts.total_tokens ??= counts.input_tokens + counts.output_tokens;
  return Object.keys(counts).length > 0 ? counts : undefined;
}

/** The metadata of a turn's later call, with the tokens, time and cost of an earlier one added. */
export function withEarlierCall(meta: Fields<unknown> | undefined, earlier: Fields<unknown> | undefined): Json {
  const sums: Json = { ...meta };
  for (const name of ADDITIVE) {
    const before = numberOf(earlier?.[name]);
    if (before !== undefined) sums[name] = before + (numberOf(sums[name]) ?? 0);
  }
  return sums;
}

export function withoutCosts(meta: Fields<unknown> = {}): Json {
  return Object.fromEntries(Object.entries(meta).filter(([name]) => !ADDITIVE.includes(name)));
}

/** Another tool's scores under names that need no quotes in a gate. True and false are 1 and 0. */
export function scoresOf(entries: Iterable<readonly [name: unknown, value: unknown]>): Numbers {
  const scores = new Map<string, number>();
  for (const [name, value] of entries) {
    const score = typeof value === 'boolean' ? Number(value) : numberOf(value);
    if (typeof name !== 'string' || score === undefined) continue;
    scores.set((plainName(name).match(/[\p{L}\p{N}]+/gu) ?? ['score']).join('_'), score);
  }
  return Object.fromEntries(scores);
}

/** Milliseconds since 1970, from a date or from a count of seconds, milliseconds, microseconds or nanoseconds. */
export function timeOf(value: unknown): number | undefined {
  const count = numberOf(value);
  if (count !== undefined) return count * (count < 1e11 ? 1e3 : count < 1e14 ? 1 : count < 1e17 ? 1e-3 : 1e-6);
  if (typeof value !== 'string') return undefined;
  const [, day, clock, fraction = '', zone] = /^(\d{4}-\d\d-\d\d)[T ]([\d:]+)(\.\d+)? ?(.*)$/.exec(value) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone || 'Z'}`) + 1000 * Number(fraction) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

export function secondsAsMilliseconds(value: unknown): number | undefined {
  const seconds = numberOf(value);
  return seconds && Math.round(seconds * 1e6) / 1e3;
}

export function millisecondsBetween(start: unknown, end: unknown): number | undefined {
  const [from, to] = [timeOf(start), timeOf(end)];
  return from === undefined || to === undefined ? undefined : Math.round((to - from) * 100) / 100;
}
