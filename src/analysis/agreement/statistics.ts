import {
  correlationP,
  dependenceOf,
  influences,
  kendallInterval,
  kendallP,
  pearsonInterval,
  residuals,
  spearmanInterval,
  williamsP,
  type Bounds,
  type Dependence,
} from '../../stats/correlation-tests.js';
import { isConstant, kendall, meanOf, pearson, ranks } from '../../stats/correlation.js';
import { raterAgainstRest, reliability } from '../../stats/raters.js';
import type { Dimension } from './dimensions.js';

export interface Correlations {
  /** The units that have both a rating and a value. */
  n: number;
  spearman: number | null;
  /** Spearman's 95% interval. Like the others, it allows for rated turns that share a dialog. */
  ci: Bounds | null;
  /** Spearman's two-sided p. Like the others, it takes the units to be independent. */
  p: number | null;
  pearson: number | null;
  pearson_ci: Bounds | null;
  pearson_p: number | null;
  kendall: number | null;
  kendall_ci: Bounds | null;
  kendall_p: number | null;
  /** Where rated turns share dialogs: how many dialogs there are, and Spearman's p allowing for them. */
  dialogs?: number;
  p_by_dialog?: number;
  /** Why there are no correlations. */
  reason?: 'too_few_items' | 'constant_rating' | 'constant_metric';
}

/** Spearman's rho with another metric held constant. Both interval and p allow for dialogs. */
export interface PartialCorrelation {
  partial: number | null;
  partial_ci: Bounds | null;
  partial_p: number | null;
}

export interface Difference {
  /** The units that both scorers have a value for. */
  n: number;
  /** On those units, the first scorer's Spearman minus the second's, each negated where lower is better. */
  delta: number | null;
  p: number | null;
}

export interface RaterAgreement {
  n: number;
  /** The mean number of raters of a turn or dialog. */
  raters: number;
  /** One rater against the mean of the others; `null` above the rated level. */
  spearman: number | null;
  reliability: number | null;
  /** The root of the reliability: the correlation to expect of a metric that makes no error. */
  ceiling: number | null;
}

export function correlationsOf(values: Float64Array, dimension: Dimension): Correlations {
  const { lists, ratings, dependence } = completeCases([values], dimension);
  const [x, n] = [lists[0], ratings.length];
  const [rankedX, rankedRatings] = [ranks(x), ranks(ratings)];
  const [rho, r, tau] = [pearson(rankedX, rankedRatings), pearson(x, ratings), kendall(x, ratings)];
  if (n < 3 || rho === null || r === null || tau === null) {
    return {
      n,
      ...{ spearman: null, ci: null, p: null },
      ...{ pearson: null, pearson_ci: null, pearson_p: null },
      ...{ kendall: null, kendall_ci: null, kendall_p: null },
      reason: n < 3 ? 'too_few_items' : isConstant(ratings) ? 'constant_rating' : 'constant_metric',
    };
  }
  const ofRanks = dependence(() => influences(rankedX, rankedRatings, rho));
  return {
    n,
    spearman: rho,
    ci: spearmanInterval(rho, n, ofRanks),
    p: correlationP(rho, n),
    pearson: r,
    pearson_ci: pearsonInterval(
      r,
      n,
      dependence(() => influences(x, ratings, r)),
    ),
    pearson_p: correlationP(r, n),
    kendall: tau,
    kendall_ci: kendallInterval(tau, n, ofRanks),
    kendall_p: kendallP(x, ratings),
    ...(ofRanks && { dialogs: ofRanks.clusters, p_by_dialog: correlationP(rho, n, ofRanks) }),
  };
}

export function partialOf(values: Float64Array, control: Float64Array, dimension: Dimension): PartialCorrelation {
  const { lists, ratings, dependence } = completeCases([values, control], dimension);
  const held = ranks(lists[1]);
  const [x, y] = [lists[0], ratings].map((list) => residuals(ranks(list), held));
  const rho = x && y && ratings.length > 3 ? pearson(x, y) : null;
  if (!x || !y || rho === null) return { partial: null, partial_ci: null, partial_p: null };
  const n = ratings.length - (isConstant(held) ? 0 : 1);
  const shared = dependence(() => influences(x, y, rho));
  return { partial: rho, partial_ci: spearmanInterval(rho, n, shared), partial_p: correlationP(rho, n, shared) };
}

/** Both lists are signed so that higher is better. */
export function differenceOf(first: Float64Array, second: Float64Array, dimension: Dimension): Difference {
  const { lists, ratings, dependence } = completeCases([first, second], dimension);
  const [x, y, human] = [...lists, ratings].map(ranks);
  const [a, b, between, n] = [pearson(x, human), pearson(y, human), pearson(x, y), human.length];
  if (n < 4 || a === null || b === null || between === null) return { n, delta: null, p: null };
  const shared = dependence(() => {
    const other = influences(y, human, b);
    return influences(x, human, a).map((pull, i) => pull - other[i]);
  });
  return { n, delta: a - b, p: williamsP(a, b, between, n, shared) };
}

export function raterAgreementOf({ key, units }: Dimension): RaterAgreement {
  const items = units.flatMap((unit) => unit.items);
  const share = reliability(units.map((unit) => unit.items));
  return {
    n: units.length,
    raters: meanOf(items.map((ratings) => ratings.length)),
    spearman: key.level === key.rated ? raterAgainstRest(items) : null,
    reliability: share,
    ceiling: share === null ? null : Math.sqrt(share),
  };
}

interface Cases {
  lists: Float64Array[];
  ratings: Float64Array;
  dependence: (pulls: () => Float64Array) => Dependence | undefined;
}

/** Leaves out the units for which any of the lists has no value. */
function completeCases(lists: readonly Float64Array[], { ratings, clusters }: Dimension): Cases {
  const complete = Uint8Array.from(ratings, (_, unit) => Number(lists.every((list) => !Number.isNaN(list[unit]))));
  const keep = (list: Float64Array): Float64Array => list.filter((_, unit) => complete[unit]);
  const kept = clusters && keep(clusters);
  return { lists: lists.map(keep), ratings: keep(ratings), dependence: (pulls) => kept && dependenceOf(pulls(), kept) };
}
