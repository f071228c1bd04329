import { InputError } from '../../errors.js';
import { LEVELS, type Corpus, type Level, type Turn } from '../../hierarchy/levels.js';
import { type Observer, recording, UNOBSERVED } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import type { Input } from '../../readers/read.js';
import { loadRun } from '../../scoring/load.js';
import type { RunOptions } from '../../scoring/options.js';
import { correlateDimension, type CeilingRow, type CorrelationRow, type MetricPairRow } from './correlations.js';
import { dimensionNames, dimensionsOf } from './dimensions.js';
import { externalScorers } from './external.js';
import { datasetMeansOf, meansOf, type DatasetRow, type MeanRow } from './means.js';
import { readScoreFiles } from './score-files.js';
import { BASELINE, scorerOf, type Scorer } from './scorers.js';
import { submissionOf, type SubmissionRow } from './submission.js';
import { groupsOf, withinGroups } from '../groups.js';
import { provenanceOf, type Provenance } from '../provenance.js';

export interface CorrelateOptions extends RunOptions {
  /** By default, the level at which each rating was given. */
  level?: Level;
  /** Joins the files into one data set. */
  pool?: boolean;
  /** `meta.FIELD`. */
  by?: string;
  /** A metric to hold constant, such as `length`. */
  partial?: string;
  /** Tests every pair of metrics, and not only each against `length`. */
  pairs?: boolean;
  /** Files of outside scores, or folders of them. */
  scores?: string | readonly string[];
  /** Asks for a DSTC10 submission: `METRIC` or `DIMENSION=METRIC`, or an empty list where there is one metric. */
  submit?: string | readonly string[];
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
  submission?: SubmissionRow[];
}

type Agreement = Pick<CorrelateResult, 'rows' | 'datasets' | 'means' | 'pairs' | 'ceilings'>;

/** How well metrics agree with human ratings. Each file is a data set, and `length` is always among the metrics. */
export async function correlate(
  input: Input,
  options: CorrelateOptions = {},
  observer: Observer = UNOBSERVED,
): Promise<CorrelateResult> {
  const { level, partial, submit } = options;
  if (level !== undefined && !LEVELS.includes(level)) {
    throw new InputError(`"${level}" is not a level (choose from ${LEVELS.join(', ')})`);
  }
  const noting = recording(observer);
  const { notes } = noting;

  const { files, runOptions } = await readScoreFiles(input, options, noting);
  const held = partial === undefined || files.some(({ id }) => id === partial) ? [] : [partial];
  const checkInput = ({ turns }: Corpus): void => {
    if (submit === undefined) checkRatings(turns, level, UNOBSERVED);
    externalScorers(files, turns, UNOBSERVED);
  };
  const run = await loadRun(
    input,
    { ...runOptions, alsoMetrics: [...held, BASELINE], dataSets: !options.pool, checkInput },
    noting,
  );
  const { turns } = run.corpus;
  if (submit === undefined) checkRatings(turns, level, noting);
  const { metrics } = await withinGroups(run, options.by);
  const scorers = [...externalScorers(files, turns, noting), ...metrics.map(scorerOf)];
  const submission = submit === undefined ? undefined : submissionOf(turns, scorers, [submit].flat(), noting);
  const agreement = agreementOf(turns, scorers, options, observer);
  for (const note of cautions(agreement, options)) noting.note(note);

  const { signatures, ...provenance } = provenanceOf(run);
  for (const { id, file } of files) signatures[id] = `metric:${id}|scores:${file.digest.slice(0, 12)}`;
  return {
    schema: 1,
    signatures,
    ...(partial !== undefined && { partial }),
    ...agreement,
    ...(submission && { submission }),
    ...provenance,
    notes,
  };
}

function agreementOf(
  all: readonly Turn[],
  scorers: readonly Scorer[],
  options: CorrelateOptions,
  observer: Observer,
): Agreement {
  const task = observer.start('Correlating', all.length, 'turns');
  const groups = groupsOf(all, options.by).map(({ group, turns }) => {
    const results = Array.from(dimensionsOf(turns, { ...options, group }), (dimension) =>
      correlateDimension(dimension, scorers, options),
    );
    task.advance(turns.length);
    const rows = results.flatMap((result) => result.rows);
    return { results, rows, means: rows.length > 0 ? meansOf(rows, scorers) : [] };
  });
  task.finish();
  const results = groups.flatMap((group) => group.results);
  return {
    rows: groups.flatMap(({ rows }) => rows),
    datasets: groups.flatMap(({ rows }) => datasetMeansOf(rows)),
    means: groups.flatMap(({ means }) => means),
    pairs: results.flatMap(({ pairs }) => pairs),
    ceilings: results.map(({ ceiling }) => ceiling),
  };
}

function checkRatings(turns: readonly Turn[], level: Level | undefined, observer: Observer): void {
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

function* cautions({ rows, means, ceilings }: Agreement, { pool }: CorrelateOptions): Generator<string> {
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
