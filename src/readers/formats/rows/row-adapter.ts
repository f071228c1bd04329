import { InputError } from '../../../errors.js';
import type { LoggedCall, Place } from '../../call.js';
import { type Columns, RIVALS_OF_RESPONSE } from '../../fields/columns.js';
import { missingResponse } from '../../fields/hints.js';
import { isObject, type Json } from '../../fields/literals.js';
import { plainName, quoted } from '../../fields/names.js';
import { endsInToolCall } from '../../fields/transcript.js';
import { isAbsent, wrongType } from '../../fields/values.js';
import { locate } from '../../located.js';
import { repairedReply } from '../../submission.js';
import { callsOf, type Exchange } from '../exchange.js';
import type { Adapter } from '../format.js';
import { EmptyKeys } from './empty-keys.js';
import { RowFields } from './row-fields.js';
import { readSent } from './sent.js';
import { SystemField } from './system-field.js';

/** Reads rows in dialeval's two shapes: a turn, or a whole dialog. A data set may give it its names for the columns. */
export class RowAdapter extends RowFields implements Adapter {
  private readonly systems = new SystemField(this.file);
  private readonly emptyKeys = new EmptyKeys();
  /** The first lines whose messages end with the partner's, with a response field beside them and without. */
  private readonly awaiting: { answered?: number; unanswered?: number } = {};
  /** The rows of messages with an error and no response field. Only other rows tell whether their history is scored. */
  private readonly failedChats: LoggedCall[] = [];

  take(fields: Json, place: Place): LoggedCall[] {
    const calls = this.calls(fields, place);
    if (this.file.cells) this.emptyKeys.check(calls[0], place.line);
    return calls;
  }

  /** Refuses a file in which a later row showed that an earlier one lacks something. */
  finish(): [] {
    const { answered, unanswered: line } = this.awaiting;
    if (answered !== undefined && line !== undefined)
      throw locate(unanswered(answered), { file: this.file.path, line });
    if (answered !== undefined) for (const call of this.failedChats) call.closing = undefined;
    this.emptyKeys.finish(this.file.path);
    return [];
  }

  private calls(fields: Json, place: Place): LoggedCall[] {
    const { file } = this;
    let columns = this.columns(fields);
    const { of } = columns;
    // With no response beside them, Gemini's `contents` are the whole chat.
    const contents = of.response === undefined && of.request === 'contents' ? of.request : undefined;
    const listed = of.messages ?? [of.dialog, contents].find((name) => name && Array.isArray(fields[name]));
    const items = listed === undefined ? undefined : file.values.list(fields[listed], listed);
    if (items && listed === of.dialog) columns = { ...columns, of: { ...of, dialog: undefined } };
    const exchange = this.exchange(fields, columns);
    if (listed === undefined || !items) {
      readSent(exchange, fields, columns, file);
      return this.turn(exchange, fields, place, columns);
    }

    const chat = file.messages.chat(items, listed);
    const last = chat.messages.at(-1);
    const hasResponse = !isAbsent(exchange.response) && (exchange.response !== '' || !file.cells);
    const awaitsAnswer = last?.speaker !== 'agent' || (endsInToolCall(last) && (hasResponse || last.text === ''));
    if (awaitsAnswer && of.response !== undefined) {
      this.awaiting.answered ??= place.line;
      exchange.sent = { messages: chat.messages, instructions: chat.instructions, isChat: true };
      return this.turn(exchange, fields, place, columns);
    }
    if (last?.speaker !== 'agent' && exchange.error === undefined) {
      if (this.awaiting.answered !== undefined) throw unanswered(this.awaiting.answered);
      this.awaiting.unanswered ??= place.line;
    } else if (hasResponse) {
      const both = quoted([of.response ?? '', listed], ' and the last of ');
      if (['response', ...RIVALS_OF_RESPONSE].includes(plainName(of.response ?? '')) || file.mapped.get('response'))
        throw new InputError(
          `${both} could each be the response: remove one, or ignore the first with --map response=`,
        );
      file.notes.once(`the agent's ${quoted([listed])} are scored, not ${quoted([of.response ?? ''])}`);
    }
    const unused = [of.context, of.turn].filter(
      (name): name is string => name !== undefined && !isAbsent(fields[name]),
    );
    if (unused.length > 0)
      exchange.meta = { ...Object.fromEntries(unused.map((name) => [name, fields[name]])), ...exchange.meta };
    exchange.chat = chat;
    this.systems.read(exchange, fields, columns);
    const [call] = callsOf(exchange, place);
    call.joins = 'history';
    if (exchange.error !== undefined && !call.reply.text) this.failedChats.push(call);
    return [call];
  }

  /** The calls of a row that is one turn. `hasPromptField` says that the format's `system` is a prompt. */
  turn(exchange: Exchange, fields: Json, place: Place, columns: Columns, hasPromptField = false): LoggedCall[] {
    const { of, details, moreReferences } = columns;
    const { response } = exchange;
    const { notes, format } = this.file;
    if (exchange.error !== undefined && isObject(response) && Object.keys(response).length === 0)
      exchange.response = undefined;
    if (this.file.options.submissionIds && of.response !== undefined)
      exchange.response = repairedReply(exchange.response, exchange.error === undefined, this.file);
    this.systems.read(exchange, fields, columns, hasPromptField);
    const calls = callsOf(exchange, place, of.response);
    if (calls.length === 0) {
      const remedy = 'write "" for a blank response, or leave the row out with --skip-invalid';
      if (of.response !== undefined) throw new InputError(`${quoted([of.response])} is null: ${remedy}`);
      if (of.messages !== undefined) throw wrongType(of.messages, 'a list of messages', fields[of.messages]);
      throw missingResponse(fields, [...Object.values(of), ...moreReferences]);
    }
    if (response === '' && format === 'xlsx')
      notes.count('blank responses, which may be error cells or formulas that were never computed');
    if (details.session !== undefined && of.dialog === undefined && !calls[0].joins && exchange.error === undefined)
      notes.once(`each row is a dialog of its own: to join them, use --map dialog=${details.session}`);
    return calls;
  }
}

function unanswered(answeredLine: number): InputError {
  return new InputError(
    `the messages end with the partner's, and the response that line ${answeredLine} has is missing here: add it, or "" for a blank one`,
  );
}
