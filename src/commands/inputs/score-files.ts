import { SCORE_COLUMNS, type ScoreFile } from '../../analysis/agreement/external.js';
import { BASELINE } from '../../analysis/agreement/scorers.js';
import { InputError } from '../../errors.js';
import type { Direction } from '../../metrics/metric.js';
import type { Observer } from '../../observer.js';
import { readRecords } from '../../readers/containers/records.js';
import { expandPaths, sourceNames } from '../../readers/io/files.js';
import type { Input } from '../../readers/read.js';
import { splitInput } from '../../scoring/load.js';
import { type MetricChoice } from '../../scoring/selection.js';

const PREFIX = 'external.';

/** Reads the files of `--scores`, and takes what concerns them out of `--metrics` and `--set`. */
export async function readScoreFiles(
  scores: readonly string[],
  input: Input,
  choice: MetricChoice,
  observer: Observer,
): Promise<{ files: ScoreFile[]; choice: MetricChoice }> {
  const paths = expandPaths(scores, {}, observer);
  const ids = sourceNames(paths).map((name) => PREFIX + name);
  const isExternal = (text: string): boolean => text.trim().startsWith(PREFIX);
  const checked = (id: string): string => {
    if (ids.includes(id)) return id;
    throw new InputError(`${id} is not among the files of --scores (${ids.join(', ') || 'none is given'})`);
  };

  const { metrics: named = [], set: settings = [] } = choice;
  for (const id of named.filter(isExternal)) checked(id.trim());
  const directions = new Map<string, Direction>();
  for (const setting of settings.filter(isExternal)) {
    const parts = /^(.+)\.direction=(higher|lower)$/.exec(setting.trim());
    if (!parts) throw new InputError(`--set ${setting}: outside scores take only direction=higher or direction=lower`);
    directions.set(checked(parts[1]), parts[2] as Direction);
  }
  if (paths.length === 0) return { files: [], choice };

  const files: ScoreFile[] = [];
  for (const [place, id] of ids.entries()) {
    const file = await readRecords(paths[place], { columns: Object.values(SCORE_COLUMNS).flat() }, observer);
    files.push({ id, direction: directions.get(id) ?? 'higher', file });
  }
  // Ranking others' scores should not set the default preset's model to work, but a saved run's metrics cost nothing.
  const isSaved = splitInput(input).others === undefined;
  const isImplied = named.length === 0 && (choice.preset !== undefined || isSaved);
  const metrics = isImplied
    ? undefined
    : [...(choice.metrics ?? choice.fromFlags ?? []).filter((id) => !isExternal(id)), BASELINE];
  return { files, choice: { ...choice, metrics, set: settings.filter((setting) => !isExternal(setting)) } };
}
