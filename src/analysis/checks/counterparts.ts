/** What a run and its baseline have to compare: which systems, and which turns. */
import { type Dialog, field, promptOf, type Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { failed } from '../../metrics/chatbot/failed.js';
import { turnValue } from '../../scoring/pool.js';
import type { Run } from '../../scoring/run.js';
import { type PairBy, Pairer, type Pairing } from '../significance/pairing.js';
import { clusterOf, repeatsIn } from './repeats.js';

/** One system in both runs. Either may lack it, and then has no turns. */
export interface Counterparts {
  system: string;
  now: readonly Turn[];
  before: readonly Turn[];
  pairing: Pairing;
  /** By the new run's turn. */
  counterpartOf: ReadonlyMap<Turn, Turn>;
  /** For a turn of the new run, the baseline's repeats of it that have not failed. */
  earlierRepeats: (turn: Turn) => Turn[];
  /** The turns of both runs that have failed, and the new run's others. */
  failures: ReadonlySet<Turn>;
  working: readonly Turn[];
  /** If the new run is a sample: how many turns fewer its whole input has than the baseline's. */
  lackedBySample?: { turns: number; of: number };
}

/** The systems of both runs. `only` names those to take from the baseline. */
export function counterpartsOf(
  run: Run,
  baseline: Run,
  only: readonly string[] | undefined,
  pairBy: PairBy,
): Counterparts[] {
  const [current, earlier] = [run, baseline].map(({ corpus }) =>
    groupBy(corpus.turns, (turn) => turn.dialog.agent.system.name),
  );
  const failures = new Set([run, baseline].flatMap(failedTurns));
  const renamed = current.size === 1 && earlier.size === 1 ? baseline.corpus.systems[0].name : undefined;
  const expected = renamed === undefined ? [...earlier.keys()].filter((name) => only?.includes(name) ?? true) : [];
  // In a scripted chat the partner says the same in every run, while the agent's earlier replies vary.
  const [pairer, byScript] = [new Pairer(pairBy), new Pairer(pairBy, ['partner'])];
  return Array.from(new Set([...current.keys(), ...expected]), (system) => {
    const [now, before] = [current.get(system) ?? [], earlier.get(renamed ?? system) ?? []];
    const exact = pairer.pair(now, before);
    const scripted = exact.a.length < Math.min(now.length, before.length) ? byScript.pair(now, before) : exact;
    const best = withLookalikes(scripted.a.length > exact.a.length ? scripted : exact, now, before);
    const pairing = clustered(renumbered(best, now, before) ?? best);
    const counterpartOf = new Map(pairing.a.map((turn, pair) => [turn, pairing.b[pair]]));
    const repeatsOf = repeatsIn(before, counterpartOf);
    const wholeBefore = field(baseline.sampledFrom ?? {}, renamed ?? system) ?? before.length;
    const wholeNow = field(run.sampledFrom ?? {}, system) ?? wholeBefore;
    return {
      system,
      now,
      before,
      pairing,
      counterpartOf,
      earlierRepeats: (turn) => repeatsOf(turn).filter((old) => !failures.has(old)),
      failures,
      working: now.filter((turn) => !failures.has(turn)),
      lackedBySample: run.sample && { turns: Math.max(0, wholeBefore - wholeNow), of: wholeBefore },
    };
  });
}

export function failedTurns({ corpus, metrics }: Run): Turn[] {
  const scored = metrics.find(({ id }) => id === failed.id);
  return scored ? corpus.turns.filter((turn) => turnValue(scored, turn) === 1) : [];
}

/** Ids that only count the rows move when a row is added. The partner's words then pair, if they find every old turn. */
function renumbered(pairing: Pairing, now: readonly Turn[], before: readonly Turn[]): Pairing | undefined {
  if (pairing.a.every((turn, pair) => promptOf(turn) === promptOf(pairing.b[pair]))) return undefined;
  const byWords = withLookalikes({ ...pairing, by: null, a: [], b: [] }, now, before);
  return byWords.b.length === before.length ? byWords : undefined;
}

/**
 * Also pairs, one for one, the turns that no key tells apart, such as the "Hi" that opens every session. Turns of dialogs
 * in which the partner says the same come first, and among equals those with the same reply.
 */
function withLookalikes(pairing: Pairing, now: readonly Turn[], before: readonly Turn[]): Pairing {
  if (pairing.a.length === Math.min(now.length, before.length)) return pairing;
  const [a, b] = [[...pairing.a], [...pairing.b]];
  const taken = new Set([...a, ...b]);
  // Where names hold from run to run, a turn with a new name is a new turn.
  const isNamed = ({ id, dialog }: Turn): boolean =>
    pairing.by === 'id' ? id !== undefined : pairing.by === 'dialog' && dialog.named;
  const numbers = new Map<string, number>();
  const scripts = new Map<Dialog, number>();
  const placeInScript = ({ dialog, number }: Turn): unknown => {
    if (!scripts.has(dialog)) scripts.set(dialog, numberIn(numbers, JSON.stringify(dialog.turns.map(promptOf))));
    return [scripts.get(dialog), number];
  };
  for (const placeOf of [placeInScript, promptOf]) {
    for (const withReply of [true, false]) {
      const keyOf = (turn: Turn): string =>
        JSON.stringify([placeOf(turn), turn.references, withReply && turn.response]);
      const waiting = groupBy(before.filter((turn) => !taken.has(turn)).reverse(), keyOf);
      for (const turn of now.filter((each) => !taken.has(each))) {
        const alike = waiting.get(keyOf(turn));
        const old = alike?.at(-1);
        if (!old || (isNamed(turn) && isNamed(old))) continue;
        taken.add(turn).add(alike!.pop()!);
        a.push(turn);
        b.push(old);
      }
    }
  }
  return a.length === pairing.a.length ? pairing : { ...pairing, by: pairing.by ?? 'content', a, b };
}

/** Numbers the pairs by their dialogs, of which all repeats are one. Where only one run says what belongs together, it is believed. */
function clustered(pairing: Pairing): Pairing {
  const [ofA, ofB] = [pairing.a, pairing.b].map((turns) => {
    const clusters = new Map<Dialog | string, number>();
    const dialogOf = Int32Array.from(turns, ({ dialog }) => numberIn(clusters, clusterOf(dialog)));
    return { dialogOf, dialogs: clusters.size };
  });
  return { ...pairing, ...(ofB.dialogs < ofA.dialogs ? ofB : ofA) };
}

function numberIn<Key>(numbers: Map<Key, number>, key: Key): number {
  return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
}
