import { agreementOf, checkRatings, type CorrelateResult } from '../analysis/agreement/correlate.js';
import { externalScorers } from '../analysis/agreement/external.js';
import { BASELINE, type Scorer, scorerOf, signOf } from '../analysis/agreement/scorers.js';
import { submissionOf } from '../analysis/agreement/submission.js';
import { withinGroups } from '../analysis/groups.js';
import { provenanceOf } from '../analysis/provenance.js';
import { InputError } from '../errors.js';
import type { Turn } from '../hierarchy/levels.js';
import { type Observer, stopIfAborted, UNOBSERVED } from '../observer.js';
import type { Input } from '../readers/read.js';
import { saveTables } from '../reports/formats/arrow.js';
import { csv } from '../reports/formats/csv.js';
import { correlationTables, submissionOutput } from '../reports/views/correlations.js';
import { loadRun } from '../scoring/load.js';
import { readScoreFiles } from './inputs/score-files.js';
import { planOf } from './options/plan.js';
import type { Options } from './options/settings.js';
import { checkOutputs } from './outputs.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export type CorrelateOptions = Options<'correlate'>;

/** How well metrics agree with human ratings. Each file is a data set, and `length` is always among the metrics. */
export async function correlate(input: Input, options: CorrelateOptions = {}): Promise<CorrelateResult> {
  const { settings, observer } = await startCommand('correlate', options);
  const { level, pool, by, partial, pairs, paper, submission, submit } = settings;
  if (submit && submission === undefined) throw new InputError('--submit needs --submission FILE to write to');
  checkOutputs(input, settings, { files: { '--submission': submission }, saves: 'result' });

  const plan = await planOf(settings);
  const { files, choice } = await readScoreFiles(settings.scores ?? [], input, plan.choice, observer);
  const held = partial === undefined || files.some(({ id }) => id === partial) ? [] : [partial];
  const outsideScorers = (turns: readonly Turn[], watcher: Observer): Scorer[] => {
    if (submission === undefined) checkRatings(turns, level, watcher);
    return externalScorers(files, turns, watcher);
  };
  const run = await loadRun(
    input,
    {
      ...plan,
      reading: { ...plan.reading, dataSets: !pool },
      choice: { ...choice, required: [...held, BASELINE] },
      checkInput: ({ turns }) => outsideScorers(turns, UNOBSERVED),
    },
    observer,
  );

  const { turns } = run.corpus;
  const scorers = [...outsideScorers(turns, observer), ...withinGroups(run, by).metrics.map(scorerOf)];
  const submitted = submission === undefined ? [] : submissionOf(turns, scorers, submit ?? [], observer);
  const agreement = await agreementOf(turns, scorers, { level, pool, by, partial, pairs }, observer);
  const { signatures, ...provenance } = provenanceOf(run, observer.notes);
  for (const { id, file } of files) signatures[id] = `metric:${id}|scores:${file.digest.slice(0, 12)}`;
  const result: CorrelateResult = {
    schema: 1,
    signatures,
    ...(partial !== undefined && { partial }),
    ...agreement,
    ...provenance,
    ...(paper && { paper: { lower_is_better: scorers.filter((scorer) => signOf(scorer) < 0).map(({ id }) => id) } }),
  };

  await stopIfAborted(observer);
  if (settings.out !== undefined) await saveTables(settings.out, correlationTables(result), result, settings.parquet);
  if (submission !== undefined) writeOutput('--submission', submission, csv(submissionOutput(submitted)));
  return result;
}
