import { describeLocation, type Location } from '../../../errors.js';
import type { Rating } from '../../../hierarchy/judgments.js';
import type { Observer } from '../../../observer.js';
import { quoted } from '../../fields/names.js';

/** No gap within a scale of five points is wider, even where its middle points were never used. */
const WIDEST_GAP = 4;
/** Values that make up more than this share are a part of the scale. */
const RARE = 0.1;

/** Names rare ratings that lie far from all the others, such as a 99 for "no answer" or a 44 typed for a 4. */
export function noteStrayRatings(ratings: Iterable<Rating>, observer: Observer): void {
  const tallies = new Map<string, Map<number, { count: number; first: Location }>>();
  for (const { dimension, value, location } of ratings) {
    const tally = tallies.get(dimension) ?? new Map<number, { count: number; first: Location }>();
    const { count = 0, first = location } = tally.get(value) ?? {};
    tallies.set(dimension, tally.set(value, { count: count + 1, first }));
  }
  for (const [dimension, tally] of tallies) {
    const values = [...tally.keys()].sort((a, b) => a - b);
    const counts = values.map((value) => tally.get(value)!.count);
    const total = counts.reduce((sum, count) => sum + count);
    const placeOf = (share: number): number => {
      let passed = 0;
      return counts.findIndex((count) => (passed += count) >= share * total);
    };
    // The scale grows from the middle half of the ratings, as long as the next value is no further than it is wide.
    let [low, high] = [placeOf(0.25), placeOf(0.75)];
    const isNear = (gap: number): boolean => gap <= Math.max(WIDEST_GAP, values[high] - values[low]);
    for (;;) {
      if (low > 0 && isNear(values[low] - values[low - 1])) low--;
      else if (high + 1 < values.length && isNear(values[high + 1] - values[high])) high++;
      else break;
    }
    const strays = [...values.slice(0, low), ...values.slice(high + 1)];
    const count = strays.reduce((sum, value) => sum + tally.get(value)!.count, 0);
    if (count === 0 || count > Math.max(1, RARE * total) || total < 6) continue;
    const others = count > 1 ? ` (ratings outside that range: ${count})` : '';
    observer.note(
      `${describeLocation(tally.get(strays[0])!.first)}: the rating ${strays[0]} for ${quoted([dimension])} lies far from the others, which run from ${values[low]} to ${values[high]}${others}. It counts as it is: mend it if it is a slip, or leave it empty if it means no answer.`,
    );
  }
}
