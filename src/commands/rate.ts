import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { designStudy, type RateResult } from '../analysis/people/study.js';
import { provenanceOf } from '../analysis/provenance.js';
import { checkNamed } from '../analysis/ranking/leaderboard.js';
import { InputError } from '../errors.js';
import { type Rubric, shippedRubrics } from '../models/judge/rubric.js';
import { COMMA } from '../option.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { csv } from '../reports/formats/csv.js';
import { ratingPage } from '../reports/formats/rating-page.js';
import { sheetOutput } from '../reports/views/study.js';
import { suggest } from '../suggest.js';
import { loadUnscored } from './inputs/entrants.js';
import { readRubrics } from './options/judge.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';
import { writeOutput } from './write.js';

export type RateOptions = Options<'rate'>;

/** Writes a blind study of the systems in the input: a page for each rater, and a sheet for a crowd platform. */
export async function rate(input: Input, options: RateOptions = {}): Promise<RateResult> {
  const { settings, observer } = await startCommand('rate', options);
  const { rubric = [], out, items, raters, pairwise, systems, pairBy, seed } = settings;
  if (out === undefined) throw new InputError('rate needs --out DIR, the folder to write the study to');
  if (existsSync(out) && !statSync(out).isDirectory()) throw new InputError(`--out ${out} is a file (name a folder)`);
  const rubrics = await chosenRubrics(rubric.length > 0 ? rubric : ['quality']);
  for (const [name, { direction }] of rubrics) {
    if (direction !== 'higher' && !pairwise)
      observer.note(
        `A rating counts as higher-is-better, so compare these with --set rating.${name}.direction=${direction}.`,
      );
  }

  // Items are named among all the systems, as they will be when the ratings come back.
  const run = await loadUnscored(input, { ...settings, systems: undefined }, observer);
  checkNamed('--systems', systems ?? [], run.corpus);
  const design = { rubrics, items, raters, pairwise, systems, pairBy, seed };
  const { study, forms } = designStudy(run.corpus.turns, design, observer);
  const files = new Map(forms.map((form) => [join(out, `${form.rater}.html`), ratingPage(form)]));
  files.set(join(out, 'sheet.csv'), [...csv(sheetOutput(forms))].join(''));
  // Another study's pages may be with their raters by now, and its sheet may be filled in.
  const taken = [...files].find(([path, text]) => existsSync(path) && readFileSync(path, 'utf8') !== text);
  if (taken)
    throw new InputError(`--out ${out} would overwrite ${taken[0]} (name another folder, or delete that study)`);
  await stopIfAborted(observer);
  for (const [path, text] of files) writeOutput('--out', path, text);
  const { notes, skipped } = provenanceOf(run, observer.notes);
  return { schema: 1, ...study, files: [...files.keys()], notes, skipped };
}

/** Each item is `NAME=FILE`, or names shipped rubrics. A file replaces the shipped rubric of its name. */
async function chosenRubrics(items: readonly string[]): Promise<Map<string, Rubric>> {
  const known = new Map([...shippedRubrics(), ...(await readRubrics(items.filter((item) => item.includes('='))))]);
  const names = items.flatMap((item) => (item.includes('=') ? item.split('=')[0].trim() : item.trim().split(COMMA)));
  return new Map(
    names.map((name) => {
      const rubric = known.get(name);
      if (rubric) return [name, rubric];
      const all = [...known.keys()];
      const remedy = suggest(name, all, `use one of ${all.join(', ')}, or give your own as NAME=FILE`);
      throw new InputError(`there is no rubric "${name}" (${remedy})`);
    }),
  );
}
