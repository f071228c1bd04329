import { InputError } from '../../errors.js';
import type { Call } from '../../hierarchy/call.js';
import type { DialogRow, Message } from '../../hierarchy/rows.js';
import type { LocatedRecord } from '../containers/container.js';
import { definedFields, instructionsOf } from '../fields/call-fields.js';
import { type Columns, parseMap, RIVALS_OF_RESPONSE } from '../fields/columns.js';
import type { Chat } from '../fields/messages.js';
import { plainName, quoted } from '../fields/names.js';
import { endsInToolCall } from '../fields/transcript.js';
import { isAbsent } from '../fields/values.js';
import type { Link, LinkedRow } from '../joining/link.js';
import { locate } from '../located.js';
import { EmptyKeys } from './empty-keys.js';
import { RowFields } from './row-fields.js';
import { sessionAndTime, turnRows } from './turn-rows.js';

/** Reads rows in dialeval's two shapes. Other layouts give it their names for the columns. */
export class RowReader extends RowFields {
  private readonly mapped = parseMap(this.input.options.map);
  private readonly emptyKeys = new EmptyKeys();
  /** The first lines whose messages end with the partner's, with a response field beside them and without. */
  private readonly awaiting: { answered?: number; unanswered?: number } = {};
  /** The rows of messages with an error and no response field. Only other rows tell whether their history is scored. */
  private readonly failedChats: Link[] = [];

  /** A record gives several rows where its reply has several choices. */
  take(record: LocatedRecord, number = record.line): LinkedRow[] {
    const rows = this.rows(record, number);
    if (this.input.cells) this.emptyKeys.check(rows[0], record.line);
    return rows;
  }

  /** Refuses a file in which a later row showed that an earlier one lacks something. */
  finish(): [] {
    const { path: file } = this.input;
    const { answered, unanswered: line } = this.awaiting;
    if (answered !== undefined && line !== undefined) throw locate(unanswered(answered), { file, line });
    for (const link of this.failedChats) link.lastTurnOnly = answered !== undefined;
    this.emptyKeys.finish(file);
    return [];
  }

  private rows(record: LocatedRecord, number: number): LinkedRow[] {
    const { line, fields } = record;
    const columns = this.columns(fields);
    const { of } = columns;
    // With no response beside them, Gemini's `contents` are the whole chat.
    const contents = of.response === undefined && of.request === 'contents' ? of.request : undefined;
    const listed = of.messages ?? [of.dialog, contents].find((name) => Array.isArray(fields[name ?? '']));
    const items = listed === undefined ? undefined : this.values.list(fields[listed], listed);
    if (listed === undefined || items === undefined)
      return turnRows(this, record, number, columns, this.exchange.sent(fields, columns));

    const own = listed === of.dialog ? { ...columns, of: { ...of, dialog: undefined } } : columns;
    const chat = this.exchange.messages.chat(items, listed);
    const last = chat.messages.at(-1);
    const response = of.response === undefined ? undefined : fields[of.response];
    const hasResponse = !isAbsent(response) && (response !== '' || !this.input.cells);
    const awaitsAnswer = last?.speaker !== 'agent' || (endsInToolCall(last) && (hasResponse || last.text === ''));
    if (awaitsAnswer && of.response !== undefined) {
      this.awaiting.answered ??= line;
      return turnRows(this, record, number, own, {
        messages: chat.messages,
        instructions: chat.instructions,
        isChat: true,
      });
    }
    const error = last?.speaker === 'agent' && last.text.trim() ? undefined : this.exchange.failure(fields, columns);
    if (last?.speaker !== 'agent' && error === undefined) {
      if (this.awaiting.answered !== undefined) throw unanswered(this.awaiting.answered);
      this.awaiting.unanswered ??= line;
    } else if (hasResponse) {
      if (['response', ...RIVALS_OF_RESPONSE].includes(plainName(of.response ?? '')) || this.mapped.get('response')) {
        const both = quoted([of.response ?? '', listed], ' and the last of ');
        throw new InputError(
          `${both} could each be the response: remove one, or ignore the first with --map response=`,
        );
      }
      this.input.notes.once(`the agent's ${quoted([listed])} are scored, not ${quoted([of.response ?? ''])}`);
    }
    const row = this.dialogRow(record, own, error === undefined ? chat : withFailedTurn(chat, error));
    const link: Link = { join: 'if-growing', ...sessionAndTime(fields, columns) };
    if (error !== undefined) this.failedChats.push(link);
    return [Object.assign(row, { link })];
  }

  private dialogRow({ line, fields }: LocatedRecord, columns: Columns, { messages }: Chat): DialogRow {
    const { of } = columns;
    const last = messages.findLast(({ speaker }) => speaker === 'agent');
    if (!last) throw new InputError('no message is from the agent: name its role with --agent-speaker');
    const { references, ratings, meta, signals, referenceSignals } = this.annotations(fields, columns);
    if (references?.length && messages.at(-1) !== last) {
      throw new InputError(
        'the reference follows a message that has no answer: add "response", or move it into a message',
      );
    }
    if (references?.length && !last.references) last.references = references;
    last.signals ??= signals;
    last.referenceSignals ??= referenceSignals;
    const { system, prompt } = this.systems.read(fields, columns, true);
    const call = this.exchange.call(fields, columns, instructionsOf(prompt));
    if (call) shareCall(messages, call);
    const dialogRatings = this.dialogRatings(fields, columns);
    const unused = (['context', 'turn'] as const)
      .flatMap((role) => of[role] ?? [])
      .filter((name) => !isAbsent(fields[name]))
      .map((name): [string, unknown] => [name, fields[name]]);
    if (prompt !== undefined) unused.unshift(['system_prompt', prompt]);
    return {
      line,
      system,
      agent: this.id(fields, columns, 'agent'),
      dialog: this.id(fields, columns, 'dialog'),
      id: this.id(fields, columns, 'id'),
      messages,
      dialogRatings: (ratings ?? dialogRatings) && { ...ratings, ...dialogRatings },
      meta: unused.length ? { ...Object.fromEntries(unused), ...meta } : meta,
    };
  }
}

function withFailedTurn({ messages, instructions }: Chat, error: string): Chat {
  const last = messages.at(-1);
  if (last?.speaker === 'agent') last.call = { ...last.call, error };
  else messages.push({ speaker: 'agent', text: '', call: { ...(instructions && { instructions }), error } });
  return { messages };
}

/** A row's instructions and knowledge hold for all its turns. Its tool calls and expectations are of the last. */
function shareCall(messages: readonly Message[], { toolCalls, expect, ...shared }: Call): void {
  const spoken = messages.filter(({ speaker }) => speaker === 'agent');
  for (const message of spoken) {
    const own = message === spoken.at(-1) ? definedFields({ toolCalls, expect }) : undefined;
    message.call = message.call || own ? { ...shared, ...own, ...message.call } : shared;
  }
}

function unanswered(answeredLine: number): InputError {
  return new InputError(
    `the messages end with the partner's, and the response that line ${answeredLine} has is missing here: add it, or "" for a blank one`,
  );
}
