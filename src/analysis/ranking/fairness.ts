/** The ways in which a submission to a shared task could gain without better responses. */
import { knowledgeOf } from '../../hierarchy/call.js';
import { isBlank, promptOf, type Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import type { Requirement } from '../../metrics/metric.js';
import type { Observer } from '../../observer.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import type { Group } from '../groups.js';
import { idsOf, signOf } from './metrics.js';

/** By system, the metrics in which it is neither tested nor ranked. */
export type Withheld = ReadonlyMap<string, readonly ScoredMetric[]>;

interface TaskRules {
  isMissing: (turn: Turn) => boolean;
  /** The field that the groups come from. */
  by?: string;
}

/** What a response is measured against, and a submission may state for itself where the references do not. */
const YARDSTICKS: { requirement: Requirement; field: string; of: (turn: Turn) => unknown }[] = [
  { requirement: 'prompt', field: 'context', of: promptOf },
  { requirement: 'knowledge', field: 'knowledge', of: ({ call }) => knowledgeOf(call) },
  { requirement: 'expect', field: 'expect', of: ({ call }) => call.expect },
];

const systemOf = ({ dialog }: Turn): string => dialog.agent.system.name;

/** For each group, the ranks that are withheld. A gain that an honest submission could have too only gets a note. */
export function withheldIn(
  groups: readonly Group[],
  metrics: readonly ScoredMetric[],
  { isMissing, by }: TaskRules,
  observer: Observer,
): Withheld[] {
  const unplaced = unplacedIn(groups, isMissing);
  const remedy = `add ${by} to the references`;
  return groups.map(({ group, turns: all }) => {
    const systems = [...unitsOf(all, 'system')];
    if (!shareTheirIds(all.filter((turn) => !unplaced.has(systemOf(turn))))) {
      observer.note(`no ranks are given in the group ${group}, as the submissions put different rows in it: ${remedy}`);
      return new Map(systems.map(({ key }) => [key.system, metrics]));
    }
    noteOwnYardsticks(
      metrics,
      all.filter((turn) => !isMissing(turn)),
      observer,
    );
    const whereGapsPay = metricsToGame(metrics, all, isMissing);
    const whereBlanksPay = metricsToGame(metrics, all, (turn) => !isMissing(turn) && isBlank(turn));
    return new Map(
      systems.map(({ key: { system }, turns }) => {
        if (unplaced.has(system)) {
          observer.note(`${system} is incomplete, and gets no rank, since its missing rows have no group: ${remedy}`);
          return [system, metrics];
        }
        const unranked = whereGapsPay(turns);
        if (unranked.length > 0)
          observer.note(
            `${system} is incomplete, and gets no rank in ${idsOf(unranked)}, where leaving out rows could pay`,
          );
        const doubtful = whereBlanksPay(turns).filter((scored) => !unranked.includes(scored));
        if (doubtful.length > 0)
          observer.note(`${system} submitted blank responses, which could raise its rank in ${idsOf(doubtful)}`);
        return [system, unranked];
      }),
    );
  });
}

/**
 * The systems that lack a row which another system has in another group. That happens where the groups come from the
 * submissions' own metadata, and lets the blanks out of the group in which they would count.
 */
function unplacedIn(groups: readonly Group[], isMissing: TaskRules['isMissing']): Set<string> {
  const idsOfGroups = groups.flatMap(({ turns }) => [...new Set(turns.map(({ id }) => id))]);
  const groupsOfId = groupBy(idsOfGroups, (id) => id);
  const strays = groups.flatMap(({ turns }) =>
    turns.filter((turn) => isMissing(turn) && groupsOfId.get(turn.id)!.length > 1),
  );
  return new Set(strays.map(systemOf));
}

/** True if every system has a turn for every id. None has two for one id. */
function shareTheirIds(turns: readonly Turn[]): boolean {
  return new Set(turns.map(systemOf)).size * new Set(turns.map(({ id }) => id)).size === turns.length;
}

function noteOwnYardsticks(metrics: readonly ScoredMetric[], submitted: readonly Turn[], observer: Observer): void {
  for (const { requirement, field, of } of YARDSTICKS) {
    const affected = metrics.filter(({ metric, options }) => metric.requires?.(options).includes(requirement));
    const differ = (turns: readonly Turn[]): boolean => new Set(turns.map((turn) => JSON.stringify(of(turn)))).size > 1;
    if (affected.length > 0 && [...groupBy(submitted, ({ id }) => id).values()].some(differ))
      observer.note(
        `the submissions differ in "${field}", so a team can raise its own ${idsOf(affected)}: give "${field}" in the references`,
      );
  }
}

/** Gives, for one system's turns among `all`, the metrics in which it could gain by those that it left blank. */
function metricsToGame(
  metrics: readonly ScoredMetric[],
  all: readonly Turn[],
  isLeftBlank: (turn: Turn) => boolean,
): (turns: readonly Turn[]) => ScoredMetric[] {
  const blanks = all.filter(isLeftBlank);
  const gameable = metrics.filter((scored) => signOf(scored) !== 0 && !blankIsWorst(scored, blanks, all));
  return (turns) => {
    const answered = turns.filter((turn) => !isLeftBlank(turn));
    if (answered.length === turns.length) return [];
    return metrics.filter((scored) => gameable.includes(scored) || blanksCostTooLittle(scored, turns, answered));
  };
}

/** True if blanks lower the score by less than they would lower a mean, as in corpus BLEU where replies are too long. */
function blanksCostTooLittle(scored: ScoredMetric, turns: readonly Turn[], submitted: readonly Turn[]): boolean {
  const given = new Set(submitted);
  const [whole, own, blanks] = [turns, submitted, turns.filter((turn) => !given.has(turn))].map((part) =>
    pool(scored, part),
  );
  if (whole.value === null || own.value === null || blanks.value === null) return false;
  const mean = (own.value * own.defined + blanks.value * blanks.defined) / whole.defined;
  return signOf(scored) * (whole.value - mean) > 1e-9 * Math.abs(mean);
}

/** True if the blanks lie at the bad end of the metric's range, or else of all the responses that anyone gave. */
function blankIsWorst(scored: ScoredMetric, blanks: readonly Turn[], all: readonly Turn[]): boolean {
  const sign = signOf(scored);
  const merit = (turn: Turn): number => sign * (pool(scored, [turn], true).value ?? sign * Infinity);
  const best = blanks.reduce((highest, turn) => Math.max(highest, merit(turn)), -Infinity);
  const floor = Math.min(...scored.metric.range(scored.options).map((bound) => sign * bound));
  if (best <= floor) return true;
  return all.every((turn) => merit(turn) >= best) && all.some((turn) => merit(turn) > best && merit(turn) < Infinity);
}
