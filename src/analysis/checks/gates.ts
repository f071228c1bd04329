import { quantile } from 'simple-statistics';
import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import { pool, turnValue } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { withoutRoundingNoise } from '../../stats/rounding.js';
import { groupsOf } from '../groups.js';
import { coverageOf, type GateRules } from './accounting.js';
import { cite, CITED, type CitedTurn } from './cited-turn.js';
import { COMPARISONS, type Gate } from './gate-syntax.js';

export interface GateResult {
  gate: string;
  system: string;
  group?: string;
  value: number | null;
  passed: boolean;
  /** Of the turns to which the metric applies, the share that is not lost. */
  coverage: number;
  /** Why it failed. */
  reason?: string;
  /** For a failed gate on turns, those furthest beyond the threshold. */
  worst?: CitedTurn[];
}

/** One result for each system that a gate is for, in each group in which that system has turns. */
export function checkGates(gates: readonly Gate[], run: Run, rules: GateRules, by?: string): GateResult[] {
  if (gates.length === 0) return [];
  const units = groupsOf(run.corpus.turns, by).flatMap(({ group, turns }) =>
    Array.from(unitsOf(turns, 'system'), ({ key, turns }) => ({ system: key.system, group, turns })),
  );
  return gates.flatMap((gate) => {
    const scored = metricFor(gate, run);
    const chosen = units.filter(({ system }) => gate.system === undefined || system === gate.system);
    if (chosen.length === 0) {
      const systems = run.corpus.systems.map(({ name }) => name).join(', ') || 'none';
      throw new InputError(`the gate '${gate.text}' is for no system of the input, which has: ${systems}`);
    }
    return chosen.map(({ turns, ...unit }) => ({
      gate: gate.text,
      ...unit,
      ...judge(gate, scored, turns, coverageOf(scored, turns, run, rules)),
    }));
  });
}

function metricFor({ text, metric, threshold }: Gate, run: Run): ScoredMetric {
  const scored = run.metrics.find(({ id }) => id === metric);
  if (!scored) throw new InputError(`the gate '${text}' needs ${metric}, which this run does not have`);
  const [least, most] = scored.metric.range(scored.options);
  if (threshold < least || threshold > most) {
    throw new InputError(
      `the gate '${text}' has a threshold outside the range of ${metric}, ${least} to ${most}; gates take unscaled values (0.025, not 2.5)`,
    );
  }
  return scored;
}

function judge(
  gate: Gate,
  scored: ScoredMetric,
  turns: readonly Turn[],
  { coverage, reason: thin }: ReturnType<typeof coverageOf>,
): Omit<GateResult, 'gate' | 'system' | 'group'> {
  const own =
    gate.quantile === undefined
      ? undefined
      : turns.flatMap((turn) => {
          const value = turnValue(scored, turn);
          return value === null ? [] : [{ turn, value }];
        });
  const values = own?.map(({ value }) => value);
  const value = values ? (values.length > 0 ? quantile(values, gate.quantile!) : null) : pool(scored, turns).value;
  if (value === null) {
    const why = Object.keys(pool(scored, own ? turns.slice(0, 1) : turns, !!own).undefined ?? {}).join(', ');
    return { value, passed: false, coverage: 0, reason: `${gate.metric} is undefined (${why})` };
  }

  const holds = (number: number): boolean =>
    COMPARISONS[gate.comparison](withoutRoundingNoise(number), withoutRoundingNoise(gate.threshold));
  if (holds(value)) return { value, passed: thin === undefined, coverage, reason: thin };

  const missed = `${shown(value, gate.threshold)} is not ${gate.comparison} ${gate.threshold}`;
  const worstFirst = gate.comparison.startsWith('>') ? 1 : -1;
  const worst = own
    ?.filter((each) => !holds(each.value))
    .sort((a, b) => worstFirst * (a.value - b.value))
    .slice(0, CITED)
    .map(({ turn }) => cite({ turn, scored }));
  return { value, passed: false, coverage, reason: thin ? `${missed}; ${thin}` : missed, worst };
}

/** Few digits, unless they would hide which side of the threshold a value is on. */
function shown(value: number, threshold: number): number {
  return +value.toPrecision(Math.abs(value - threshold) > 1e-3 * Math.abs(value) ? 4 : 12);
}
