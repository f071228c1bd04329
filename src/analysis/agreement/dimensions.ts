import { field, type Dialog, type Level, type Ratings, type Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import { meanOf } from '../../stats/correlation.js';
import { withoutRoundingNoise } from '../../stats/rounding.js';

/** What the raters were shown. */
export type RatedLevel = 'turn' | 'dialog';

/** Names one list of human ratings. */
export interface DimensionKey {
  group?: string;
  dataset: string;
  dimension: string;
  /** The level of the units that are correlated. */
  level: Level;
  rated: RatedLevel;
}

export interface RatedUnit {
  /** Only the turns that were rated, or that belong to rated dialogs. */
  turns: readonly Turn[];
  /** For each rated turn or dialog of the unit, one number per rater. */
  items: (readonly number[])[];
}

/** One dimension of one data set, at one level. */
export interface Dimension {
  key: DimensionKey;
  units: RatedUnit[];
  /** For each unit, the mean over its items of the mean over raters. */
  ratings: Float64Array;
  /** At turn level, a number for each unit's dialog. */
  clusters?: Float64Array;
}

/** The data set's name under `--pool`. */
const POOLED = 'pooled';

/** The rated dimensions of some turns, by default each at the level at which it was rated. */
export function* dimensionsOf(
  turns: readonly Turn[],
  options: { level?: Level; pool?: boolean; group?: string },
): Generator<Dimension> {
  for (const [dataset, members] of groupBy(turns, (turn) => (options.pool ? POOLED : turn.source.name))) {
    for (const rated of ['turn', 'dialog'] as const) {
      const level = options.level ?? rated;
      if (level === 'turn' && rated === 'dialog') continue;
      for (const dimension of dimensionNames(members, rated)) {
        const units = ratedUnits(members, dimension, rated, level);
        yield {
          key: { ...(options.group !== undefined && { group: options.group }), dataset, dimension, level, rated },
          units,
          ratings: Float64Array.from(units, ({ items }) => withoutRoundingNoise(meanOf(items.map(meanOf)))),
          clusters:
            level === 'turn' ? Float64Array.from(units, ({ turns }) => turns[0].dialog.turns[0].index) : undefined,
        };
      }
    }
  }
}

/** The dimensions on which anyone gave a number, in the order in which they first appear. */
export function dimensionNames(turns: readonly Turn[], rated: RatedLevel): string[] {
  const names = new Set<string>();
  for (const turn of turns) {
    for (const [name, values] of Object.entries(itemOf(turn, rated).ratings)) if (values.length > 0) names.add(name);
  }
  return [...names];
}

function ratedUnits(turns: readonly Turn[], dimension: string, rated: RatedLevel, level: Level): RatedUnit[] {
  const ratingsOf = ({ ratings }: { ratings: Ratings }): readonly number[] => field(ratings, dimension) ?? [];
  const ratedTurns = turns.filter((turn) => ratingsOf(itemOf(turn, rated)).length > 0);
  return Array.from(unitsOf(ratedTurns, level), (unit) => ({
    turns: unit.turns,
    items: Array.from(new Set(unit.turns.map((turn) => itemOf(turn, rated))), ratingsOf),
  }));
}

function itemOf(turn: Turn, rated: RatedLevel): Turn | Dialog {
  return rated === 'turn' ? turn : turn.dialog;
}
