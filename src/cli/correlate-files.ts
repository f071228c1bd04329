import type { SubmissionRow } from '../analysis/agreement/submission.js';
import { correlate, type CorrelateOptions, type CorrelateResult } from '../analysis/agreement/correlate.js';
import { InputError } from '../errors.js';
import { UNOBSERVED, type Observer } from '../observer.js';
import type { Input } from '../readers/read.js';
import { saveTables } from '../reports/formats/arrow.js';
import { correlationTables } from '../reports/views/correlations.js';
import { csv } from '../reports/formats/csv.js';
import { fieldColumns } from '../reports/fields.js';
import { tableOf } from '../reports/records.js';
import { checkOutFolder } from '../scoring/saved/folder.js';
import { writeOutput } from '../commands/write.js';

export interface CorrelateFileOptions extends CorrelateOptions {
  /** A folder for the tables. */
  out?: string;
  parquet?: boolean;
  /** A file for a DSTC10 submission. */
  submission?: string;
}

/** Correlates, and writes the files that the options name. */
export async function correlateToFiles(
  input: Input,
  { out, parquet, submission: file, ...options }: CorrelateFileOptions,
  observer: Observer = UNOBSERVED,
): Promise<Omit<CorrelateResult, 'submission'>> {
  if (options.submit && file === undefined) throw new InputError('--submit needs --submission FILE to write to');
  if (parquet && out === undefined) throw new InputError('--parquet needs --out DIR to write to');
  if (out !== undefined) checkOutFolder(out);
  const submit = file === undefined ? undefined : (options.submit ?? []);
  const { submission, ...result } = await correlate(input, { ...options, submit }, observer);
  if (out !== undefined) await saveTables(out, correlationTables(result), result, { parquet });
  if (file !== undefined && submission) await writeOutput('--submission', file, submissionCsv(submission));
  return result;
}

/** In DSTC10's form, which has these two columns and no others. */
function submissionCsv(rows: readonly SubmissionRow[]): Iterable<string> {
  const columns = [
    ...fieldColumns<SubmissionRow>('text', ['dialogue_id']),
    ...fieldColumns<SubmissionRow>('number', ['score']),
  ];
  return csv({ json: {}, tables: [tableOf('Submission', rows, columns)] });
}
