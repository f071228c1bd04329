/** The names under which raters see turns and dialogs. They give no system away, and follow from the input alone. */
import { createHash } from 'node:crypto';
import { type Dialog, promptOf, type Turn } from './levels.js';

/** The letter tells a turn from a dialog, and keeps a spreadsheet from reading the digits as a number. */
const ITEM = /^[td][0-9a-f]{14}$/;

export const isItem = (name: string): boolean => ITEM.test(name);
export const isDialogItem = (name: string): boolean => isItem(name) && name.startsWith('d');

/** The name of a comparison, from the items on its two sides. */
export const pairItem = (sides: readonly string[]): string => sides.join('-');

export function sidesOf(name: string): string[] | undefined {
  const sides = name.split('-');
  return sides.length === 2 && sides.every(isItem) ? sides : undefined;
}

export const digestOf = (parts: unknown): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 14);

/**
 * The item of each turn and each dialog. A turn's is a digest of its system, its agent, its response, and its id or else
 * its dialog's name or its prompt. Turns that are alike in all of these are told apart by their order.
 */
export function itemsOf(turns: readonly Turn[]): Map<Turn | Dialog, string> {
  const items = new Map<Turn | Dialog, string>();
  const repeats = new Map<string, number>();
  for (const turn of turns) {
    const { id, dialog, response } = turn;
    // The folders in front of a system's name depend on the other files that are read with it.
    const system = dialog.agent.system.name.split('/').at(-1);
    const agent = dialog.agent.name.split('/').at(-1);
    const digest = digestOf([system, agent, id ?? (dialog.named ? dialog.name : promptOf(turn)), response]);
    const earlier = repeats.get(digest) ?? 0;
    repeats.set(digest, earlier + 1);
    items.set(turn, `t${earlier === 0 ? digest : digestOf([digest, earlier])}`);
  }
  for (const dialog of new Set(turns.map((turn) => turn.dialog)))
    items.set(dialog, `d${digestOf(dialog.turns.map((turn) => items.get(turn)))}`);
  return items;
}
