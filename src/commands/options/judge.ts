/** The judge's options, as the layers below need them. */
import { InputError } from '../../errors.js';
import { judgeMetric } from '../../metrics/judge/index.js';
import type { Metric } from '../../metrics/metric.js';
import { Judge } from '../../models/judge/judge.js';
import { type Rubric, rubricOf } from '../../models/judge/rubric.js';
import { readJsonFile } from './config-file.js';
import { MERGED, type Settings } from './settings.js';

export function judgeOf(settings: Settings<'score'>): Judge {
  return new Judge({
    url: settings.judgeUrl,
    isUrlFromConfig: settings[MERGED].fromConfig.includes('judgeUrl'),
    model: settings.judgeModel,
    withReasons: settings.judgeReasons ?? false,
    concurrency: settings.judgeConcurrency,
    timeoutSeconds: settings.judgeTimeout,
    maxTokens: settings.judgeMaxTokens,
    maxCalls: settings.judgeMaxCalls,
    isDryRun: settings.dryRun ?? false,
  });
}

/** The metrics of the `rubric` option, whose items are `NAME=FILE`. */
export async function loadRubrics(pairs: readonly string[] = []): Promise<Metric[]> {
  return Array.from(await readRubrics(pairs), ([name, rubric]) => judgeMetric(name, rubric));
}

export async function readRubrics(pairs: readonly string[]): Promise<Map<string, Rubric>> {
  const rubrics = new Map<string, Rubric>();
  for (const pair of new Set(pairs)) {
    const [, name, file] = /^\s*([\p{L}\p{N}_.-]+)\s*=\s*(.+)$/su.exec(pair) ?? [];
    if (!name) throw new InputError(`--rubric ${pair} is not of the form NAME=FILE (try --rubric tone=tone.json)`);
    const json = await readJsonFile(file, '--rubric takes one JSON object, with a "question" and a "scale"');
    if (rubrics.has(name)) throw new InputError(`--rubric names "${name}" twice (rename one)`, { file });
    rubrics.set(name, rubricOf(json, file));
  }
  return rubrics;
}
