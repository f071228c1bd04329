import type { Turn } from '../../hierarchy/levels.js';

/** How many turns a failed check lists. */
export const CITED = 5;

/** A turn that explains a failed check, with enough to find it in the input. */
export interface CitedTurn {
  agent: string;
  dialog: string;
  turn: number;
  file: string;
  line?: number;
  response: string;
  value: number;
}

export function cite({ dialog, number, source, line, response }: Turn, value: number): CitedTurn {
  return { agent: dialog.agent.name, dialog: dialog.name, turn: number, file: source.path, line, response, value };
}
