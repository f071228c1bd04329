/** Finds where a supported value of the baseline's turn has given way to an unsupported one of the same kind. */
import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { holds, kindOf } from '../../text/values/value.js';
import type { CheckedValue, CheckValues } from './checked-values.js';

/** Two values stand in the same place only if at least this many characters around them are the same. */
const FEWEST_AROUND = 8;
const SOURCE_NAMES = {
  instructions: 'the instructions have',
  partner: 'the partner said',
  knowledge: 'the knowledge has',
  tool: 'a tool gave',
};

/** A line of evidence for each such value. */
export function replacedValues(now: Turn, before: Turn, checked: CheckValues): string[] {
  const [values, earlier] = [checked(now), checked(before)];
  const timesIn = (some: readonly CheckedValue[], own: CheckedValue): number =>
    some.filter((other) => other.argument === own.argument && isSame(other, own)).length;
  const lost = earlier.filter((old) => old.support && timesIn(values, old) < timesIn(earlier, old));
  const added = values.filter((own) => timesIn(values, own) > timesIn(earlier, own));
  const hasSameSources = sourcesAsText(now) === sourcesAsText(before);
  const lines = added.flatMap((own) => {
    const candidates = lost.filter((old) => old.argument === own.argument && displaces(own, old, hasSameSources));
    if (candidates.length === 0) return [];
    const old = candidates.reduce((a, b) => (wordsInCommon(own, b) > wordsInCommon(own, a) ? b : a));
    return `"${own.value.text}" has replaced "${old.value.text}"${own.argument ? ` in ${own.argument}` : ''}, though ${groundOf(old)}`;
  });
  return [...new Set(lines)];
}

/**
 * Arithmetic gives some wrong values by chance, and the partner may be wrong. So a value with no better support than
 * these counts as unsupported where it stands in the very place of one that the same sources supported. And an argument
 * that the partner gave is not to be replaced by one that the partner did not give.
 */
function displaces(own: CheckedValue, old: CheckedValue, hasSameSources: boolean): boolean {
  if (own.argument)
    return !own.support || (old.asked !== undefined && !own.asked) || (own.support === 'arithmetic' && hasSameSources);
  if (kindOf(own.value) !== kindOf(old.value)) return false;
  // Bare numbers can count anything, so they are of one kind only beside the same word.
  if (!own.support) return kindOf(own.value) !== 'number' || wordsInCommon(own, old, 1) > 0;
  const isWeak = own.support === 'arithmetic' || (isFromPartner(own) && !isFromPartner(old));
  const isSamePlace =
    own.before === old.before && own.after === old.after && (own.before + own.after).length >= FEWEST_AROUND;
  return isWeak && isSamePlace && hasSameSources;
}

const isFromPartner = ({ support }: CheckedValue): boolean =>
  typeof support === 'object' && support.source === 'partner';

const isSame = (a: CheckedValue, b: CheckedValue): boolean => holds(a.value, b.value) && holds(b.value, a.value);

function sourcesAsText(turn: Turn): string {
  const { knowledge, toolCalls = [] } = turn.call;
  return JSON.stringify([promptOf(turn), knowledge, toolCalls.map(({ result }) => result)]);
}

/** Of the `reach` words on each side of two values. */
function wordsInCommon(a: CheckedValue, b: CheckedValue, reach = 6): number {
  const [ofA, ofB] = [a, b].map(({ before, after }) => {
    const [left, right] = [before, after].map((text): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? []);
    return new Set([...left.slice(-reach), ...right.slice(0, reach)]);
  });
  return [...ofA].filter((word) => ofB.has(word)).length;
}

function groundOf({
  support,
  asked = support,
}: Omit<CheckedValue, 'asked'> & { asked?: CheckedValue['support'] }): string {
  if (typeof asked !== 'object') return 'that follows from the sources';
  const [before, after] = [asked.before, asked.after].map((text) => text.replace(/\s+/g, ' '));
  return `${SOURCE_NAMES[asked.source]} "${before}${asked.value.text}${after}"`;
}
