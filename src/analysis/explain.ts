import { InputError } from '../errors.js';
import { type Level, LEVELS, type Turn } from '../hierarchy/levels.js';
import { keyOf, type Unit, type UnitKey, unitsOf } from '../hierarchy/units.js';
import { CUSTOM } from '../metrics/custom.js';
import { breakDown, type Breakdown } from '../metrics/human-centered/explanation.js';
import { findFormula } from '../metrics/human-centered/index.js';
import type { LexiconEnvironment } from '../metrics/human-centered/resources.js';
import type { WordOptions } from '../metrics/human-centered/word-metric.js';
import { isJudged } from '../metrics/judge/index.js';
import { type Metric, type Reason, type Resources, sharing } from '../metrics/metric.js';
import { findMetric, METRICS } from '../metrics/registry.js';
import { pool } from '../scoring/pool.js';
import type { Run, ScoredMetric } from '../scoring/run.js';
import { type MetricChoice, selectMetrics } from '../scoring/selection.js';
import { parseSignature } from '../scoring/signature.js';
import { Masker, textsOf } from '../text/masking.js';
import { cite, type CitedTurn } from './checks/cited-turn.js';
import { type Provenance, provenanceOf } from './provenance.js';

/** The units to explain: those of a level that meet all the conditions. */
export interface Target {
  level: Level;
  conditions: [Level, string][];
}

export interface Explanation extends Breakdown {
  metric: string;
  value: number | null;
  undefined?: Record<Reason, number>;
  caution?: string;
}

/** What a metric found in the turns of a unit. */
export interface Findings {
  metric: string;
  value: number | null;
  /** How many turns have evidence. */
  found: number;
  /** The worst of them. A turn without a value, such as one whose verdict failed, comes first. */
  turns: CitedTurn[];
}

export interface ExplainedUnit extends UnitKey {
  turns: number;
  /** For the metrics that come from lexicons. */
  explanations: Explanation[];
  /** For the metrics that show evidence, if there are any. */
  evidence?: Findings[];
}

export interface ExplainResult extends Provenance {
  schema: 1;
  level: Level;
  rows: ExplainedUnit[];
}

/** An explanation takes some kilobytes, and nobody reads this many. */
const MOST_UNITS = 10_000;

/** Reads `--where` and `--level`. The level is by default the lowest that a condition names, or else `system`. */
export function targetOf(where: readonly string[], asked: Level | undefined): Target {
  const conditions = where.map(parseCondition);
  const level = asked ?? LEVELS.find((each) => conditions.some(([named]) => named === each)) ?? 'system';
  const finer = conditions.find(([named]) => LEVELS.indexOf(named) < LEVELS.indexOf(level));
  if (finer)
    throw new InputError(`--where ${finer.join('=')} names only a part of a ${level}: use --level ${finer[0]}`);
  return { level, conditions };
}

/** The words and classes behind a run's lexicon-based metrics, with `top` terms in each category and direction, and the `top` worst turns of each metric that shows evidence. */
export async function explainRun(
  run: Run,
  { level, conditions }: Target,
  resources: Resources,
  top: number,
): Promise<ExplainResult> {
  const metrics = run.metrics.filter(({ metric }) => isExplainable(metric));
  const withEvidence = metrics.filter(({ metric }) => metric.showsEvidence);
  const environment = { resources, shared: sharing() };
  const explainers = await Promise.all(
    metrics.filter(({ id }) => findFormula(id)).map((scored) => explainerOf(scored, environment, top)),
  );
  const units = [...unitsOf(conditions.reduce(narrow, run.corpus.turns), level)];
  if (units.length > MOST_UNITS) {
    throw new InputError(
      `${units.length} ${level}s are too many to explain: choose up to ${MOST_UNITS} with --where or --sample`,
    );
  }
  const rows = units.map((unit) => ({
    ...unit.key,
    turns: unit.turns.length,
    explanations: explainers.map((explainer) => explainer(unit, level === 'turn')),
    ...(withEvidence.length > 0 && { evidence: withEvidence.map((scored) => findingsOf(scored, unit, top)) }),
  }));
  return { schema: 1, level, ...provenanceOf({ ...run, metrics }, run.notes), rows };
}

