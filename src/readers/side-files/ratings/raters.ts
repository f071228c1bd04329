/** Who gave a row of ratings or votes, for which item, and in what time. */
import { describeLocation, InputError, type Location } from '../../../errors.js';
import type { Observer } from '../../../observer.js';
import { suggest } from '../../../suggest.js';
import type { Json } from '../../fields/literals.js';
import { quoted } from '../../fields/names.js';
import { nameOf, numberOf } from '../../fields/values.js';
import type { FileNotes } from '../../notes.js';
import type { ReadOptions } from '../../options.js';

/** The first name that a row fills counts. A platform's worker comes first, as a sheet's `rater` only numbers the copies. */
const RATER = [
  ...['workerid', 'worker_id', '_worker_id', 'worker', 'prolific_pid', 'participant_id', 'participant'],
  ...['rater', 'rater_id', 'rater_name', 'annotator', 'annotator_id', 'judge_id'],
];
const ITEM = ['item', 'input.item', 'item_id'];
const SECONDS = ['seconds', 'worktimeinseconds', 'lead_time'];

/** The columns by which the header of a file of ratings or votes is told from a title. */
export const JUDGMENT_COLUMNS = [...RATER, ...ITEM, ...SECONDS, 'winner'];

/** The first of some plain names under which a row holds a text or a number. */
export function firstOf(plain: Json, names: readonly string[]): string | undefined {
  for (const name of names) {
    const value = nameOf(plain[name]);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** `plain` is a row under plain names. */
export function authorshipOf(plain: Json): { rater?: string; item?: string; seconds?: number } {
  return { rater: firstOf(plain, RATER), item: firstOf(plain, ITEM), seconds: numberOf(firstOf(plain, SECONDS)) };
}

/** Mechanical Turk's export keeps the work that its requester turned down. */
export function noteRejected(plain: Json, notes: FileNotes): void {
  if (plain.assignmentstatus === 'Rejected')
    notes.count('rejected assignments, which count unless their rows are deleted', authorshipOf(plain).rater);
}

/** What the files of ratings and votes that are read together share. */
export interface JudgmentReading {
  options: ReadOptions;
  raters: Raters;
  observer: Observer;
}

/** Sees that each rater answers a question once, and knows whom the user leaves out. */
export class Raters {
  private readonly names = new Set<string>();
  private readonly answers = new Map<unknown, Map<string, Location>>();

  constructor(private readonly dropped: readonly string[] = []) {}

  keeps(rater: string | undefined): boolean {
    if (rater === undefined) return true;
    this.names.add(rater);
    return !this.dropped.includes(rater);
  }

  /** Refuses a second answer, which would pass for a second rater who agrees. */
  checkFirst(about: unknown, dimension: string, rater: string | undefined, location: Location): void {
    if (rater === undefined) return;
    const answers = this.answers.get(about) ?? new Map<string, Location>();
    const key = JSON.stringify([dimension, rater]);
    const earlier = answers.get(key);
    if (earlier) {
      throw new InputError(
        `the rater ${quoted([rater])} answers ${quoted([dimension])} twice for one item, first at ${describeLocation(earlier)} (keep one of the rows, or name the raters apart if they are two people)`,
        location,
      );
    }
    this.answers.set(about, answers.set(key, location));
  }

  /** For when all the rows have been read. */
  checkDropped(): void {
    const unknown = this.dropped.find((name) => !this.names.has(name));
    if (unknown === undefined) return;
    const known = this.names.size > 0 ? `the raters are ${quoted(this.names)}` : 'no file has a column "rater"';
    const remedy = suggest(unknown, [...this.names], known);
    throw new InputError(`--drop-raters names ${quoted([unknown])}, who is not among the raters (${remedy})`);
  }
}
