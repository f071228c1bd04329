/** What adapters make of their formats. Nothing that comes after them looks at a file's own fields. */
import type { InputError } from '../errors.js';
import type { ToolCall } from '../hierarchy/call.js';
import type { Ratings } from '../hierarchy/levels.js';
import type { Message } from '../hierarchy/rows.js';
import type { Numbers } from './fields/measures.js';
import type { InputFile } from './input-file.js';

/** Where a record is. Its `number` counts the file's records, and names a dialog that has no name. */
export interface Place {
  readonly file: InputFile;
  readonly line: number;
  readonly number: number;
}

/** What places a call in the hierarchy, as far as the file says. */
export interface Keys {
  system?: string;
  agent?: string;
  dialog?: string;
  turn?: number;
  id?: string;
  dialogRatings?: Ratings;
  /** Calls of different sessions never join. */
  session?: string;
  /** In milliseconds. */
  time?: number;
}

/** One reply of a chatbot, and what came before it. */
export interface LoggedCall extends Keys {
  readonly place: Place;
  history: Message[];
  /** What the user got. Its `call` has the instructions, knowledge and tools, and says how the reply ended. */
  reply: Message;
  /** Set where the record is a whole dialog, so that the replies in `history` are turns too. It holds what the partner said last. */
  closing?: Message[];
  /** Says that `dialog` is only made of the record's number. */
  numbered?: boolean;
  /**
   * How the call finds the others of its dialog. Without this it stands alone, or where its keys put it.
   * - `always`: it is one call to a provider, and joins those of its session and the one that its history ends with.
   * - `history`: it is a row with a chat, which may go on from another row or be a dialog of its own.
   */
  joins?: 'always' | 'history';
  /** The `id` of the call that this one goes on from. */
  previous?: string;
  /** The model that was asked for. The one that answered often has a date added to its name. */
  requested?: string;
  /** Says that the log has no model for this reply, so that it belongs to the system that gave the others. */
  lacksModel?: boolean;
}

/** One step of the work on a request, as a tracing tool records it. */
export interface Span {
  readonly place: Place;
  /** An `outer` span may be the whole request, with what the user sent and what the user got. */
  readonly kind: 'model' | 'outer' | 'retriever' | 'tool' | 'other';
  readonly trace: string;
  readonly id?: string;
  readonly parent?: string;
  readonly time?: number;
  readonly session?: string;
  readonly scores?: Numbers;
  readonly error?: string;
  /** A call for each choice of the reply, or why they cannot be read. */
  readonly calls?: LoggedCall[] | InputError;
  /** The texts inside an outer span's output, where that is an object of the application's own. */
  readonly outputs?: readonly string[];
  readonly passages?: readonly string[];
  readonly toolCall?: ToolCall;
}

/** The error of a request whose log shows neither a reply nor why there is none. */
export const NO_REPLY = 'the request ended with no reply';

/** A call's history, its reply and what followed. */
export function messagesOf({ history, reply, closing = [] }: LoggedCall): Message[] {
  return [...history, reply, ...closing];
}
