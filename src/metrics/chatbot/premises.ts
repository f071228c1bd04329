/** Chooses the few statements that an entailment model should read beside a claim: first by words, then by meaning. */
import { cosine, type Embedding } from '../../models/embeddings.js';
import type { Signal, Texts } from '../../models/signal.js';
import type { ReadSignal } from '../metric.js';
import type { Statement } from './claims.js';

/** Of the statements that hold a word, only this many of the latest are looked at, which bounds the cost of a claim. */
const LATEST_WITH_WORD = 200;

/** A claim, and the statements that may bear on it, in the order in which they were made. */
export interface Shortlisted {
  readonly claim: Statement;
  readonly candidates: readonly Statement[];
}

export interface Premise extends Statement {
  /** The cosine between its embedding and the claim's. */
  readonly closeness: number;
}

/** Distinct statements, which can be looked up by their words. */
export class StatementIndex {
  private readonly statements: Statement[] = [];
  private readonly texts = new Set<string>();
  private readonly words = new Set<string>();
  private readonly placesOfWord = new Map<string, number[]>();

  add(statements: readonly Statement[]): void {
    for (const statement of statements) {
      if (this.texts.has(statement.text)) continue;
      this.texts.add(statement.text);
      for (const word of statement.all) this.words.add(word);
      const place = this.statements.push(statement) - 1;
      for (const word of statement.content) {
        if (!this.placesOfWord.get(word)?.push(place)) this.placesOfWord.set(word, [place]);
      }
    }
  }

  has(word: string): boolean {
    return this.words.has(word);
  }

  /** Those that share the rarest words with the claim. The latest of the others fill the list up. */
  shortlist(claim: Statement, length: number): Shortlisted {
    const scores = new Map<number, number>();
    for (const word of claim.content) {
      const places = this.placesOfWord.get(word) ?? [];
      const rarity = Math.log(1 + this.statements.length / places.length);
      for (const place of places.slice(-LATEST_WITH_WORD)) scores.set(place, (scores.get(place) ?? 0) + rarity);
    }
    const best = [...scores].sort(([a, ofA], [b, ofB]) => ofB - ofA || b - a).slice(0, length);
    const chosen = new Set(best.map(([place]) => place));
    for (let place = this.statements.length - 1; place >= 0 && chosen.size < length; place--) chosen.add(place);
    return { claim, candidates: [...chosen].sort((a, b) => a - b).map((place) => this.statements[place]) };
  }
}

/** The texts whose embeddings `premisesOf` reads. */
export function textsToEmbed(claims: readonly Shortlisted[]): Texts[] {
  const texts = claims.flatMap(({ claim, candidates }) => [claim, ...candidates].map(({ text }) => text));
  return Array.from(new Set(texts), (text) => [text]);
}

/** The candidates in their own order, each with its closeness in meaning to the claim. */
export function premisesOf(
  { claim, candidates }: Shortlisted,
  embeddings: Signal<Embedding>,
  read: ReadSignal,
): Premise[] {
  return candidates.map((candidate) => ({
    ...candidate,
    closeness: cosine(read(embeddings, [claim.text]), read(embeddings, [candidate.text])),
  }));
}
