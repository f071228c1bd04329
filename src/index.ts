/// <reference types="node" preserve="true" />
/** The library: what `score`, `correlate` and `compare` do on the command line, with the flags as camelCase options. */
import type { CompareResult } from './analysis/compare.js';
import type { ScoreResult, ScoreRow } from './analysis/score.js';
import { type CompareFileOptions, compareToFiles } from './cli/compare.js';
import { type CorrelateFileOptions, correlateToFiles } from './cli/correlate-files.js';
import { type ScoreFileOptions, scoreToFiles } from './cli/score.js';
import type { Input } from './readers/read.js';
import { withConfig } from './scoring/config.js';

export { EnvironmentError, InputError } from './errors.js';
export type { CompareResult, Input, ScoreResult, ScoreRow };

/** A command's options without those that only commands set, and with a config file that they override. */
type Public<Options> = Omit<Options, 'alsoMetrics' | 'checkInput' | 'dataSets'> & { config?: string };

export type ScoreOptions = Public<ScoreFileOptions>;
export type CorrelateOptions = Public<CorrelateFileOptions>;
export type CompareOptions = Public<CompareFileOptions>;
export type CorrelateResult = Awaited<ReturnType<typeof correlateToFiles>>;

/** Scores at one level. A failed gate does not reject: it makes `passed` false. */
export async function score(input: Input, options: ScoreOptions = {}): Promise<ScoreResult> {
  const { result } = await scoreToFiles(input, await withConfig(options));
  return { ...result, rows: [...result.rows] };
}

/** Correlates metrics with human ratings. */
export async function correlate(input: Input, options: CorrelateOptions = {}): Promise<CorrelateResult> {
  return correlateToFiles(input, await withConfig(options));
}

/** Ranks systems or submissions, with intervals and paired tests. */
export async function compare(input: Input, options: CompareOptions = {}): Promise<CompareResult> {
  return compareToFiles(input, await withConfig(options));
}
