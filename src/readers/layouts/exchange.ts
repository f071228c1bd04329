import { InputError } from '../../errors.js';
import type { Call } from '../../hierarchy/call.js';
import { joinAgentMessages } from '../../hierarchy/messages.js';
import type { Message } from '../../hierarchy/rows.js';
import { callOf, errorOf, failedStatus, instructionsOf, knowledgeIn } from '../fields/call-fields.js';
import { type Columns, parseMap } from '../fields/columns.js';
import { responseWithin } from '../fields/hints.js';
import { isObject, type Json } from '../fields/literals.js';
import { withEarlierCall } from '../fields/measures.js';
import { type Chat, MessageReader } from '../fields/messages.js';
import { plainName, quoted, type Role } from '../fields/names.js';
import { endsInToolCall, NO_ANSWER_FOLLOWED, TOOL_WITHOUT_ANSWER } from '../fields/transcript.js';
import { isAbsent, textOf, type Values, wrongType } from '../fields/values.js';
import type { Choice, Reply } from '../providers/replies.js';
import { requestIn } from '../providers/requests.js';
import type { InputFile } from './layout.js';

/** What a row says was sent to the chatbot. */
export interface Sent extends Partial<Chat> {
  /** Says that the messages came as a chat, and so may be a history that other rows share. */
  readonly isChat?: boolean;
  /** The model that a provider's request asked for. */
  readonly model?: unknown;
  /** Says that the column `context` holds retrieved passages. */
  readonly contextIsKnowledge?: boolean;
}

const NOTHING: Sent = {};

/** Reads the two sides of a row's call to a chatbot: what was sent, and what came back. */
export class ExchangeReader {
  readonly messages: MessageReader;
  private readonly mapped: ReadonlyMap<Role, string>;

  constructor(
    private readonly input: InputFile,
    private readonly values: Values,
  ) {
    this.messages = new MessageReader(input.options, input.notes);
    this.mapped = parseMap(input.options.map);
  }

  /** What came before the response, from a row's context, its question or request, or both. */
  sent(fields: Json, { of }: Columns): Sent {
    const column = this.mapped.has('context') && !this.mapped.has('request') ? undefined : of.request;
    const given = column === undefined ? undefined : fields[column];
    const asked = column === undefined || isAbsent(given) ? undefined : this.request(given, column);
    const sent = this.withContext(fields, of, asked, column ?? '');
    if (!asked?.messages || column === undefined || this.isCertain(column)) return sent;
    if (sent.messages?.at(-1) === asked.messages.at(-1)) {
      this.input.notes.once(`${quoted([column])} is read as what the partner said (--map request= ignores it)`);
    } else if (plainName(of.context ?? '') === 'prompt' && !holds(sent, asked)) {
      this.input.notes.once(
        `${quoted([of.context ?? ''])} is read as what the partner said, not ${quoted([column])}: if it is the system prompt, use --map instructions=${of.context}`,
      );
    }
    return sent;
  }

  /** Joins what the `column` asked with the row's context, or chooses between the two. */
  private withContext(fields: Json, of: Columns['of'], asked: Sent | undefined, column: string): Sent {
    const items = of.context === undefined ? undefined : this.values.list(fields[of.context], of.context);
    if (of.context === undefined || !items) return asked ?? NOTHING;
    if (!asked?.messages) return this.messages.context(items, of.context);

    const isDeclared = this.mapped.has('request');
    const last = items.at(-1);
    const repeatsContext =
      typeof last === 'string' && last.trim() !== '' && asked.messages.at(-1)?.text.includes(last.trim());
    if (!isDeclared && (plainName(of.context) === 'prompt' || repeatsContext))
      return this.messages.context(items, of.context);
    const mayBePassages =
      plainName(of.context) === 'context' &&
      !this.mapped.has('context') &&
      plainName(of.knowledge ?? '') !== 'knowledge';
    if (
      mayBePassages &&
      !items.some((item) => Array.isArray(item) || (isObject(item) && (item.role ?? item.from ?? item.speaker)))
    ) {
      this.input.notes.once(
        `beside ${quoted([column])}, ${quoted([of.context])} is read as passages: if it is the dialog so far, use --map context=${of.context}`,
      );
      return { ...asked, contextIsKnowledge: true };
    }
    // Texts alternate backwards from the partner, so an even number of them stops just before the question.
    const isTexts = items.every((item) => typeof item === 'string');
    const history = this.messages.context(
      isTexts && (isDeclared || items.length % 2 === 0) ? [...items, ''] : items,
      of.context,
    );
    const earlier = history.messages.slice(0, isTexts ? items.length : undefined);
    if (!isDeclared && (asked.isChat || earlier.at(-1)?.speaker === 'partner')) return history;
    return {
      ...asked,
      messages: [...earlier, ...asked.messages],
      instructions: history.instructions ?? asked.instructions,
    };
  }

