/** Signs that an organiser should look at a submission before naming a winner. None of them proves anything. */
import { crc32 } from 'node:zlib';
import { groupBy } from '../../hierarchy/units.js';
import { quoted } from '../../readers/fields/names.js';
import type { Reference, References } from '../../readers/side-files/references.js';
import type { Answers } from './answers.js';

/** In scripts without spaces, each character counts as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}\p{M}]+/gu;
/** Honest systems may share a text that has fewer words than this, or that answers several ids. */
const DISTINCTIVE_WORDS = 5;
/** Copies are many from five different texts, if they are this share of the distinctive replies, or of all replies. */
const COPIES = { fewest: 5, ofGold: 0.1, ofTeam: 0.5, ofAll: 0.98 };
/**
 * A shifted fit is much better at this ratio, if a sign test also reaches its z. The bar is higher for a shift that starts
 * midway, as every start is tried. A large test set is sampled.
 */
const SHIFT = { ratio: 1.5, z: 3.5, zMidway: 4.5, rows: 2000 };

export interface Entry {
  system: string;
  team: string;
  rows: Answers['rows'];
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/** For each entry, a sentence for each sign. */
export function suspicionsOf(entries: readonly Entry[], gold: References): string[][] {
  const items = [...gold.rows.values()];
  const mostReferences = items.reduce((most, { references }) => Math.max(most, references.length), 0);
  const references = Array.from({ length: mostReferences }, (_, place) =>
    fingerprintsOf(items.map((item) => item.references.at(place))),
  );
  const replies = entries.map(({ rows }) => fingerprintsOf(items.map((item) => rows.get(item)?.response)));
  const shiftIn = shiftFinder(items);
  return entries.map(({ team, rows }, place) => {
    const ofGold = copiesIn(replies[place], references, COPIES.ofGold);
    const ofTeams = entries.flatMap((other, at) => {
      const copies = other.team !== team && copiesIn(replies[place], [replies[at]], COPIES.ofTeam);
      return copies ? `${copies} of its ${rows.size} replies equal those of ${other.system}` : [];
    });
    const shift = shiftIn(rows);
    return [
      ...(ofGold ? [`${ofGold} of its ${rows.size} replies equal the gold references`] : []),
      ...ofTeams,
      ...(shift ? [shift] : []),
    ];
  });
}

/** Texts by their row of the gold file. Case, spacing and punctuation do not count, and a blank has the checksum 0. */
interface Fingerprints {
  checksums: Uint32Array;
  isDistinctive: Uint8Array;
}

function fingerprintsOf(texts: readonly (string | undefined)[]): Fingerprints {
  const words = texts.map((text) => wordsOf(text ?? ''));
  const checksums = Uint32Array.from(words, (own) => crc32(own.join('')));
  const uses = groupBy([...checksums], (checksum) => checksum);
  const isDistinctive = Uint8Array.from(words, ({ length }, row) =>
    Number(length >= DISTINCTIVE_WORDS && uses.get(checksums[row])!.length === 1),
  );
  return { checksums, isDistinctive };
}

/** How many replies equal one of the originals in their row; 0 unless they are many. */
function copiesIn({ checksums, isDistinctive }: Fingerprints, originals: Fingerprints[], share: number): number {
  const copies: number[] = [];
  let [given, distinctive, distinctiveCopies] = [0, 0, 0];
  for (let row = 0; row < checksums.length; row++) {
    if (checksums[row] === 0) continue;
    given++;
    distinctive += isDistinctive[row];
    const original = originals.find((each) => each.checksums[row] === checksums[row]);
    if (!original) continue;
    copies.push(checksums[row]);
    distinctiveCopies += isDistinctive[row] & original.isDistinctive[row];
  }
  const isMany =
    distinctiveCopies >= Math.max(COPIES.fewest, share * distinctive) ||
    (copies.length >= COPIES.ofAll * given && new Set(copies).size >= COPIES.fewest);
  return isMany ? copies.length : 0;
}

/**
 * A reply's fit to a row is the share of its words, weighted by idf, that the row's references or prompt hold, less the
 * share that any row holds by chance. A row's neighbours are those in the file, and those in the order of the ids.
 */
function shiftFinder(items: readonly Reference[]): (rows: Entry['rows']) => string | undefined {
  const wordsIn = new Map(
    items.map((item) => [item, new Set(wordsOf([...item.references, item.context?.at(-1)?.text].join(' ')))]),
  );
  const counts = new Map<string, number>();
  for (const words of wordsIn.values()) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const fitOf = (words: readonly string[], item: Reference): number => {
    let [found, all] = [0, 0];
    for (const word of words) {
      const chance = (counts.get(word) ?? 0) / items.length;
      const weight = -Math.log(chance || 1 / items.length);
      all += weight;
      found += weight * (Number(wordsIn.get(item)!.has(word)) - chance);
    }
    return found / (all || 1);
  };
  const { compare } = new Intl.Collator('en', { numeric: true });
  const byId = items.toSorted((a, b) => compare(a.id, b.id));
  const orders = byId.every((item, place) => item === items[place]) ? [items] : [items, byId];
  const stride = Math.ceil(items.length / SHIFT.rows);

  return (rows) => {
    for (const order of orders) {
      const sample = order.flatMap((item, place) =>
        place % stride === 0 && rows.has(item) ? { item, place, words: wordsOf(rows.get(item)!.response) } : [],
      );
      for (const step of [1, -1]) {
        const tried = sample.filter(({ place }) => place + step in order);
        const start = startOfShift(
          tried.map(({ item, place, words }) => [fitOf(words, item), fitOf(words, order[place + step])]),
        );
        if (start === undefined) continue;
        const from = start === 0 ? '' : `from about the id ${quoted([tried[start].item.id])} on, `;
        return `${from}its replies fit much better when shifted by one, each to the ${step > 0 ? 'next' : 'previous'} id`;
      }
    }
    return undefined;
  };
}

/** The place from which the shifted fits are most clearly the better ones, if they are much better. */
function startOfShift(fits: readonly [own: number, shifted: number][]): number | undefined {
  let best: { start: number; margin: number } | undefined;
  let [own, shifted, lead, differing] = [0, 0, 0, 0];
  for (let start = fits.length - 1; start >= 0; start--) {
    const sign = Math.sign(fits[start][1] - fits[start][0]);
    own += fits[start][0];
    shifted += fits[start][1];
    lead += sign;
    differing += Math.abs(sign);
    const margin = lead / Math.sqrt(differing) - (start === 0 ? SHIFT.z : SHIFT.zMidway);
    if (shifted > SHIFT.ratio * Math.max(0, own) && margin >= (best?.margin ?? 0)) best = { start, margin };
  }
  return best?.start;
}
