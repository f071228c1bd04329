import { dirname, join, relative, sep } from 'node:path';
import { InputError } from '../../errors.js';
import { CorpusBuilder } from '../../hierarchy/builder.js';
import type { Call } from '../../hierarchy/call.js';
import type { Corpus, Turn } from '../../hierarchy/levels.js';
import type { TurnRow } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import { callOf } from '../../readers/fields/call-fields.js';
import { quoted } from '../../readers/fields/names.js';
import { expandPaths, sourceNames, stemOf } from '../../readers/io/files.js';
import { located } from '../../readers/located.js';
import { type Input, readCorpus, type ReadOptions } from '../../readers/read.js';
import { applyContexts } from '../../readers/side-files/contexts.js';
import { applyRatings } from '../../readers/side-files/ratings/apply.js';
import { besideRatings, readRatingFiles } from '../../readers/side-files/ratings/files.js';
import { readReferences, type Reference, referenceFor, type References } from '../../readers/side-files/references.js';
import { isRunFolder } from '../saved/folder.js';
import { openRun } from '../saved/open.js';
import {
  type Answers,
  answersOf,
  type FaultyIds,
  faultyIds,
  readSubmitted,
  submissionIdsOf,
  type Submitted,
} from './answers.js';
import { suspicionsOf } from './suspicious.js';

/** The ids of each kind that a result lists. */
const LISTED = 100;

export interface Submission {
  system: string;
  /**
   * The folder that it lies in, within a folder of submissions; otherwise the name of its file. Where there are several
   * inputs, a folder's name starts with the path of its input.
   */
  team: string;
  file: string;
  /** Why it is not on the leaderboard. */
  error?: string;
  /** Under `bestPerTeam`, the team's better entry, which is on the leaderboard in its place. */
  replaced_by?: string;
  missing: number;
  extra: number;
  duplicate: number;
  /** The first hundred of each kind. */
  ids: FaultyIds;
  /** A sentence for each sign of copied or shifted replies. These withhold no rank. */
  suspicious: string[];
}

export interface SharedTask {
  /** Every usable submission, with a turn for every row of the references. */
  corpus: Corpus;
  submissions: Submission[];
  isMissing: (turn: Turn) => boolean;
}

interface Candidate {
  name: string;
  team: string;
  file: string;
  read(): Promise<Submitted>;
}

/** Joins each submission to the references. One that cannot be used is listed with its reason, and stops no other. */
export async function gatherSubmissions(
  input: Input,
  options: ReadOptions & { references: string; byOrder: boolean },
  observer: Observer,
): Promise<SharedTask> {
  const gold = await readReferences(options.references, options, observer);
  const ratings = await readRatingFiles(options, observer);
  const teams = new Map<string, Answers>();
  const submissions: Submission[] = [];
  const reading = { ...besideRatings(options, ratings), submissionIds: submissionIdsOf(gold) };
  for (const candidate of candidatesOf(input, reading, observer)) {
    const { name, file } = candidate;
    const failed = (system: string) => (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      submissions.push({
        ...describe(system, candidate, { missing: [], extra: [], duplicate: [] }),
        error: error.message,
      });
      observer.note(`${system} is not ranked: ${error.message}`);
    };
    const submitted = await candidate.read().catch(failed(name));
    for (const [system, { turns, repeated }] of submitted ? entriesOf(name, submitted, gold) : []) {
      try {
        if (teams.has(system))
          throw new InputError(`another submission is named ${quoted([system])} too: rename one`, { file });
        const answers = answersOf(turns, repeated, gold, options.byOrder);
        const ids = faultyIds(answers, gold);
        noteIds(system, { ...ids, padded: answers.padded }, observer);
        submissions.push(describe(system, candidate, ids));
        teams.set(system, answers);
      } catch (error) {
        failed(system)(error);
      }
    }
  }
  if (teams.size === 0) throw new InputError(`no submission could be read; the first: ${submissions.at(0)?.error}`);

  const usable = submissions.filter(({ error }) => error === undefined);
  const entries = usable.map(({ system, team }) => ({ system, team, rows: teams.get(system)!.rows }));
  suspicionsOf(entries, gold).forEach((signs, place) => (usable[place].suspicious = signs));
  if (options.ratings) dropOwnRatings(teams, observer);
  const { corpus, isMissing } = assemble(teams, gold, observer);
  if (options.contexts) await applyContexts(corpus, options.contexts, options, observer);
  applyRatings(corpus, ratings, options, observer);
  return { corpus, submissions, isMissing };
}

