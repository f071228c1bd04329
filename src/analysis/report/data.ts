/** What the report's page is drawn from. The browser's code shares these types, so this file imports nothing. */

export type Score = number | null;
export type Interval = [low: number, high: number] | null;

export interface ReportData {
  title: string;
  version: string;
  counts: { systems: number; agents: number; dialogs: number; turns: number };
  notes: string[];
  metrics: ReportMetric[];
  /** The place in `metrics` of the one that orders the systems. */
  primary: number;
  systems: ReportSystem[];
  dimensions: ReportDimension[];
  /** Spearman between each two metrics, over the turns in `systems`. */
  between: Score[][];
  /** Dialogs refer to texts by their place here, since systems often share contexts and references. */
  texts: string[];
}

export interface ReportMetric {
  id: string;
  description: string;
  direction: 'higher' | 'lower' | 'none';
  signature: string;
  /** Absent where single turns have no value. */
  bins?: Bins;
  profile?: ReportProfile;
}

/** Equally wide. The first and the last also count what lies beyond them. */
export interface Bins {
  start: number;
  width: number;
}

export interface ReportProfile {
  /** Of the variance, for systems, agents, dialogs and turns. */
  shares: Score[];
  icc: Score;
  ci: Interval;
}

/** In this and the types below, `scores` and `standings` have an entry for each metric. */
export interface ReportSystem {
  name: string;
  turns: number;
  standings: Standing[];
  agents: ReportAgent[];
}

export interface Standing {
  score: Score;
  ci: Interval;
  rank: number | null;
  /** Why there is no score. */
  reason?: string;
  /** The turns in each of the metric's bins. */
  histogram: number[];
}

export interface ReportAgent {
  name: string;
  /** Absent for a system's only agent. */
  scores?: Score[];
  dialogs: ReportDialog[];
}

export interface ReportDialog {
  name: string;
  /** Absent for a dialog of one turn. */
  scores?: Score[];
  ratings?: MeanRating[];
  turns: ReportTurn[];
  closing?: number[];
}

export interface ReportTurn {
  number: number;
  /** What was said since the turn before, or all of the context if it does not hold that turn. */
  before: [text: number, isAgent: 0 | 1][];
  response: number;
  references: number[];
  scores: Score[];
  ratings?: MeanRating[];
}

export type MeanRating = [dimension: string, mean: number];

export interface ReportDimension {
  name: string;
  rated: 'turn' | 'dialog';
  ceiling: Score;
  /** The ratings of the units that are drawn. */
  ratings: number[];
  /** For each metric: its values for those units, and its correlation over all rated units. */
  agreements: { values: Score[]; n: number; spearman: Score; ci: Interval }[];
}
