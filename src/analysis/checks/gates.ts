import { quantile } from 'simple-statistics';
import { InputError } from '../../errors.js';
import { isBlank, type Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';
import { hasStatistics, pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { withoutRoundingNoise } from '../../stats/rounding.js';
import { groupsOf } from '../groups.js';
import { cite, CITED, type CitedTurn } from './cited-turn.js';
import { shortfall } from './coverage.js';
import { COMPARISONS, type Gate } from './gate-syntax.js';

export interface GateResult {
  gate: string;
  system: string;
  group?: string;
  value: number | null;
  passed: boolean;
  /** The share of turns that the value rests on. */
  coverage: number;
  /** Why it failed. */
  reason?: string;
  /** For a failed gate on turns, those furthest beyond the threshold. */
  worst?: CitedTurn[];
}

interface Measured {
  value: number | null;
  defined: number;
  reasons: string[];
  turns?: { turn: Turn; value: number }[];
}

/** One result for each system that a gate is for, in each group in which that system has turns. */
export function checkGates(gates: readonly Gate[], run: Run, minCoverage: number, by?: string): GateResult[] {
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
      ...judge(gate, scored, turns, minCoverage),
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
  minCoverage: number,
): Omit<GateResult, 'gate' | 'system' | 'group'> {
  const measured = gate.quantile === undefined ? pooled(scored, turns) : overTurns(scored, turns, gate.quantile);
  const { value, defined } = measured;
  const coverage = defined / turns.length;
  const why = measured.reasons.join(', ');
  if (value === null) return { value, passed: false, coverage, reason: `${gate.metric} is undefined (${why})` };

  const holds = (number: number): boolean =>
    COMPARISONS[gate.comparison](withoutRoundingNoise(number), withoutRoundingNoise(gate.threshold));
  const thin = shortfall(defined, turns.length, minCoverage, `defined (others: ${why})`);
  if (holds(value)) return { value, passed: thin === undefined, coverage, reason: thin };

  const missed = `${shown(value, gate.threshold)} is not ${gate.comparison} ${gate.threshold}`;
  const worstFirst = gate.comparison.startsWith('>') ? 1 : -1;
  const worst = measured.turns
    ?.filter((each) => !holds(each.value))
    .sort((a, b) => worstFirst * (a.value - b.value))
    .slice(0, CITED)
    .map((each) => cite(scored, each.turn, each.value));
  return { value, passed: false, coverage, reason: thin ? `${missed}; ${thin}` : missed, worst };
}

function pooled(scored: ScoredMetric, turns: readonly Turn[]): Measured {
  const { value, defined, undefined: reasons = {} } = pool(scored, turns);
  // A pooled metric takes in a blank response without a trace, so its value does not rest on that turn.
  const unseen = turns.filter(
    (turn) => isBlank(turn) && hasStatistics(scored, turn) && pool(scored, [turn], true).value === null,
  ).length;
  return {
    value,
    defined: Math.max(0, defined - unseen),
    reasons: [...Object.keys(reasons), ...(unseen ? ['blank'] : [])],
  };
}

function overTurns(scored: ScoredMetric, all: readonly Turn[], share: number): Measured {
  const reasons = new Set<string>();
  const turns = all.flatMap((turn) => {
    const { value, undefined: why = {} } = pool(scored, [turn], true);
    for (const reason of Object.keys(why)) reasons.add(reason);
    return value === null ? [] : [{ turn, value }];
  });
  const values = turns.map(({ value }) => value);
  return {
    value: values.length ? quantile(values, share) : null,
    defined: values.length,
    reasons: [...reasons],
    turns,
  };
}

/** Few digits, unless they would hide which side of the threshold a value is on. */
function shown(value: number, threshold: number): number {
  return +value.toPrecision(Math.abs(value - threshold) > 1e-3 * Math.abs(value) ? 4 : 12);
}
