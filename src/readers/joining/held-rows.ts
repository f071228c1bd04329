import { joinAgentMessages, joinAgentUtterances } from '../../hierarchy/messages.js';
import type { Annotations, Message, Row } from '../../hierarchy/rows.js';
import { TextPool } from '../../hierarchy/text-pool.js';
import type { FileNotes } from '../notes.js';
import { joinChats } from './dialogs.js';
import type { LoggedChat } from './history.js';
import type { LinkedRow } from './link.js';

interface Held {
  readonly row: LinkedRow;
  readonly number: number;
}

/** The date that providers add to a model's name when it answers. */
const DATE_OF_MODEL = /[-@]\d[\d-]{3,}$/;

/** Holds the rows of one file that may belong with later ones, and all rows after them, so that their order is kept. */
export class HeldRows {
  private held: (Held | LoggedChat)[] = [];
  private readonly texts = new TextPool();
  /** For a model's name as a failed call may give it, the systems that answered. `undefined` has them all. */
  private readonly answering = new Map<string | undefined, Set<string | undefined>>();

  constructor(private readonly file: string) {}

  /** Says whether the row was held. */
  hold(row: LinkedRow, number: number): boolean {
    if (!isFailedCall(row)) this.noteAnswer(row);
    const { link } = row;
    if (!link && this.held.length === 0) return false;
    if ('messages' in row) row.messages = joinAgentMessages(row.messages, { file: this.file, line: row.line });
    shareTexts(row, this.texts);
    if (!link || link.join === 'never') this.held.push({ row, number });
    else this.held.push({ row, number, link, messages: messagesOf(row), repeated: 0, parent: undefined });
    return true;
  }

  *release(notes: FileNotes): Generator<{ row: Row; number: number }> {
    const { held } = this;
    this.held = [];
    this.texts.clear();
    for (const { row } of held) if (isFailedCall(row)) this.nameSystem(row, notes);
    const rowsOf = joinChats(
      held.filter((each) => 'messages' in each),
      notes,
    );
    held.reverse();
    for (let each = held.pop(); each; each = held.pop()) {
      for (const row of 'messages' in each ? rowsOf(each) : [each.row]) yield { row, number: each.number };
    }
  }

  private noteAnswer({ system, link }: LinkedRow): void {
    if (this.answering.get(link?.requested)?.has(system)) return;
    for (const name of [undefined, system, link?.requested, system?.replace(DATE_OF_MODEL, '')]) {
      this.answering.set(name, (this.answering.get(name) ?? new Set()).add(system));
    }
  }

  /** A failed call names no model, or only the one asked for. As a system apart, it would hide the model's failures. */
  private nameSystem(row: LinkedRow, notes: FileNotes): void {
    const systems = this.answering.get(row.system);
    if (systems?.size === 1) [row.system] = systems;
    else if (systems && !systems.has(row.system)) {
      notes.line = row.line;
      notes.count('failed calls that could be of several of the models, and so are a system of their own');
    }
  }
}

function isFailedCall(row: Row): boolean {
  return ('messages' in row ? row.messages.at(-1) : row)?.call?.error !== undefined;
}

function messagesOf(row: Row): Message[] {
  if ('messages' in row)
    return row.messages.slice(0, row.messages.findLastIndex(({ speaker }) => speaker === 'agent') + 1);
  const { context = [], response: text, references, ratings, meta, call, signals, referenceSignals, notices } = row;
  row.context = undefined;
  return [
    ...joinAgentUtterances(context),
    { speaker: 'agent', text, references, ratings, meta, call, signals, referenceSignals, notices },
  ];
}

/** Makes a row that is held for long use the pool's texts, and drops what its context has besides speech. */
export function shareTexts(row: Row, texts: TextPool): void {
  const share = (annotations: Annotations): void => {
    if (annotations.meta) annotations.meta = texts.internWithin(annotations.meta);
    if (annotations.call) annotations.call = texts.internWithin(annotations.call);
  };
  share(row);
  if ('messages' in row) {
    for (const message of row.messages) {
      message.text = texts.intern(message.text);
      share(message);
    }
  } else {
    row.response = texts.intern(row.response);
    row.context = row.context?.map(({ speaker, text }) => ({ speaker, text: texts.intern(text) }));
  }
}
