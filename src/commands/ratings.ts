import { analyseJudgments, type RatingsResult } from '../analysis/people/ratings.js';
import { InputError } from '../errors.js';
import { ratingsIn } from '../hierarchy/judgments.js';
import { stopIfAborted } from '../observer.js';
import type { Input } from '../readers/read.js';
import { ratingsFrom } from '../readers/side-files/ratings/apply.js';
import { besideRatings } from '../readers/side-files/ratings/files.js';
import { Raters } from '../readers/side-files/ratings/raters.js';
import { holdsVotes, votesFrom } from '../readers/side-files/ratings/votes.js';
import { loadUnscored } from './inputs/entrants.js';
import { sortJudgmentFiles } from './inputs/judgment-files.js';
import type { Options } from './options/settings.js';
import { startCommand } from './start.js';

export type RatingsOptions = Options<'ratings'>;

/** The agreement and the care of raters, and the wins in votes. The input is files of ratings or votes, responses, or both. */
export async function ratings(input: Input, options: RatingsOptions = {}): Promise<RatingsResult> {
  const { settings, observer } = await startCommand('ratings', options);
  const { responses, files } = await sortJudgmentFiles(input, settings, observer);
  // The files are joined here, and not while the responses are read, since a turn does not keep its raters' names.
  const unjoined = { ...besideRatings(settings, files), dropRaters: undefined };
  const corpus = responses === undefined ? undefined : (await loadUnscored(responses, unjoined, observer)).corpus;

  const reading = { options: settings, raters: new Raters(settings.dropRaters), observer };
  const ofVotes = files.filter(({ records }) => holdsVotes(records[0].fields));
  const ofRatings = files.filter((file) => !ofVotes.includes(file));
  const given = [...ratingsIn(corpus?.turns ?? []), ...ratingsFrom(ofRatings, corpus, reading)];
  const votes = votesFrom(ofVotes, corpus, reading);
  reading.raters.checkDropped();
  if (given.length + votes.length === 0) {
    const remedy =
      'add "ratings" to the rows, name columns with --rating-columns, or give the files that the raters saved';
    throw new InputError(`there are no ratings and no votes (${remedy})`);
  }

  const analysis = analyseJudgments(given, votes, settings.seed, observer);
  await stopIfAborted(observer);
  return {
    schema: 1,
    ...analysis,
    dropped: [...(settings.dropRaters ?? [])],
    notes: observer.notes.map(({ message }) => message),
    skipped: (corpus?.sources ?? []).reduce((sum, { skipped }) => sum + skipped, 0),
  };
}
