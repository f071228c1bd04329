import { InputError } from '../errors.js';
import type { Corpus } from '../hierarchy/levels.js';
import { type Observer, recording, UNOBSERVED } from '../observer.js';
import type { Input } from '../readers/read.js';
import { loadRun, scoreCorpus } from '../scoring/load.js';
import type { RunOptions } from '../scoring/options.js';
import type { Run } from '../scoring/run.js';
import { groupsOf, withinGroups } from './groups.js';
import { type Leaderboard, leaderboard, type LeaderboardOptions } from './ranking/leaderboard.js';
import { pairByOf } from './significance/pairing.js';
import { type Provenance, provenanceOf } from './provenance.js';
import { readingNotes } from './reading-notes.js';
import { gatherSubmissions, type Submission } from './ranking/submissions.js';

export type CompareOptions = Omit<RunOptions, 'shard'> & Omit<LeaderboardOptions, 'isMissing'>;

export interface CompareResult extends Leaderboard, Provenance {
  schema: 1;
  /** Under `references`: how each file joined the gold file, or why it could not be used. */
  submissions?: Submission[];
}

/** Ranks systems. With `references`, each input file is one submission to a shared task. */
export async function compare(
  input: Input,
  options: CompareOptions = {},
  observer: Observer = UNOBSERVED,
): Promise<CompareResult> {
  const { primary, references } = options;
  const pairBy = pairByOf(options.pairBy);
  const checkInput = ({ turns }: Corpus): void => void groupsOf(turns, options.by);
  const scoring = { ...options, alsoMetrics: primary === undefined ? [] : [primary], checkInput };
  if (references === undefined) return rank(await loadRun(input, scoring, observer), options, observer);

  const noting = recording(observer);
  const { notes } = noting;
  const { corpus, submissions, isMissing } = await gatherSubmissions(input, { ...options, references, pairBy }, noting);
  checkInput(corpus);
  const run = await scoreCorpus(corpus, scoring, observer);
  return {
    ...(await rank({ ...run, notes: [...notes, ...run.notes] }, { ...options, isMissing }, observer)),
    submissions,
  };
}

async function rank(run: Run, options: LeaderboardOptions, observer: Observer): Promise<CompareResult> {
  if (run.corpus.turns.length === 0) throw new InputError('the input has no turns to compare');
  // Groups are not compared with each other, so their sizes may differ.
  const cautions = new Set(
    groupsOf(run.corpus.turns, options.by).flatMap((group) => readingNotes(run, [group], 'system')),
  );
  for (const note of cautions) observer.note(note);
  const board = leaderboard(await withinGroups(run, options.by), options, observer);
  return { schema: 1, ...provenanceOf(run), ...board, notes: [...run.notes, ...cautions, ...board.notes] };
}
