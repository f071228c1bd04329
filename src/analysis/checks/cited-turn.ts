import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { turnValue } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { clusterOf } from './repeats.js';

/** How many turns a failed check lists with their texts, and how many lost turns it names. */
export const CITED = 5;
const NAMED = 20;

/** A turn that explains a failed check, with enough to find it in the input. */
export interface CitedTurn {
  agent: string;
  dialog: string;
  turn: number;
  file: string;
  line?: number;
  prompt?: string;
  response: string;
  value: number | null;
  /** What shows why the turn got its value, if the metric gives that. */
  evidence?: string;
  /** The value and the reply of its counterpart in the baseline, if it has one. */
  baseline?: number;
  baseline_response?: string;
}

/** One metric of one turn. */
export interface ScoredTurn {
  turn: Turn;
  scored?: ScoredMetric;
}

export function cite({ turn, scored }: ScoredTurn, before?: ScoredTurn): CitedTurn {
  const { dialog, number, source, line, response } = turn;
  return {
    agent: dialog.agent.name,
    dialog: dialog.name,
    turn: number,
    file: source.path,
    line,
    prompt: promptOf(turn),
    response,
    value: scored ? turnValue(scored, turn) : null,
    evidence: scored?.evidence.get(turn.index),
    baseline: (before?.scored && turnValue(before.scored, before.turn)) ?? undefined,
    baseline_response: before?.turn.response,
  };
}

/** The first few turns. Further repeats of one come last, so that they hide no other. */
export function toCite(turns: readonly Turn[]): Turn[] {
  const firsts = new Set<Turn>();
  for (const turn of turns) {
    if (firsts.size === CITED) break;
    const isRepeat = ({ dialog, number }: Turn): boolean =>
      number === turn.number && clusterOf(dialog) === clusterOf(turn.dialog);
    if (![...firsts].some(isRepeat)) firsts.add(turn);
  }
  return [...new Set([...firsts, ...turns.slice(0, CITED)])].slice(0, CITED);
}

/** Some turns as a list in a sentence. */
export function namesOf(turns: readonly Turn[]): string {
  const names = turns.slice(0, NAMED).map(({ id, dialog, number, source, line }) => {
    if (id !== undefined) return id;
    return dialog.named || line === undefined ? `${dialog.name} turn ${number}` : `${source.path}:${line}`;
  });
  return [...new Set(names)].join(', ') + (turns.length > NAMED ? ` and ${turns.length - NAMED} more` : '');
}
