/** What the report's page is drawn from. The browser's code shares these types, so this file imports nothing. */

export type Score = number | null;
export type Interval = [low: number, high: number] | null;

/** The results for whole systems. Only the turns that `verdict` cites hold text or the values of single turns. */
export interface ReportSummary {
  title: string;
  version: string;
  counts: { systems: number; agents: number; dialogs: number; turns: number };
  notes: string[];
  metrics: ReportMetric[];
  /** The place in `metrics` of the one that is shown first. */
  primary: number;
  systems: ReportSystem[];
  dimensions: ReportDimension[];
  /** Spearman between each two metrics, turn by turn. */
  between: Score[][];
  /** Absent where no check was asked for. */
  verdict?: ReportVerdict;
}

export interface ReportMetric {
  id: string;
  description: string;
  direction: 'higher' | 'lower' | 'none';
  signature: string;
  profile?: ReportProfile;
}

export interface ReportProfile {
  /** Of the variance, for systems, agents, dialogs and turns. */
  shares: Score[];
  icc: Score;
  ci: Interval;
}

/** In this and the types below, `scores`, `standings` and `agreements` have an entry for each metric. */
export interface ReportSystem {
  name: string;
  turns: number;
  /** In a shared task, the rows that were not submitted. */
  missing?: number;
  standings: Standing[];
}

export interface Standing {
  score: Score;
  ci: Interval;
  rank: number | null;
  /** Why there is no score. */
  reason?: string;
  /** The turns that the score leaves out, since they have no value. */
  leftOut?: number;
  /** Set where an incomplete submission's score is neither tested nor ranked. */
  withheld?: true;
}

export interface ReportDimension {
  name: string;
  /** The file whose ratings these are. Absent for the ratings of all files together. */
  source?: string;
  rated: 'turn' | 'dialog';
  /** The share of the variance of the mean ratings that is not the raters' disagreement. */
  reliability: Score;
  agreements: { n: number; spearman: Score; ci: Interval }[];
}

export interface ReportVerdict {
  passed: boolean;
  /** Those that failed come first, and those that passed last. */
  checks: ReportCheck[];
}

/** A gate on one system, or one metric of one system against the baseline. */
export interface ReportCheck {
  name: string;
  outcome: 'failed' | 'inconclusive' | 'passed';
  reason?: string;
  system?: string;
  /** Only a check against the baseline has `metric`, `baseline` and `p`, which is the corrected p of a drop. */
  metric?: string;
  value?: Score;
  baseline?: Score;
  p?: Score;
  turns: CheckedTurn[];
}

export interface CheckedTurn {
  place: string;
  prompt?: string;
  response: string;
  value: Score;
  evidence?: string;
  baseline?: number;
  baselineResponse?: string;
}

/** All that is known of single turns. A page without text leaves it out. */
export interface ReportDetail {
  /** Turns refer to texts by their place here, since systems often share contexts and references. */
  texts: string[];
  /** The systems of the summary in its order, and then those of the baseline. */
  systems: DetailedSystem[];
  /** For each metric; `null` where single turns have no value. */
  histograms: (Histograms | null)[];
  /** True if the dialogs are only a sample. */
  isSample: boolean;
}

export interface Histograms {
  bins: Bins;
  /** For each system of the summary, its turns in each bin. */
  counts: number[][];
}

/** Equally wide. The first and the last also count what lies beyond them. */
export interface Bins {
  start: number;
  width: number;
}

export interface DetailedSystem {
  name: string;
  /** For a system of the baseline, the name of its counterpart in the run. */
  baselineOf?: string;
  agents: ReportAgent[];
}

export interface ReportAgent {
  name: string;
  /** Absent for a system's only agent. */
  scores?: Score[];
  dialogs: ReportDialog[];
}

export interface ReportDialog {
  name: string;
  /** Absent for an unrated dialog of one turn. */
  scores?: Score[];
  ratings?: MeanRating[];
  turns: ReportTurn[];
  closing?: number[];
}

export interface ReportTurn {
  number: number;
  /** Turns of different systems that answer the same thing have the same item. An unpaired old turn has none. */
  item?: number;
  /** The name of its file, where there are several. */
  source?: string;
  /** The part of its context that the turn before does not show. */
  before: [text: number, isAgent: 0 | 1][];
  response: number;
  references: number[];
  scores: Score[];
  ratings?: MeanRating[];
  /** By the metric's id, what it found; and the error of a failed call. */
  findings?: LabelledText[];
  /** The instructions, knowledge and tool calls. */
  call?: LabelledText[];
}

export type MeanRating = [dimension: string, mean: number];
export type LabelledText = [label: string, text: number];
