import { InputError } from '../../errors.js';
import type { Corpus, Turn } from '../../hierarchy/levels.js';
import type { Said, TurnRow } from '../../hierarchy/rows.js';
import type { Observer } from '../../observer.js';
import { readRecords } from '../containers/records.js';
import { instructionsOf } from '../fields/call-fields.js';
import { isObject, type Json } from '../fields/literals.js';
import { MessageReader } from '../fields/messages.js';
import { quoted } from '../fields/names.js';
import { valueAt } from '../fields/paths.js';
import { alternating } from '../fields/speakers.js';
import { idOf, nameOf, splitItems, textOf } from '../fields/values.js';
import type { LinkedRow } from '../joining/link.js';
import { located } from '../located.js';
import { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';
import { requestIn } from '../providers/requests.js';
import { inParallel, linked } from './references.js';

/** Gives a reply what was sent for it. */
type Completion = (row: TurnRow & LinkedRow) => void;

/** The file of `--contexts`. Requests are joined to each row by id; lines of text go with the turns in order. */
export interface Contexts {
  completeRow?(row: LinkedRow): void;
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
  const reader = new MessageReader(options, notes);
  const requests = new Map<string, Completion>();
  for (const { line, fields } of records) {
    notes.line = line;
    located({ file: path, line }, () => {
      const id = idOf(valueAt(fields, 'custom_id | question_id | key | id'), 'id');
      if (id === undefined)
        throw new InputError('this request has no "custom_id", "question_id" or "id" to join it by');
      if (requests.has(id)) throw new InputError(`the id ${quoted([id])} is here twice: remove one`);
      requests.set(id, Array.isArray(fields.turns) ? questionsOf(fields, fields.turns) : requestOf(fields, reader));
    });
  }
  notes.flush();
  const unanswered = new Set(requests.keys());
  return {
    completeRow(row) {
      const id = row.id ?? row.dialog;
      if (id === undefined || 'messages' in row)
        throw new InputError(`only a reply with an "id" can be joined to the requests in ${path}`);
      const complete = requests.get(id);
      if (!complete) throw new InputError(`${path} has no request with the id ${quoted([id])}`);
      complete(row);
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
  if (contexts.completeRow) {
    throw new InputError('a leaderboard takes one context per line, or a "context" in each row of --references', {
      file,
    });
  }
  contexts.finish(corpus);
}

function requestOf(fields: Json, reader: MessageReader): Completion {
  const request = requestIn(fields) ?? requestIn(valueAt(fields, 'request | question | context'));
  if (!request)
    throw new InputError(
      `this row holds no request (found ${quoted(Object.keys(fields))}): add "messages" or "prompt"`,
    );
  const { messages, instructions: inMessages } = reader.chat(request.messages, 'messages');
  const [instructions, model] = [instructionsOf(request.instructions) ?? inMessages, nameOf(request.model)];
  return (row) => {
    row.context = messages.map(({ speaker, text }) => ({ speaker, text }));
    row.system ??= model;
    if (row.link) row.link.requested = model;
    if (instructions !== undefined) row.call = { ...row.call, instructions };
  };
}

/** A turn's context is the questions so far, with the earlier replies between them. */
function questionsOf({ reference, category }: Json, turns: unknown[]): Completion {
  const questions = turns.map((turn) => textOf(isObject(turn) ? turn.content : turn, 'turns'));
  return (row) => {
    const { turn = 1, context: replies = [] } = row;
    if (turn > questions.length)
      throw new InputError(`this is reply ${turn}, but its question has ${questions.length} turns`);
    const asked = questions.slice(0, turn).map((text): Said => ({ speaker: 'partner', text }));
    row.context = asked.flatMap((question, place) =>
      place < turn - 1 && replies[place] ? [question, replies[place]] : [question],
    );
    const gold: unknown = [reference].flat()[turn - 1];
    if (gold && typeof gold === 'string') row.references = [gold];
    if (category !== undefined) row.meta = { category, ...row.meta };
  };
}
