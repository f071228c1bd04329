/** What the report's page is drawn from. The browser's code shares this, so this file imports nothing. */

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
  lead?: ReportLead;
}

/** The test between the two best scores. */
export interface ReportLead {
  first: string;
  second: string;
  p: Score;
  isSignificant: boolean;
  /** True if some of the metric's tests cut two systems to one size. */
  isAtEqualSize: boolean;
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
  /** Where its agents repeat the same dialogs, for each metric that a dialog can pass. */
  repeats?: ReportRepeats[];
}

export interface ReportRepeats {
  metric: string;
  /** pass^k, for k from 1 to the number of agents. */
  chances: number[];
  dialogs: number;
  /** The dialogs that pass only sometimes. */
  flaky: { dialog: string; passes: number }[];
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
  /** Only where there is a baseline. */
  runs?: { now: string; baseline: string };
  /** How many turns call other tools than in the baseline. */
  toolChanges: { system: string; turns: number }[];
  /** Those that failed come first, and those that passed last. */
  checks: ReportCheck[];
}

/** A gate on one system, or one metric of one system against the baseline. */
export interface ReportCheck {
  name: string;
  outcome: 'failed' | 'inconclusive' | 'passed';
  reason?: string;
  system?: string;
  /** Absent from the check for missing turns, whose `turns` are the baseline's. */
  metric?: string;
  value?: Score;
  /** Only a gate has this: the end of the metric that fails it. */
  worst?: 'lowest' | 'highest';
  /** Only a check against the baseline has these. `p` is the corrected p of a drop. */
  baseline?: Score;
  p?: Score;
  turns: CheckedTurn[];
}

export interface CheckedTurn {
  /** With the line. */
  file: string;
  agent: string;
  dialog: string;
  turn: number;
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
  /** Set where each bin holds one value only, as with a metric that is 0 or 1: the first and the last of them. */
  exact?: [first: number, last: number];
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
  /** The instructions, knowledge, tool calls, and their results and errors. */
  call?: LabelledText[];
}

export type MeanRating = [dimension: string, mean: number];
export type LabelledText = [label: string, text: number];

export const TOOL_ERROR = 'Tool error';