function candidatesOf(input: Input, options: ReadOptions, observer: Observer): Candidate[] {
  const items: readonly unknown[] = [input].flat();
  if (items.length === 0 || !items.every((item) => typeof item === 'string')) {
    const alone = { ...options, references: undefined, contexts: undefined, ratings: undefined };
    return [
      {
        name: '',
        team: '',
        file: 'input',
        read: async () => ({ corpus: await readCorpus(input, alone, observer), repeated: [] }),
      },
    ];
  }
  const found = items.flatMap((item) =>
    (isRunFolder(item) ? [item] : expandPaths([item], options, observer)).map((file) => ({ item, file })),
  );
  const names = sourceNames(found.map(({ file }) => file));
  return found.map(({ item, file }, place) => {
    // A team's folder names it even if no other team's file is called the same.
    const within = item === file ? '' : relative(item, join(dirname(file), stemOf(file))).replaceAll(sep, '/');
    const name = within.length > names[place].length ? within : names[place];
    const read = async (): Promise<Submitted> => {
      if (!isRunFolder(file)) return readSubmitted(file, name, options, observer);
      return { corpus: (await openRun(file)).corpus, repeated: [] };
    };
    // Two named folders may be those of two teams, which both call a folder of theirs "final".
    const folder = join(items.length > 1 ? item : '', within.split('/')[0]).replaceAll(sep, '/');
    return { name, team: within.includes('/') ? folder : name, file, read };
  });
}

/** A file is one entry, whatever its rows call their `system`, unless several systems answer the same ids in it. */
export function entriesOf(
  name: string,
  { corpus, repeated }: Submitted,
  gold: References,
): [string, { turns: readonly Turn[]; repeated: Submitted['repeated'] }][] {
  const systems = groupBy(corpus.turns, ({ dialog }) => dialog.agent.system.name);
  if (name && (systems.size === 1 || !answerTheSame(corpus.turns, gold)))
    return [[name, { turns: corpus.turns, repeated }]];
  return Array.from(systems, ([system, turns]) => [
    name ? `${name}/${system}` : system,
    { turns, repeated: repeated.filter((row) => (row.system ?? name) === system) },
  ]);
}

function answerTheSame(turns: readonly Turn[], gold: References): boolean {
  const answered = turns.flatMap((turn) => referenceFor(gold, turn) ?? []);
  return answered.length === 0 ? turns.length > gold.rows.size : answered.length > 1.5 * new Set(answered).size;
}

function describe(
  system: string,
  { team, file }: Candidate,
  { missing, extra, duplicate }: Submission['ids'],
): Submission {
  const ids = {
    missing: missing.slice(0, LISTED),
    extra: extra.slice(0, LISTED),
    duplicate: duplicate.slice(0, LISTED),
  };
  return {
    system,
    team: team || system,
    file,
    missing: missing.length,
    extra: extra.length,
    duplicate: duplicate.length,
    ids,
    suspicious: [],
  };
}

function noteIds(
  system: string,
  { missing, extra, duplicate, padded }: FaultyIds & Pick<Answers, 'padded'>,
  observer: Observer,
): void {
  if (padded.length > 0) observer.note(`${system}: these ids had lost their leading zeros: ${quoted(padded)}`);
  if (missing.length > 0)
    observer.note(`${system}: these ids are missing, and are scored as blank responses: ${quoted(missing)}`);
  if (extra.length > 0)
    observer.note(`${system}: these ids are not in the references, and are not scored: ${quoted(extra)}`);
  if (duplicate.length > 0)
    observer.note(`${system}: these ids are repeated, and only their first row is scored: ${quoted(duplicate)}`);
}

