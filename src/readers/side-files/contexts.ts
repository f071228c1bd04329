import { InputError } from '../../errors.js';
import type { Corpus, Turn } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import type { Observer } from '../../observer.js';
import type { LoggedCall } from '../call.js';
import { readRecords } from '../containers/records.js';
import { isObject, type Json } from '../fields/literals.js';
import { quoted } from '../fields/names.js';
import { valueAt } from '../fields/paths.js';
import { alternating } from '../fields/speakers.js';
import { idOf, splitItems, textOf } from '../fields/values.js';
import { sentIn } from '../formats/exchange.js';
import { type InputFile, inputFile } from '../input-file.js';
import { located } from '../located.js';
import { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { inParallel, linked } from './references.js';

/** Gives a reply what was sent for it. */
type Completion = (call: LoggedCall) => void;

/** The file of `--contexts`. Requests are joined to each row by id; lines of text go with the turns in order. */
export interface Contexts {
  complete?(call: LoggedCall): void;
  /** Takes the corpus once all rows are read. */
  finish(corpus: Corpus): void;
}

/** Reads a batch's input, MT-Bench's questions, or a context per line with three bars between its utterances. */
export async function readContexts(given: string, options: ReadOptions, observer: Observer): Promise<Contexts> {
  const { path, format, records } = await readRecords(
    given,
    { encoding: options.encoding, jsonOrText: true },
    observer,
  );
  if (format === 'text') {
    const contexts = records.map(({ line, fields }) => {
      const text = located({ file: path, line }, () => textOf(fields.text, 'context'));
      return text.trim() ? linked(alternating(splitItems(text))) : undefined;
    });
    return {
      finish: (corpus) =>
        inParallel(corpus, contexts, path, (turn, context) => Object.assign(turn, { context } satisfies Partial<Turn>)),
    };
  }

  const notes = new FileNotes(path, observer);
  const file = inputFile({ path, format, cells: false }, options, notes);
  const requests = new Map<string, Completion>();
  for (const { line, fields } of records) {
    notes.line = line;
    located({ file: path, line }, () => {
      const id = idOf(valueAt(fields, 'custom_id | question_id | key | id'), 'id');
      if (id === undefined)
        throw new InputError('this request has no "custom_id", "question_id" or "id" to join it by');
      if (requests.has(id)) throw new InputError(`the id ${quoted([id])} is here twice: remove one`);
      requests.set(id, Array.isArray(fields.turns) ? questionsOf(fields, fields.turns) : requestOf(fields, file));
    });
  }
  notes.flush();
  const unanswered = new Set(requests.keys());
  return {
    complete(call) {
      const id = call.id ?? call.dialog;
      if (id === undefined || call.closing)
        throw new InputError(`only a reply with an "id" can be joined to the requests in ${path}`);
      const complete = requests.get(id);
      if (!complete) throw new InputError(`${path} has no request with the id ${quoted([id])}`);
      complete(call);
      unanswered.delete(id);
    },
    finish() {
      if (unanswered.size > 0)
        notes.once(`no reply to ${unanswered.size} of the ${requests.size} requests: ${quoted(unanswered)}`);
    },
  };
}

/** Gives turns that are read already their contexts, a line each. */
export async function applyContexts(
  corpus: Corpus,
  file: string,
  options: ReadOptions,
  observer: Observer,
): Promise<void> {
  const contexts = await readContexts(file, options, observer);
  if (contexts.complete) {
    throw new InputError('a leaderboard takes one context per line, or a "context" in each row of --references', {
      file,
    });
  }
  contexts.finish(corpus);
}

function requestOf(fields: Json, file: InputFile): Completion {
  const sent =
    sentIn(fields, 'messages', file) ?? sentIn(valueAt(fields, 'request | question | context'), 'messages', file);
  if (!sent)
    throw new InputError(
      `this row holds no request (found ${quoted(Object.keys(fields))}): add "messages" or "prompt"`,
    );
  const { messages, instructions, model } = sent;
  return (call) => {
    call.history = messages.map(({ speaker, text }) => ({ speaker, text }));
    call.system ??= model;
    call.requested = model;
    if (instructions !== undefined) call.reply.call = { ...call.reply.call, instructions };
  };
}

/** A turn's context is the questions so far, with the earlier replies between them. */
function questionsOf({ reference, category }: Json, turns: unknown[]): Completion {
  const questions = turns.map((turn) => textOf(isObject(turn) ? turn.content : turn, 'turns'));
  return (call) => {
    const { turn = 1, history: replies, reply } = call;
    if (turn > questions.length)
      throw new InputError(`this is reply ${turn}, but its question has ${questions.length} turns`);
    const asked = questions.slice(0, turn).map((text): Said => ({ speaker: 'partner', text }));
    call.history = asked.flatMap((question, place) =>
      place < turn - 1 && replies[place] ? [question, replies[place]] : [question],
    );
    const gold: unknown = [reference].flat()[turn - 1];
    if (gold && typeof gold === 'string') reply.references = [gold];
    if (category !== undefined) reply.meta = { category, ...reply.meta };
  };
}
