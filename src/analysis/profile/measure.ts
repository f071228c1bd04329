import { sampleStandardDeviation, extent } from 'simple-statistics';
import { LEVELS, type Level, type Turn } from '../../hierarchy/levels.js';
import { groupBy, unitsOf } from '../../hierarchy/units.js';
import type { Reason } from '../../metrics/metric.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { meanOf } from '../../stats/correlation.js';
import { intraclass, varianceComponents } from '../../stats/variance.js';
import { withoutRoundingNoise } from '../../stats/rounding.js';

/** One level's part of the variance of turn values. */
export interface LevelVariance {
  /** The systems, agents, dialogs or turns that have a value. */
  units: number;
  /** `null` where the data has no such level: its variance is then part of the level above. */
  variance: number | null;
  /** Also `null` where all turns have the same value. */
  share: number | null;
}

/** How alike the pooled values of one agent's dialogs are. */
export interface Stability {
  agents: number;
  dialogs: number;
  icc: number | null;
  ci: [low: number, high: number] | null;
  reason?: 'single_agent' | 'single_dialog' | 'constant';
}

export interface SystemSpread {
  system: string;
  /** Pooled over the system's turns, as in `score`. */
  value: number | null;
  /** The agents that have a value, and how their pooled values spread; `null` for fewer than two. */
  agents: number;
  agent_sd: number | null;
  agent_min: number | null;
  agent_max: number | null;
  /** The dialogs with two or more turn values, and the mean over them of those values' range and deviation. */
  dialogs: number;
  turn_range: number | null;
  turn_sd: number | null;
}

export interface MeasureProfile {
  metric: string;
  /** The turns that have a value. */
  turns: number;
  /** The others, counted by reason. */
  undefined?: Record<Reason, number>;
  levels: Record<Level, LevelVariance>;
  stability: Stability;
  systems: SystemSpread[];
}

/** How one metric varies over the hierarchy; `undefined` if no single turn has a value. */
export function profileMeasure(scored: ScoredMetric, turns: readonly Turn[]): MeasureProfile | undefined {
  const values = new Map<Turn, number>();
  let reasons: Record<Reason, number> | undefined;
  for (const turn of turns) {
    const pooled = pool(scored, [turn], true);
    if (pooled.value !== null) values.set(turn, withoutRoundingNoise(pooled.value));
    for (const reason in pooled.undefined) (reasons ??= {})[reason] = (reasons[reason] ?? 0) + 1;
  }
  if (values.size === 0) return undefined;
  return {
    metric: scored.id,
    turns: values.size,
    ...(reasons && { undefined: reasons }),
    levels: splitVariance(values),
    stability: stabilityOf(scored, turns),
    systems: Array.from(unitsOf(turns, 'system'), (unit) => ({
      system: unit.key.system,
      value: pool(scored, unit.turns).value,
      ...agentSpread(pooledValues(scored, unit.turns, 'agent')),
      ...turnSpread(unit.turns, values),
    })),
  };
}

function splitVariance(values: ReadonlyMap<Turn, number>): Record<Level, LevelVariance> {
  const dialogs = Array.from(values.keys(), (turn) => turn.dialog);
  const agents = dialogs.map((dialog) => dialog.agent);
  const components = varianceComponents([...values.values()], [agents.map((agent) => agent.system), agents, dialogs]);
  const total = components.reduce((sum, { variance }) => sum + Math.max(0, variance ?? 0), 0);
  const entries = components.map(({ groups, variance: estimate }, depth): [Level, LevelVariance] => {
    const variance = estimate === null ? null : Math.max(0, estimate);
    const share = variance === null || total === 0 ? null : variance / total;
    return [LEVELS[LEVELS.length - 1 - depth], { units: groups, variance, share }];
  });
  return Object.fromEntries(entries) as Record<Level, LevelVariance>;
}

function stabilityOf(scored: ScoredMetric, turns: readonly Turn[]): Stability {
  const groups = Array.from(unitsOf(turns, 'agent'), (unit) => pooledValues(scored, unit.turns, 'dialog')).filter(
    (values) => values.length > 0,
  );
  const [agents, dialogs] = [groups.length, groups.reduce((sum, values) => sum + values.length, 0)];
  const reason = agents < 2 ? 'single_agent' : dialogs === agents ? 'single_dialog' : 'constant';
  return { agents, dialogs, ...(intraclass(groups) ?? { icc: null, ci: null, reason }) };
}

function agentSpread(values: number[]): Pick<SystemSpread, 'agents' | `agent_${'sd' | 'min' | 'max'}`> {
  if (values.length < 2) return { agents: values.length, agent_sd: null, agent_min: null, agent_max: null };
  const [least, most] = extent(values);
  return { agents: values.length, agent_sd: sampleStandardDeviation(values), agent_min: least, agent_max: most };
}

function turnSpread(
  turns: readonly Turn[],
  values: ReadonlyMap<Turn, number>,
): Pick<SystemSpread, 'dialogs' | 'turn_range' | 'turn_sd'> {
  const dialogs = Array.from(groupBy(turns, (turn) => turn.dialog).values(), (members) =>
    members.flatMap((turn) => values.get(turn) ?? []),
  ).filter((list) => list.length > 1);
  if (dialogs.length === 0) return { dialogs: 0, turn_range: null, turn_sd: null };
  return {
    dialogs: dialogs.length,
    turn_range: meanOf(dialogs.map((list) => extent(list)).map(([least, most]) => most - least)),
    turn_sd: meanOf(dialogs.map((list) => sampleStandardDeviation(list))),
  };
}

function pooledValues(scored: ScoredMetric, turns: readonly Turn[], level: Level): number[] {
  return [...unitsOf(turns, level)].flatMap((unit) => pool(scored, unit.turns).value ?? []).map(withoutRoundingNoise);
}