  /** What a row's own fields say of its call. These win over what was sent. */
  call(fields: Json, { of }: Columns, instructions?: string, contextIsKnowledge = false): Call | undefined {
    const hasFields = (of.instructions ?? of.knowledge ?? of.tool_calls ?? of.expect) !== undefined;
    const own = hasFields
      ? callOf((role) => (of[role] === undefined ? undefined : fields[of[role]]), this.input.notes)
      : undefined;
    const knowledge =
      contextIsKnowledge && of.knowledge === undefined ? knowledgeIn(fields[of.context ?? '']) : undefined;
    if (instructions === undefined && !knowledge) return own;
    return { ...(instructions !== undefined && { instructions }), ...(knowledge && { knowledge }), ...own };
  }

  /** Why a row says that its call failed. */
  failure(fields: Json, { of, details }: Columns): string | undefined {
    const error = of.error === undefined ? undefined : errorOf(fields[of.error]);
    return error ?? (details.status === undefined ? undefined : failedStatus(fields[details.status]));
  }

  /**
   * The agent's turn, once for each choice of the reply; none where the row has neither a response nor a failure. `steps`
   * are the agent's messages at the end of the history, with which it called tools for this turn.
   */
  answers(
    fields: Json,
    columns: Columns,
    reply: Reply | undefined,
    steps: readonly Message[],
    call: Call | undefined,
  ): Message[] {
    const name = columns.of.response ?? 'response';
    const found = columns.of.response === undefined ? undefined : fields[name];
    const given =
      isObject(found) && Object.keys(found).length === 0 && this.failure(fields, columns) ? undefined : found;
    if (!reply && !isAbsent(given) && typeof given !== 'string') {
      const [path, { problem }] = [isObject(given) && responseWithin(given, name), wrongType(name, 'text', given)];
      throw new InputError(path ? `${problem} (try --map response=${path})` : problem);
    }
    const text = reply || isAbsent(given) ? undefined : textOf(given, name);
    if (text?.trim() && steps.length === 0) return [{ speaker: 'agent', text, call }];
    const failure = text?.trim()
      ? undefined
      : (this.failure(fields, columns) ?? (call?.toolCalls && !reply ? TOOL_WITHOUT_ANSWER : undefined));
    if (!reply && text === undefined && failure === undefined && steps.length === 0) return [];

    return (reply?.choices ?? [undefined]).map((choice: Choice | undefined) => {
      const said = choice
        ? this.messages.reply(choice.messages, name).filter(({ speaker }) => speaker === 'agent')
        : [];
      if (text !== undefined) said.push({ speaker: 'agent', text });
      const goesOn = said.some((message) => message.text.trim());
      const earlier = steps.map(({ text, call, notices }): Message => {
        return {
          speaker: 'agent',
          text,
          call,
          notices: notices?.filter((each) => !goesOn || each !== NO_ANSWER_FOLLOWED),
        };
      });
      const all = [...earlier, ...said];
      const [turn]: Message[] =
        all.length > 1
          ? joinAgentMessages(all, { file: this.input.path })
          : [all.at(0) ?? { speaker: 'agent', text: '' }];
      const error = turn.text.trim()
        ? undefined
        : (failure ?? choice?.error ?? turn.call?.error ?? (said.length > 0 ? undefined : 'the reply has no content'));
      const merged =
        (turn.call ?? error) === undefined ? call : { ...turn.call, ...call, ...(error !== undefined && { error }) };
      return {
        ...turn,
        text: error === undefined ? turn.text : '',
        call: merged,
        meta: turn.meta && withEarlierCall(undefined, turn.meta),
      };
    });
  }

  /** A column that is only named like a request may hold anything, and is then metadata alone. */
  private isCertain(column: string): boolean {
    return this.mapped.has('request') || column === 'request';
  }

  private request(given: unknown, column: string): Sent | undefined {
    const request = requestIn(given);
    if (!request) {
      const isEmpty = typeof given === 'string' || (Array.isArray(given) && given.length === 0);
      if (this.mapped.has('request') && !isEmpty) throw wrongType(column, 'text, messages or a request', given);
      if (column === 'request' && !isEmpty)
        this.input.notes.count('rows whose "request" holds no messages (--map request= takes the path to them)');
      return undefined;
    }
    try {
      const { messages, instructions } = this.messages.chat(request.messages, column);
      const isChat = request.messages[0].content !== given;
      return {
        messages,
        instructions: instructionsOf(request.instructions) ?? instructions,
        model: request.model,
        isChat,
      };
    } catch (error) {
      if (this.isCertain(column) || !(error instanceof InputError) || error.problem.includes('limit of')) throw error;
      this.input.notes.count(
        `rows whose ${quoted([column])} could not be read as messages, and is only metadata`,
        error.problem,
      );
      return undefined;
    }
  }
}

/** Whether what was sent ends with a text that has the question in it, as a filled-in template does. */
function holds(sent: Sent, asked: Sent): boolean {
  return sent.messages?.at(-1)?.text.includes(asked.messages?.at(-1)?.text.trim() ?? '') ?? false;
}

/** Splits off the agent's messages at the end of a history, if their last act was to call a tool. */
export function splitSteps(messages: Message[] | undefined): { context: Message[] | undefined; steps: Message[] } {
  const last = messages?.at(-1);
  if (!messages || last?.speaker !== 'agent' || !endsInToolCall(last)) return { context: messages, steps: [] };
  const start = messages.findLastIndex(({ speaker }) => speaker === 'partner') + 1;
  return { context: messages.slice(0, start), steps: messages.slice(start) };
}
