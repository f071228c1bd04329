import type { Turn } from '../../hierarchy/levels.js';
import type { Counterparts } from './counterparts.js';

/** A turn that calls other tools than any repeat of it did in the baseline. That may be for the better, and fails no check. */
export interface ToolChange {
  system: string;
  agent: string;
  dialog: string;
  turn: number;
  tools: string[];
  baseline_tools: string[];
}

const toolsOf = ({ call }: Turn): string[] => [...new Set(call.toolCalls?.map(({ name }) => name))].sort();

export function toolChangesOf({ system, working, earlierRepeats }: Counterparts): ToolChange[] {
  return working.flatMap((turn) => {
    const [tools, earlier] = [toolsOf(turn), earlierRepeats(turn).map(toolsOf)];
    if (earlier.length === 0 || earlier.some((names) => names.join('\n') === tools.join('\n'))) return [];
    const { dialog, number } = turn;
    return { system, agent: dialog.agent.name, dialog: dialog.name, turn: number, tools, baseline_tools: earlier[0] };
  });
}
