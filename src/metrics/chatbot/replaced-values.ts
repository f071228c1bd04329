/** Finds where a supported value of the baseline's turn has given way to an unsupported one of the same kind. */
import { promptOf, type Turn } from '../../hierarchy/levels.js';
import type { ValueReader } from '../../text/values/reader.js';
import { holds, kindOf, type Value } from '../../text/values/value.js';
import { follows, followsInTwoSteps } from './arithmetic.js';
import type { CheckedValue, CheckValues } from './checked-values.js';
import { holdsByChance, lazily } from './held-values.js';

/** Two values stand in the same place if at least this many characters around them are the same. */
const FEWEST_AROUND = 8;
/** The counts behind words such as "both", "a quarter" and "a month". */
const UNSTATED_COUNTS = [2, 4, 12];
const SOURCE_NAMES = {
  instructions: 'the instructions have',
  partner: 'the partner said',
  knowledge: 'the knowledge has',
  tool: 'a tool gave',
};

/** The values of a turn and of its counterpart in the baseline. */
interface Replies {
  readonly values: readonly CheckedValue[];
  readonly earlier: readonly CheckedValue[];
  readonly hasSameSources: () => boolean;
  /** The numbers in the prompt and the two replies, also those in words. */
  readonly counts: () => number[];
}

/** A line of evidence for each such value. */
export function replacedValues(now: Turn, before: Turn, checked: CheckValues, reader: ValueReader): string[] {
  const [values, earlier] = [checked(now), checked(before)];
  const lost = earlier.filter((old) => old.support && timesIn(values, old) < timesIn(earlier, old));
  const added = values.filter((own) => timesIn(values, own) > timesIn(earlier, own));
  const hasSameSources = lazily(() => sourcesAsText(now) === sourcesAsText(before));
  const counts = lazily(() =>
    [promptOf(now) ?? '', now.response, before.response]
      .flatMap((text) => reader.held(text))
      .flatMap((value) => (value.kind === 'amount' && kindOf(value) !== 'money' ? value.readings[0].number : [])),
  );
  const replies = { values, earlier, hasSameSources, counts };
  const lines = added.flatMap((own) => {
    const candidates = lost.filter((old) => old.argument === own.argument && displaces(own, old, replies));
    if (candidates.length === 0) return [];
    const old = candidates.reduce((a, b) => (wordsInCommon(own, b) > wordsInCommon(own, a) ? b : a));
    return `"${own.value.text}" has replaced "${old.value.text}"${own.argument ? ` in ${own.argument}` : ''}, though ${groundOf(old)}`;
  });
  return [...new Set(lines)];
}

/**
 * Some wrong values are supported by chance, and the partner may be wrong. So a value with no better support than these
 * counts as unsupported where it stands in the very place of one that the same sources supported. And an argument that
 * the partner gave, or has just given, is not to be replaced by one that the partner did not.
 */
function displaces(own: CheckedValue, old: CheckedValue, replies: Replies): boolean {
  const isWeak = !own.support || (isWeaker(own, old) && replies.hasSameSources());
  if (own.argument) return (old.isJustAsked && !own.isJustAsked) || (!own.asked && (isWeak || old.asked !== undefined));
  return isSamePlace(own, old, replies) ? isWeak : !own.support && displacesInOtherWords(own, old, replies);
}

function isWeaker({ value, support }: CheckedValue, old: CheckedValue): boolean {
  if (typeof support !== 'object') return support === 'arithmetic' || old.support !== 'count';
  const hasOtherSource = typeof old.support !== 'object' || old.support.source !== support.source;
  return (
    holdsByChance(support.value, value) || (hasOtherSource && ['partner', 'instructions'].includes(support.source))
  );
}

function isSamePlace(own: CheckedValue, old: CheckedValue, { values, earlier }: Replies): boolean {
  const isSameRank = values.length === earlier.length && values.indexOf(own) === earlier.indexOf(old);
  const isTelling = isSameRank || (own.before + own.after).length >= FEWEST_AROUND;
  return isTelling && own.before === old.before && own.after === old.after;
}

/** A reply in other words may leave out a price and give a total, whose arithmetic is too long to count as support. */
function displacesInOtherWords(own: CheckedValue, old: CheckedValue, { values, earlier, counts }: Replies): boolean {
  const kind = kindOf(own.value);
  if (kind !== kindOf(old.value) || timesIn(values, old) > 0 || timesIn(earlier, own) > 0) return false;
  // Bare numbers can count anything, so they are of one kind only beside the same word.
  if (kind === 'number' && wordsInCommon(own, old, 1) === 0) return false;
  const operands = [...earlier, ...values].flatMap(({ value, support }) => (support ? [value] : []));
  if (isMultipleOf(own.value, old.value, counts) || follows(own.value, operands, [])) return false;
  return isSlipOf(own.value, old.value) || !followsInTwoSteps(own.value, operands);
}

/** One reply may give a total, and the other the amount per night or person, if the turn says how many those are. */
function isMultipleOf(first: Value, second: Value, counts: () => number[]): boolean {
  if (first.kind !== 'amount' || second.kind !== 'amount' || kindOf(first) !== 'money') return false;
  const [less, more] = [first, second].map(({ readings }) => readings[0].number).sort((a, b) => a - b);
  return [...UNSTATED_COUNTS, ...counts()].some(
    (count) => count > 1 && Number.isInteger(count) && Math.abs(more / count - less) < 0.01,
  );
}

/** Whether two amounts of three digits or more have the same digits in any order, or differ in one of them. */
function isSlipOf(stated: Value, right: Value): boolean {
  if (stated.kind !== 'amount' || right.kind !== 'amount') return false;
  const [a, b] = [stated, right].map(({ readings }) => Array.from(String(readings[0].number)));
  const differences = a.filter((digit, place) => digit !== b[place]).length;
  return a.length === b.length && a.length > 2 && (differences <= 1 || a.toSorted().join() === b.toSorted().join());
}

const timesIn = (some: readonly CheckedValue[], own: CheckedValue): number =>
  some.filter((other) => other.argument === own.argument && isSame(other, own)).length;

const isSame = (a: CheckedValue, b: CheckedValue): boolean => holds(a.value, b.value) && holds(b.value, a.value);

function sourcesAsText(turn: Turn): string {
  const { turns } = turn.dialog;
  const sources = turns.slice(0, turns.indexOf(turn) + 1).map((each) => {
    const { instructions, knowledge, toolCalls = [] } = each.call;
    return [promptOf(each), instructions, knowledge, toolCalls.map(({ result }) => result)];
  });
  return JSON.stringify(sources);
}

/** Of the `reach` words on each side of two values. */
function wordsInCommon(a: CheckedValue, b: CheckedValue, reach = 6): number {
  const [ofA, ofB] = [a, b].map(({ before, after }) => {
    const [left, right] = [before, after].map((text): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? []);
    return new Set([...left.slice(-reach), ...right.slice(0, reach)]);
  });
  return [...ofA].filter((word) => ofB.has(word)).length;
}

function groundOf(old: CheckedValue): string {
  const held = old.asked ?? old.support;
  if (typeof held !== 'object') return 'that follows from the sources';
  const [before, after] = [held.before, held.after].map((text) => text.replace(/\s+/g, ' '));
  return `${SOURCE_NAMES[held.source]} "${before}${held.value.text}${after}"`;
}