/** No team rates itself where the organiser brings the ratings. */
function dropOwnRatings(teams: ReadonlyMap<string, Answers>, observer: Observer): void {
  for (const [system, { rows }] of teams) {
    for (const row of rows.values()) {
      if (Object.keys(row.ratings ?? {}).length > 0)
        observer.note(`${system}: its own ratings are left out, in favour of --ratings`);
      row.ratings = undefined;
    }
  }
}

function assemble(
  teams: ReadonlyMap<string, Answers>,
  gold: References,
  observer: Observer,
): Omit<SharedTask, 'submissions'> {
  const dialogs = dialogsOf([...teams.values()], gold, observer);
  const calls = callsOf(gold);
  const builder = new CorpusBuilder();
  const blanks = new Map<string, Set<string | undefined>>();
  for (const [system, { source, rows }] of teams) {
    const missing = new Set<string>();
    let number = 0;
    for (const reference of gold.rows.values()) {
      const { id, references, context, meta } = reference;
      const own = rows.get(reference);
      if (!own) missing.add(id);
      const row: TurnRow = {
        system,
        id,
        dialog: dialogs.get(reference) ?? id,
        turn: reference.turn,
        line: own?.line,
        response: own?.response ?? '',
        references,
        context,
        earlier: context ? undefined : own?.earlier,
        call: calls.has(reference) ? { ...own?.call, ...calls.get(reference) } : own?.call,
        meta: meta ? { ...own?.meta, ...meta } : own?.meta,
        ratings: own?.ratings,
        signals: own?.signals,
        referenceSignals:
          own && (own.references?.[0] ?? references[0]) === references[0] ? own.referenceSignals : undefined,
      };
      builder.add(row, source, ++number);
    }
    blanks.set(system, missing);
    // What was read is in the builder now, and a hundred submissions should not be held twice.
    rows.clear();
  }
  return {
    corpus: builder.finish(),
    isMissing: ({ dialog, id }) => blanks.get(dialog.agent.system.name)?.has(id) ?? false,
  };
}

/** The instructions, knowledge and expectations that rows of the references state. Tool calls are a team's own acts. */
function callsOf({ path, rows }: References): Map<Reference, Call> {
  const calls = new Map<Reference, Call>();
  for (const reference of rows.values()) {
    const { line, meta } = reference;
    const call = located({ file: path, line }, () =>
      callOf((role) => (role === 'tool_calls' ? undefined : meta?.[role])),
    );
    if (call) calls.set(reference, call);
  }
  return calls;
}

/**
 * Which rows form a dialog. The references say; failing that, the submissions do if they all agree. No single team may
 * decide it, since fewer dialogs make every difference less significant.
 */
function dialogsOf(
  teams: readonly Answers[],
  gold: References,
  observer: Observer,
): Map<Reference, string | undefined> {
  const references = [...gold.rows.values()];
  if (references.some(({ dialog }) => dialog !== undefined)) return new Map(references.map((row) => [row, row.dialog]));
  const dialogs = new Map<Reference, string | undefined>();
  for (const { rows } of teams) {
    for (const [reference, { id, dialog, numbered }] of rows) {
      // A dialog may be named after its row's id, which may have lost its leading zeros.
      const stated = numbered || dialog === id ? reference.id : dialog;
      if ((dialogs.get(reference) ?? stated) !== stated) {
        observer.note(
          `the submissions disagree on which rows form a dialog, so each row stands alone: add "dialog" to ${gold.path}`,
        );
        return new Map();
      }
      dialogs.set(reference, stated);
    }
  }
  return dialogs;
}
