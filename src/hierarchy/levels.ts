import type { Location } from '../errors.js';
import type { Call } from './call.js';

export const LEVELS = ['turn', 'dialog', 'agent', 'system'] as const;
export type Level = (typeof LEVELS)[number];

export type Speaker = 'agent' | 'partner';

/** One thing said. Each links to the one before, so the turns of a dialog share their history. */
export interface Utterance {
  readonly speaker: Speaker;
  readonly text: string;
  readonly previous: Utterance | undefined;
}

/**
 * Values under names of the user's choosing. Read one with `field`, and build them with `Object.fromEntries`,
 * so that `constructor` and `__proto__` are names like any other.
 */
export type Fields<Value> = Readonly<Record<string, Value>>;

/** For each dimension, one number per rater. The list is empty where nobody gave a number. */
export type Ratings = Fields<readonly number[]>;

/** What the eight predictors say of one text: labels by name, `er`, `ip` and `ex` as 0 or 1, traits as numbers. */
export interface Predictions {
  emotion?: string;
  er?: number;
  ip?: number;
  ex?: number;
  intent?: string;
  extraversion?: number;
  introversion?: number;
  thinking?: number;
}

/** What the agent says at one point of a dialog. */
export interface Turn {
  /** The turn's place in `Corpus.turns`, and so in every column of statistics. */
  readonly index: number;
  readonly dialog: Dialog;
  readonly number: number;
  /** The row's own `id`, if it has one. */
  readonly id: string | undefined;
  /** The last utterance before the response. */
  readonly context: Utterance | undefined;
  readonly response: string;
  readonly references: readonly string[];
  readonly ratings: Ratings;
  readonly meta: Fields<unknown>;
  readonly call: Call;
  /** Predictions that came with the input, for the response and for the first reference. */
  readonly signals: Predictions | undefined;
  readonly referenceSignals: Predictions | undefined;
  readonly source: Source;
  readonly line: number | undefined;
}

/** One conversation of an agent with a partner. */
export interface Dialog {
  readonly agent: Agent;
  readonly name: string;
  /** False where the name is only a row number, which says nothing about other files' rows. */
  readonly named: boolean;
  /** In the order of their numbers; never empty. */
  readonly turns: readonly Turn[];
  /** What the partner said after the last turn: kept, but not scored. */
  readonly closing: readonly string[];
  readonly ratings: Ratings;
}

/** One instance of a system. */
export interface Agent {
  readonly system: System;
  readonly name: string;
  readonly dialogs: readonly Dialog[];
}

/** An architecture. */
export interface System {
  readonly name: string;
  readonly agents: readonly Agent[];
}

/** A file that rows were read from. */
export interface Source {
  /** As the user named it. */
  readonly path: string;
  /** The data set's name, unique in a corpus: by default the file's name without its extension. */
  readonly name: string;
  readonly format: string;
  /** SHA-256 of the content, set once all of it has been read. */
  digest: string;
  rows: number;
  /** Rows left out under `--skip-invalid`. */
  skipped: number;
  /** The lines of the first of them. */
  skippedLines?: number[];
}

export interface Corpus {
  readonly systems: readonly System[];
  /** In the input's order. */
  readonly turns: readonly Turn[];
  readonly sources: readonly Source[];
}

export function field<Value>(fields: Fields<Value>, name: string): Value | undefined {
  return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

/** The mean over raters, if anyone gave a number. */
export function meanRating(ratings: Ratings, dimension: string): number | undefined {
  const values = field(ratings, dimension);
  return values?.length ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}

/** All that was said before the response, oldest first. */
export function contextOf(turn: Turn): Utterance[] {
  const utterances: Utterance[] = [];
  for (let said = turn.context; said; said = said.previous) utterances.push(said);
  return utterances.reverse();
}

/** How many of a dialog's turns have a number up to this one. */
export function turnsUpTo({ turns }: Dialog, number: number): number {
  let [low, high] = [0, turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (turns[middle].number <= number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What was said before a turn, without repeating the turn before it where the context goes on from that one. */
export function historyOf(turn: Turn): { continues?: Turn; utterances: Utterance[] } {
  const before = turn.dialog.turns[turnsUpTo(turn.dialog, turn.number) - 2] as Turn | undefined;
  const utterances: Utterance[] = [];
  for (let said = turn.context; said; said = said.previous) {
    const isBefore =
      before && said.speaker === 'agent' && said.previous === before.context && said.text === before.response;
    if (isBefore && before.index < turn.index) return { continues: before, utterances: utterances.reverse() };
    utterances.push(said);
  }
  return { utterances: utterances.reverse() };
}

/** What the partner said since the agent last spoke, as one text. */
export function promptOf(turn: Turn): string | undefined {
  let prompt: string | undefined;
  for (let said = turn.context; said?.speaker === 'partner'; said = said.previous) {
    prompt = prompt === undefined ? said.text : `${said.text} ${prompt}`;
  }
  return prompt;
}

export function locationOf(turn: Turn): Location {
  return { file: turn.source.path, line: turn.line };
}

export function isBlank({ response }: Turn): boolean {
  return response.trim() === '';
}
