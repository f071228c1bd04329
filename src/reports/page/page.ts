import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { ReportMetric, ReportSummary, Score } from '../../analysis/report/data.js';
import type { Navigation } from './address.js';
import type { Detail } from './detail.js';

/** What the views share. */
export interface Page extends Navigation {
  summary: ReportSummary;
  /** Absent on a page without text. */
  detail?: Detail;
  metric: ChosenMetric;
}

export interface ChosenMetric extends ReportMetric {
  /** In the lists that have an entry for each metric. */
  place: number;
  /** -1 where lower is better, and otherwise 1. */
  sign: number;
}

export const PageContext = createContext<Page | undefined>(undefined);

export const usePage = (): Page => useContext(PageContext)!;

/** For the views that only a page with text has. */
export const useDetail = (): Detail => usePage().detail!;

/** From the lowest key to the highest, with those that have none last. Equal ones keep their order. */
export function sortedBy<Item>(items: readonly Item[], keyOf: (item: Item) => Score): Item[] {
  const keys = Float64Array.from(items, (item) => keyOf(item) ?? Number.MAX_VALUE);
  return Array.from(items.keys())
    .sort((a, b) => keys[a] - keys[b])
    .map((place) => items[place]);
}

export const times = (factor: number, score: Score): Score => (score === null ? null : factor * score);
