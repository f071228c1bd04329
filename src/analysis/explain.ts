import { InputError } from '../errors.js';
import { LEVELS, type Level, type Turn } from '../hierarchy/levels.js';
import { keyOf, unitsOf, type Unit, type UnitKey } from '../hierarchy/units.js';
import { breakDown, type Breakdown } from '../metrics/human-centered/explanation.js';
import { findFormula, HUMAN_CENTERED_METRICS } from '../metrics/human-centered/index.js';
import type { LexiconEnvironment } from '../metrics/human-centered/resources.js';
import type { WordOptions } from '../metrics/human-centered/word-metric.js';
import type { Reason } from '../metrics/metric.js';
import { UNOBSERVED } from '../observer.js';
import type { Input } from '../readers/read.js';
import { loadRun } from '../scoring/load.js';
import type { RunOptions } from '../scoring/options.js';
import { pool } from '../scoring/pool.js';
import type { ScoredMetric } from '../scoring/run.js';
import { selectMetrics } from '../scoring/selection.js';
import { parseSignature } from '../scoring/signature.js';
import { provenanceOf, type Provenance } from './provenance.js';

export interface ExplainOptions extends RunOptions {
  /** `LEVEL=NAME`, such as `dialog=d7`. A unit has to meet all. */
  where?: readonly string[];
  /** By default the lowest level that `where` names, or else `system`. */
  level?: Level;
  /** How many terms to list for a category, in each direction. */
  top?: number;
}

export interface Explanation extends Breakdown {
  metric: string;
  value: number | null;
  undefined?: Record<Reason, number>;
  caution?: string;
}

export interface ExplainedUnit extends UnitKey {
  turns: number;
  explanations: Explanation[];
}

export interface ExplainResult extends Provenance {
  schema: 1;
  level: Level;
  rows: ExplainedUnit[];
}

const DEFAULT_TOP = 5;
/** An explanation takes some kilobytes, and nobody reads this many. */
const MOST_UNITS = 10_000;

/** The words and classes behind the lexicon-based metrics of some turns, dialogs, agents or systems. */
export async function explain(
  input: Input,
  options: ExplainOptions = {},
  observer = UNOBSERVED,
): Promise<ExplainResult> {
  const conditions = (options.where ?? []).map(parseCondition);
  const level = options.level ?? LEVELS.find((each) => conditions.some(([named]) => named === each)) ?? 'system';
  const finer = conditions.find(([named]) => LEVELS.indexOf(named) < LEVELS.indexOf(level));
  if (finer)
    throw new InputError(`--where ${finer.join('=')} names only a part of a ${level}: use --level ${finer[0]}`);

  const run = await loadRun(input, explainable(options), observer);
  const metrics = run.metrics.filter(({ id }) => findFormula(id));
  const environment = environmentOf(options);
  const explainers = await Promise.all(
    metrics.map((scored) => explainerOf(scored, environment, options.top ?? DEFAULT_TOP)),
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
  }));
  return { schema: 1, level, ...provenanceOf({ ...run, metrics }), rows };
}

/** Options that score only what lexicons give, so that no model is loaded. */
function explainable(options: ExplainOptions): RunOptions {
  if (options.metrics === undefined && options.preset === undefined) return { ...options, preset: 'lexical' };
  const selection = selectMetrics(options);
  const ids = selection.map(({ metric }) => metric.id).filter(findFormula);
  const other = selection.find(({ metric, byName }) => (byName || ids.length === 0) && !ids.includes(metric.id));
  if (other) {
    const known = HUMAN_CENTERED_METRICS.map(({ id }) => id).join(', ');
    throw new InputError(`${other.metric.id} does not come from a lexicon: explain takes ${known} and lexicon.NAME`);
  }
  return ids.length === selection.length ? options : { ...options, metrics: ids };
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

function environmentOf(resources: RunOptions): LexiconEnvironment {
  const things = new Map<string, unknown>();
  return {
    resources,
    shared<Thing>(key: string, make: () => Thing): Thing {
      if (!things.has(key)) things.set(key, make());
      return things.get(key) as Thing;
    },
  };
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
