import { type Corpus, type Level, LEVELS, type Turn } from './levels.js';

/** Names a unit in outputs. Lower levels have more fields. */
export interface UnitKey {
  system: string;
  agent?: string;
  dialog?: string;
  turn?: number;
}

/** The turns of one system, agent or dialog, or a single turn. */
export interface Unit {
  key: UnitKey;
  turns: readonly Turn[];
}

export function keyOf({ dialog, number }: Turn, level: Level): UnitKey {
  const key: UnitKey = { system: dialog.agent.system.name };
  if (level !== 'system') key.agent = dialog.agent.name;
  if (level === 'dialog' || level === 'turn') key.dialog = dialog.name;
  if (level === 'turn') key.turn = number;
  return key;
}

/** Gathers turns into the units of a level, in the order in which each first appears. */
export function* unitsOf(turns: readonly Turn[], level: Level): Generator<Unit> {
  if (level === 'turn') {
    for (const turn of turns) yield { key: keyOf(turn, level), turns: [turn] };
    return;
  }
  const owner = {
    dialog: (turn: Turn): object => turn.dialog,
    agent: (turn: Turn): object => turn.dialog.agent,
    system: (turn: Turn): object => turn.dialog.agent.system,
  }[level];
  for (const members of groupBy(turns, owner).values()) yield { key: keyOf(members[0], level), turns: members };
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyFor: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyFor(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function countUnits({ systems, turns }: Corpus): Record<`${Level}s`, number> {
  const agents = systems.flatMap((system) => system.agents);
  const dialogs = agents.reduce((sum, agent) => sum + agent.dialogs.length, 0);
  return { systems: systems.length, agents: agents.length, dialogs, turns: turns.length };
}

/** The fields of a level's keys, from the system down, as columns of a table. */
export function keyColumnsOf(level: Level): { name: Level; type: 'text' | 'integer' }[] {
  return LEVELS.slice(LEVELS.indexOf(level))
    .reverse()
    .map((name) => ({ name, type: name === 'turn' ? 'integer' : 'text' }));
}