const isExplainable = ({ id, showsEvidence = false }: Metric): boolean =>
  showsEvidence || findFormula(id) !== undefined;

/** A choice of only what can be explained. By default, that is what saved runs have evidence for, or else the lexical preset. */
export function explainable(choice: MetricChoice, savedIds: readonly string[]): MetricChoice {
  const canExplain = (id: string): boolean =>
    isJudged({ id }) || (!id.startsWith(CUSTOM) && isExplainable(findMetric(id)));
  const own = { ...choice, fromFlags: choice.fromFlags?.filter(canExplain) };
  if (choice.metrics === undefined && choice.preset === undefined) {
    const saved = savedIds.filter(canExplain);
    return saved.every(findFormula)
      ? { ...own, preset: 'lexical' }
      : { ...own, metrics: [...saved, ...(own.fromFlags ?? [])] };
  }
  const selection = selectMetrics(own);
  const ids = selection.map(({ metric }) => metric.id).filter(canExplain);
  const other = selection.find(
    ({ metric, askedBy }) => (askedBy === 'name' || ids.length === 0) && !ids.includes(metric.id),
  );
  if (other) {
    const known = METRICS.filter(isExplainable)
      .map(({ id }) => id)
      .join(', ');
    throw new InputError(
      `${other.metric.id} does not come from a lexicon, and shows no evidence: explain takes ${known}, lexicon.NAME and match.NAME`,
    );
  }
  // As with a preset, a metric that the input cannot support is skipped with a note.
  return ids.length === selection.length ? own : { ...own, implied: ids };
}

function findingsOf(scored: ScoredMetric, { turns }: Unit, top: number): Findings {
  const worstFirst = scored.metric.direction(scored.options) === 'higher' ? 1 : -1;
  // A turn is not pooled as a single one, since it may carry the value of its whole dialog.
  const found = turns
    .filter(({ index }) => scored.evidence.has(index))
    .map((turn) => ({ turn, value: pool(scored, [turn]).value }));
  const rankOf = (value: number | null): number => (value === null ? -Number.MAX_VALUE : worstFirst * value);
  const worst = found.sort((a, b) => rankOf(a.value) - rankOf(b.value)).slice(0, top);
  const masker = new Masker().learn(textsOf(worst.flatMap(({ turn }) => turn.dialog.turns)));
  return {
    metric: scored.id,
    value: pool(scored, turns).value,
    found: found.length,
    turns: worst.map(({ turn, value }) => masker.maskAll({ ...cite({ turn, scored }), value })),
  };
}

function parseCondition(text: string): [Level, string] {
  const level = LEVELS.find((each) => text.startsWith(`${each}=`));
  if (!level) throw new InputError(`--where ${text} must start with system=, agent=, dialog= or turn=`);
  return [level, text.slice(level.length + 1)];
}

function narrow(turns: readonly Turn[], [level, name]: [Level, string]): readonly Turn[] {
  const nameOf = (turn: Turn): string => String(keyOf(turn, level)[level]);
  const kept = turns.filter((turn) => nameOf(turn) === name);
  if (kept.length > 0) return kept;
  const names = [...new Set(turns.map(nameOf))];
  const some = names.slice(0, 5).join(', ') + (names.length > 5 ? ', ...' : '');
  throw new InputError(`--where ${level}=${name} matches no ${level} (there are: ${some})`);
}

async function explainerOf(
  scored: ScoredMetric,
  environment: LexiconEnvironment,
  top: number,
): Promise<(unit: Unit, single: boolean) => Explanation> {
  const formula = findFormula(scored.id)!;
  const { lexicon, signature } = await formula.resource(scored.options as WordOptions, environment);
  const signed = parseSignature(scored.signature);
  if (Object.entries(signature).some(([name, value]) => signed.get(name) !== String(value))) {
    throw new InputError(
      `the saved ${scored.id} was scored with another lexicon: name the same file as then, or explain the input itself`,
    );
  }
  return ({ turns }, single) => {
    const pooled = pool(scored, turns, single);
    return {
      metric: scored.id,
      value: pooled.value,
      undefined: pooled.undefined,
      caution: pooled.details && formula.caution?.(pooled.details),
      ...breakDown(formula, lexicon, scored.options, { turns, single }, top),
    };
  };
}
