/** Unpacks the page's turns, and links each to its dialog, agent and system. */
import type {
  CheckedTurn,
  ReportAgent,
  ReportCheck,
  ReportDetail,
  ReportDialog,
  ReportTurn,
} from '../../analysis/report/data.js';

export interface Turn extends ReportTurn {
  /** Its place in `Detail.turns`. */
  id: number;
  dialog: Dialog;
}

export interface Dialog extends ReportDialog {
  turns: Turn[];
  agent: ReportAgent;
  system: System;
}

export interface System {
  name: string;
  baselineOf?: string;
  agents: ReportAgent[];
  turns: Turn[];
}

export interface Detail extends ReportDetail {
  systems: System[];
  /** Of the run, without those of its baseline. */
  turns: Turn[];
}

export async function unpack(base64: string): Promise<Detail> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, place) => binary.charCodeAt(place));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  const detail = (await new Response(json).json()) as ReportDetail;
  let count = 0;
  const systems = detail.systems.map((packed) => {
    const system: System = { ...packed, turns: [] };
    for (const agent of packed.agents) {
      for (const own of agent.dialogs) {
        const dialog = Object.assign(own, { agent, system }) as Dialog;
        for (const turn of own.turns) system.turns.push(Object.assign(turn, { id: count++, dialog }));
      }
    }
    return system;
  });
  const turns = systems.flatMap((system) => (system.baselineOf === undefined ? system.turns : []));
  return { ...detail, systems, turns };
}

export const scoresOf = ({ scores, turns }: Dialog): Turn['scores'] => scores ?? turns[0].scores;

export function nameOf({ system, agent, name }: Dialog): string {
  return [system.name, ...(system.agents.length > 1 ? [agent.name] : []), `dialog ${name}`].join(' · ');
}

export const citesBaseline = ({ metric }: ReportCheck): boolean => metric === undefined;

export function citedTurn({ systems }: Detail, check: ReportCheck, cited: CheckedTurn): Turn | undefined {
  const system = systems.find(({ name, baselineOf }) => (citesBaseline(check) ? baselineOf : name) === check.system);
  return system?.turns.find(
    ({ number, dialog }) => number === cited.turn && dialog.name === cited.dialog && dialog.agent.name === cited.agent,
  );
}

/** The baseline's turn that a turn of the run is paired with. */
export function counterpartOf({ systems }: Detail, { item, dialog }: Turn): Turn | undefined {
  return systems.find(({ baselineOf }) => baselineOf === dialog.system.name)?.turns.find((old) => old.item === item);
}
