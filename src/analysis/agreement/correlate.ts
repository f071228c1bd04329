import { InputError } from '../../errors.js';
import { type Level, type Turn } from '../../hierarchy/levels.js';
import { type Observer, stopIfAborted } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { groupsOf } from '../groups.js';
import { type Provenance } from '../provenance.js';
import { type CeilingRow, correlateDimension, type CorrelationRow, type MetricPairRow } from './correlations.js';
import { dimensionNames, dimensionsOf } from './dimensions.js';
import { datasetMeansOf, type DatasetRow, type MeanRow, meansOf } from './means.js';
import { type Scorer } from './scorers.js';

export interface AgreementSettings {
  /** By default, the level at which each rating was given. */
  level?: Level;
  pool?: boolean;
  by?: string;
  /** A metric to hold constant. */
  partial?: string;
  /** Tests every pair of metrics, and not only each against `length`. */
  pairs?: boolean;
}

export interface CorrelateResult extends Provenance {
  schema: 1;
  /** The metric that the rows' `partial` holds constant. */
  partial?: string;
  rows: CorrelationRow[];
  datasets: DatasetRow[];
  means: MeanRow[];
  pairs: MetricPairRow[];
  ceilings: CeilingRow[];
  /** Under `paper`: what decides how the table is shown. */
  paper?: { lower_is_better: string[] };
}

type Agreement = Pick<CorrelateResult, 'rows' | 'datasets' | 'means' | 'pairs' | 'ceilings'>;

/** How well each scorer agrees with the human ratings of some turns. */
export async function agreementOf(
  all: readonly Turn[],
  scorers: readonly Scorer[],
  options: AgreementSettings,
  observer: Observer,
): Promise<Agreement> {
  const task = observer.start('Correlating', all.length, 'turns');
  const agreement: Agreement = { rows: [], datasets: [], means: [], pairs: [], ceilings: [] };
  for (const { group, turns } of groupsOf(all, options.by)) {
    const rows: CorrelationRow[] = [];
    for (const dimension of dimensionsOf(turns, { level: options.level, pool: options.pool, group })) {
      const result = correlateDimension(dimension, scorers, options);
      rows.push(...result.rows);
      agreement.pairs.push(...result.pairs);
      agreement.ceilings.push(result.ceiling);
      await stopIfAborted(observer);
    }
    agreement.rows.push(...rows);
    agreement.datasets.push(...datasetMeansOf(rows));
    if (rows.length > 0) agreement.means.push(...meansOf(rows, scorers));
    task.advance(turns.length);
  }
  for (const note of cautions(agreement, options)) observer.note(note);
  return agreement;
}

/** Refuses input with nothing to correlate at a level, and notes what is left out. */
export function checkRatings(turns: readonly Turn[], level: Level | undefined, observer: Observer): void {
  const [ofTurns, ofDialogs] = [dimensionNames(turns, 'turn'), dimensionNames(turns, 'dialog')];
  if (ofTurns.length + ofDialogs.length === 0) {
    const remedy = 'add "ratings" to the rows, name columns with --rating-columns, or give --ratings FILE';
    throw new InputError(`the input has no human ratings to correlate with (${remedy})`);
  }
  if (level === 'turn' && ofDialogs.length > 0) {
    const problem = `${quoted(ofDialogs)} rate whole dialogs, which says nothing about single turns`;
    if (ofTurns.length === 0) throw new InputError(`${problem} (leave out --level turn)`);
    observer.note(`Left out: ${problem}.`);
  }
  const rated = new Set(
    turns.filter((turn) => hasNumber(turn.ratings) || hasNumber(turn.dialog.ratings)).map((turn) => turn.source),
  );
  const unrated = [...new Set(turns.map((turn) => turn.source))].filter((source) => !rated.has(source));
  if (unrated.length > 0) observer.note(`Left out, having no ratings: ${quoted(unrated.map(({ path }) => path))}.`);
}

function hasNumber(ratings: Turn['ratings']): boolean {
  return Object.values(ratings).some((values) => values.length > 0);
}

function* cautions({ rows, means, ceilings }: Agreement, { pool }: AgreementSettings): Generator<string> {
  const metricsOf = (some: readonly { metric: string }[]): string =>
    [...new Set(some.map(({ metric }) => metric))].join(', ');
  const small = ceilings.filter(({ n }) => n < 3);
  if (small.length > 0) {
    const remedy = !pool && new Set(ceilings.map(({ dataset }) => dataset)).size > 1 ? ' (--pool joins the files)' : '';
    yield `${small.length} of ${ceilings.length} dimensions have fewer than three rated units, too few to correlate${remedy}.`;
  }
  const partly = rows.filter((row) => row.undefined && !row.missing);
  if (partly.length > 0) yield `Rated units with no value are left out, and n is lower, for ${metricsOf(partly)}.`;
  const gaps = rows.filter((row) => row.missing);
  if (gaps.length > 0) yield `No rank, as scores are missing for some rated turns or dialogs: ${metricsOf(gaps)}.`;
  const lacking = means.filter(
    (mean) => mean.rank === null && mean.columns > 0 && !gaps.some((row) => row.metric === mean.metric),
  );
  if (lacking.length > 0) yield `No rank, as the mean lacks some dimensions: ${metricsOf(lacking)}.`;
}
