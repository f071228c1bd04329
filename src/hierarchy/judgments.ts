/** What people said of responses, with who said it. A turn's own `ratings` keep only the numbers. */
import type { Location } from '../errors.js';
import type { Turn } from './levels.js';

interface Judgment {
  dimension: string;
  rater?: string;
  /** The time that the rater took for the item, with all its dimensions. */
  seconds?: number;
  location: Location;
}

/** A turn or a dialog, or what stands for one where ratings are read without their input. Only a turn has a `dialog`. */
export type Rated = object | { readonly dialog: object };

export interface Rating extends Judgment {
  of: Rated;
  value: number;
}

/** A choice between the responses of two systems. */
export interface Vote extends Judgment {
  a: string;
  b: string;
  /** 1 if `a` won, 0 if `b` won, and one half for a tie. */
  score: number;
  /** What both systems answered. Votes that share it are not independent. */
  item: string;
  /** Where an item has several turns that are voted on one by one, as in MT-Bench. */
  turn?: string;
}

export const dialogOf = (rated: Rated): object => ('dialog' in rated ? rated.dialog : rated);

/** The ratings that came with some turns and their dialogs. */
export function* ratingsIn(turns: readonly Turn[]): Generator<Rating> {
  for (const turn of turns) {
    for (const of of turn === turn.dialog.turns[0] ? [turn, turn.dialog] : [turn]) {
      for (const dimension in of.ratings) {
        const location = { file: turn.source.path, line: turn.line };
        for (const value of of.ratings[dimension]) yield { of, dimension, value, location };
      }
    }
  }
}
