import type { Column } from '../table.js';

/** The headings of StyEmp's Table 3. */
const STYEMP_LABELS: Record<string, string | undefined> = {
  bertscore: 'BERTScore',
  bleurt: 'BLEURT',
  distinct_1: 'D1',
  distinct_2: 'D2',
  personality_ei: 'E&I',
  personality_t: 'T',
  eacc: 'EAcc.',
  ip_ex: 'IP&EX',
  intent: 'Intent',
};

const isStyemp = (preset: string | undefined): boolean => preset?.startsWith('styemp') ?? false;
const isScaled = (id: string): boolean => STYEMP_LABELS[id] !== undefined && !id.startsWith('personality');

/** Under a StyEmp preset, the heading and scale that a metric has in that paper's Table 3. */
export function presetLooks(id: string, preset: string | undefined): Pick<Column, 'label' | 'show'> {
  if (!isStyemp(preset)) return {};
  return { label: STYEMP_LABELS[id], show: isScaled(id) ? (value) => (100 * value).toFixed(2) : undefined };
}

/** Names the columns that `presetLooks` scales, if there are any. */
export function scaleSentences(ids: readonly string[], preset: string | undefined): string[] {
  const scaled = isStyemp(preset) ? ids.filter(isScaled).map((id) => STYEMP_LABELS[id]) : [];
  return scaled.length === 0
    ? []
    : [`Multiplied by 100, as in the StyEmp paper: ${scaled.join(', ')}`.replace(/\.?$/, '.')];
}

/** A metric's name as papers print it. Beside another of that name, one such as `rating.empathy` says where it is from. */
export function paperLabel(id: string, preset?: string, beside: readonly string[] = []): string {
  const name = nameOf(id, preset);
  const isShared = beside.some((other) => other !== id && nameOf(other, preset) === name);
  return isShared && id.includes('.') ? `${name} (${id.split('.')[0]})` : name;
}

function nameOf(id: string, preset: string | undefined): string {
  if (!isStyemp(preset) && id.startsWith('distinct_')) return id.replace('distinct_', 'Distinct-');
  if (/^(bleu_\d|rouge_l|ead|am|fm|am_fm|er|ip|ex|pii)$/.test(id)) return id.toUpperCase().replace('_', '-');
  return STYEMP_LABELS[id] ?? capitalised(id.replace(/^\w+\./, ''));
}

export const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');

/** With a real minus sign, which a value that rounds to zero does not get. */
export const paperNumber = (value: number, decimals: number): string =>
  Number(value.toFixed(decimals)).toFixed(decimals).replace('-', '−');

/** A sentence that ends in an abbreviation gets one full stop. */
export const captionFrom = (sentences: readonly (string | false)[]): string =>
  sentences.flatMap((sentence) => (sentence ? sentence.replace(/\.\.$/, '.') : [])).join(' ');

export function rangeOf(counts: readonly number[]): string {
  const ends = new Set([Math.min(...counts), Math.max(...counts)]);
  return Array.from(ends, (count) => count.toLocaleString('en')).join(' to ');
}

/** The four groups of StyEmp's Table 3, and others like them. */
const GROUPS = {
  Semantics: /^(bertscore|bleurt)$/,
  Overlap: /^(bleu|rouge)_/,
  Diversity: /^(distinct_\d|ead)$/,
  Personality: /^personality_/,
  Empathy: /^(eacc|ip_ex|intent|er|ip|ex)$/,
  Judge: /^judge\./,
  'Human ratings': /^rating\./,
};

/** The heading above each metric. There are none unless they tell groups apart, and one spans several columns. */
export function paperGroups(ids: readonly string[]): (string | undefined)[] {
  const groups = ids.map((id) => Object.entries(GROUPS).find(([, members]) => members.test(id))?.[0]);
  const spans = groups.some((group, place) => group !== undefined && group === groups[place - 1]);
  return spans && new Set(groups.filter(Boolean)).size > 1 ? groups : [];
}
