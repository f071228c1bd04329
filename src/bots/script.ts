import { createHash } from 'node:crypto';
import type { Expectations } from '../hierarchy/call.js';
import type { Fields } from '../hierarchy/levels.js';

export interface ChatMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

/** What is put to the bot in one turn, and what its row should hold beside the reply. */
export interface ScriptedTurn {
  readonly number: number;
  readonly id?: string;
  /** The messages that come after the bot's previous reply. */
  readonly said: readonly ChatMessage[];
  readonly instructions?: string;
  readonly knowledge?: readonly string[];
  readonly references?: readonly string[];
  readonly expect?: Expectations;
  readonly meta?: Fields<unknown>;
}

/** One dialog of a suite. */
export interface Script {
  readonly name: string;
  readonly turns: readonly ScriptedTurn[];
}

export const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export const wordsOf = (turns: readonly ScriptedTurn[]): string => digestOf(turns.map(({ said }) => said));

/** Gives each dialog a name of its own. One that has none is named by its words, and so keeps its name when the suite grows. */
export function withNames(scripts: readonly (Omit<Script, 'name'> & { name?: string })[]): Script[] {
  const given = new Set(scripts.map(({ name }) => name));
  const counts = new Map<string, number>();
  return scripts.map(({ name, turns }) => {
    const stem = name ?? `d-${wordsOf(turns).slice(0, 8)}`;
    let count = (counts.get(stem) ?? 0) + 1;
    while (count > 1 && given.has(`${stem}#${count}`)) count++;
    counts.set(stem, count);
    return { name: count === 1 ? stem : `${stem}#${count}`, turns };
  });
}
