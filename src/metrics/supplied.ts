import { InputError } from '../errors.js';
import { type Dialog, field, type Fields, locationOf, meanRating, type Turn } from '../hierarchy/levels.js';
import { maskPersonalData, textsOf } from '../text/masking.js';
import { defineMetric, meanOfTurns, type Metric } from './metric.js';
import { choiceOption } from './options.js';

/** Numbers that come with the input, as metrics. */
const SUPPLIED = {
  version: 1,
  kind: 'sums',
  range: () => [-Infinity, Infinity] as const,
} as const;

export const isMeta = ({ id }: { id: string }): boolean => id.startsWith('meta.');

const nameIn = (id: string): string => id.slice(id.indexOf('.') + 1);

/**
 * `rating.NAME`: the mean over rated turns of the raters' mean, or over rated dialogs where no turn has that rating.
 * Statistics: the rating, 1, and whether it is a dialog's. A dialog's rating is carried by its first turn.
 */
export function ratingMetric(id: string): Metric {
  const name = nameIn(id);
  return defineMetric({
    ...SUPPLIED,
    id,
    description: `The mean of the rating "${name}"`,
    options: { direction: choiceOption('which way is better', ['higher', 'lower', 'none']) },
    direction: ({ direction }) => direction,
    unsupported(turns) {
      const isRated = ({ ratings }: Turn | Dialog): boolean => meanRating(ratings, name) !== undefined;
      if (turns.some((turn) => isRated(turn) || isRated(turn.dialog))) return undefined;
      return absent(id, 'rating', turns, (turn) => ({ ...turn.ratings, ...turn.dialog.ratings }));
    },
    prepare(_options, { allTurns }) {
      if (allTurns.some((turn) => meanRating(turn.ratings, name) !== undefined)) {
        return {
          signature: { of: 'turns' },
          measure(turn) {
            const rating = meanRating(turn.ratings, name);
            return rating === undefined ? 'no_rating' : [rating, 1, 0];
          },
        };
      }
      return {
        signature: { of: 'dialogs' },
        measure(turn) {
          const rating = meanRating(turn.dialog.ratings, name);
          if (rating === undefined) return 'no_rating';
          return turn === turn.dialog.turns[0] ? [rating, 1, 1] : [0, 0, 1];
        },
      };
    },
    value: (sums, _options, single) =>
      sums[1] === 0 || (single && sums[2] > 0) ? 'rated_by_dialog' : meanOfTurns(sums),
  });
}

/** `meta.NAME`: the mean of a number in the input, such as a judge's score or a latency. True and false are 1 and 0. */
export function metaMetric(id: string): Metric {
  const name = nameIn(id);
  return defineMetric({
    ...SUPPLIED,
    id,
    description: `The mean of the input's field "${name}"`,
    options: { direction: choiceOption('which way is better', ['none', 'higher', 'lower']) },
    direction: ({ direction }) => direction,
    unsupported: (turns) =>
      turns.some(({ meta }) => Number.isFinite(numberOf(field(meta, name))))
        ? undefined
        : absent(id, 'field', turns, ({ meta }) => meta),
    prepare() {
      return {
        measure(turn) {
          const given = field(turn.meta, name) ?? '';
          if (typeof given === 'string' && /^\s*(|nan|n\/?a|null|none)\s*$/i.test(given)) return 'no_value';
          if (Number.isNaN(given)) return 'no_value';
          const value = numberOf(given);
          if (Number.isFinite(value)) return [value, 1];
          const shown = maskPersonalData(JSON.stringify(given), textsOf([turn]));
          throw new InputError(
            `${id} needs a number, but "${name}" is ${shown} (write it as 3.5, or leave it empty)`,
            locationOf(turn),
          );
        },
      };
    },
    value: meanOfTurns,
  });
}

function numberOf(given: unknown): number {
  if (typeof given === 'string' && /^(true|false)$/i.test(given)) return Number(/^t/i.test(given));
  return typeof given === 'object' ? NaN : Number(given);
}

function absent(id: string, what: string, turns: readonly Turn[], fieldsOf: (turn: Turn) => Fields<unknown>): string {
  const names = [...new Set(turns.flatMap((turn) => Object.keys(fieldsOf(turn))))];
  return `${id}: no row has a number for the ${what} "${nameIn(id)}" (found: ${names.join(', ') || 'none'})`;
}
