import { type Corpus, isBlank, promptOf, type Source, type Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';

export interface Problem {
  file: string | null;
  line: number | null;
  problem: string;
}

/** What was found of one system. `references`, `contexts` and `blank` count turns. */
export interface SystemCounts {
  system: string;
  agents: number;
  dialogs: number;
  turns: number;
  references: number;
  contexts: number;
  blank: number;
}

/** A file's first turn as it was read. `error` says why it failed, if it did. */
export interface FirstTurn {
  system: string;
  prompt: string | null;
  response: string;
  error: string | null;
}

export interface FileSummary extends Pick<Source, 'format' | 'rows' | 'skipped'> {
  file: string;
  ratings: string[];
  dialog_ratings: string[];
  meta: string[];
  first_turn: FirstTurn;
}

export interface Validation {
  schema: 1;
  valid: boolean;
  counts: { systems: number; agents: number; dialogs: number; turns: number };
  rows: SystemCounts[];
  files: FileSummary[];
  skipped: number;
  problems: Problem[];
  notes: string[];
}

/** What some corpora hold, beside the problems and notes of reading them. */
export function validationOf(corpora: readonly Corpus[], problems: Problem[], notes: string[]): Validation {
  const rows = corpora.flatMap(countSystems);
  const summaries = corpora.flatMap(({ turns }) =>
    Array.from(
      groupBy(turns, (turn) => turn.source),
      summarise,
    ),
  );
  const total = (level: 'agents' | 'dialogs' | 'turns'): number => rows.reduce((sum, row) => sum + row[level], 0);
  return {
    schema: 1,
    valid: problems.length === 0,
    counts: { systems: rows.length, agents: total('agents'), dialogs: total('dialogs'), turns: total('turns') },
    rows,
    files: summaries,
    skipped: summaries.reduce((sum, { skipped }) => sum + skipped, 0),
    problems,
    notes,
  };
}

function countSystems({ systems }: Corpus): SystemCounts[] {
  return systems.map(({ name, agents }) => {
    const dialogs = agents.flatMap((agent) => agent.dialogs);
    const turns = dialogs.flatMap((dialog) => dialog.turns);
    const count = (has: (turn: Turn) => boolean): number => turns.reduce((sum, turn) => sum + Number(has(turn)), 0);
    return {
      system: name,
      agents: agents.length,
      dialogs: dialogs.length,
      turns: turns.length,
      references: count(({ references }) => references.length > 0),
      contexts: count(({ context }) => context !== undefined),
      blank: count(isBlank),
    };
  });
}

function summarise([{ path, format, rows, skipped }, turns]: [Source, Turn[]]): FileSummary {
  const names = (fieldsOf: (turn: Turn) => object): string[] => {
    const found = new Set<string>();
    for (const turn of turns) for (const name of Object.keys(fieldsOf(turn))) found.add(name);
    return [...found];
  };
  const [first] = turns;
  return {
    file: path,
    format,
    rows,
    skipped,
    ratings: names((turn) => turn.ratings),
    dialog_ratings: names((turn) => turn.dialog.ratings),
    meta: names((turn) => turn.meta),
    first_turn: {
      system: first.dialog.agent.system.name,
      prompt: promptOf(first) ?? null,
      response: first.response,
      error: first.call.error ?? null,
    },
  };
}
