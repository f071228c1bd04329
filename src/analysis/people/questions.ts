/** Ratings and votes in one form: numbers that people gave in answer to a question about something. */
import { dialogOf, type Rating, type Vote } from '../../hierarchy/judgments.js';
import { groupBy } from '../../hierarchy/units.js';

export interface Answer {
  /** What was judged: a turn, a dialog, or two systems on an item. */
  about: unknown;
  /** Answers that share it are not independent: the dialog of a turn, or the item of a vote. */
  cluster: unknown;
  value: number;
  /** What the rater chose. It is not `value` for a vote, whose sides may be swapped. */
  choice: number;
  rater?: string;
  seconds?: number;
}

export interface AnsweredQuestion {
  dimension: string;
  rated: 'turn' | 'dialog' | 'pair';
  /** For each thing that was judged, its answers. */
  units: Answer[][];
}

export function questionsOf(ratings: readonly Rating[], votes: readonly Vote[]): AnsweredQuestion[] {
  const answers = [
    ...ratings.map(({ of, dimension, value, rater, seconds }) => ({
      dimension,
      rated: 'dialog' in of ? ('turn' as const) : ('dialog' as const),
      answer: { about: of, cluster: dialogOf(of), value, choice: value, rater, seconds },
    })),
    ...votes.map(({ a, b, item, turn, dimension, score, rater, seconds }) => ({
      dimension,
      rated: 'pair' as const,
      answer: {
        about: JSON.stringify([item, turn, [a, b].sort()]),
        cluster: item,
        value: a < b ? score : 1 - score,
        choice: score,
        rater,
        seconds,
      },
    })),
  ];
  return Array.from(groupBy(answers, ({ rated, dimension }) => `${rated} ${dimension}`).values(), (own) => {
    const units = groupBy(
      own.map(({ answer }): Answer => answer),
      ({ about }) => about,
    );
    return { dimension: own[0].dimension, rated: own[0].rated, units: [...units.values()] };
  });
}
