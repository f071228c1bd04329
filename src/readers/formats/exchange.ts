import { InputError } from '../../errors.js';
import { type Call, TOOL_WITHOUT_ANSWER } from '../../hierarchy/call.js';
import { joinAgentMessages } from '../../hierarchy/messages.js';
import type { Annotations, Message } from '../../hierarchy/rows.js';
import type { Keys, LoggedCall, Place } from '../call.js';
import { definedFields, endingOf, instructionsOf } from '../fields/call-fields.js';
import { withDialogExpectations } from '../fields/expectations.js';
import { responseWithin } from '../fields/hints.js';
import { timeOf, tokenCounts, withEarlierCall, withoutCosts } from '../fields/measures.js';
import type { Chat } from '../fields/messages.js';
import { valueAt } from '../fields/paths.js';
import { endsInToolCall, NO_ANSWER_FOLLOWED } from '../fields/transcript.js';
import { isAbsent, nameOf, textOf, wrongType } from '../fields/values.js';
import type { InputFile } from '../input-file.js';
import { modelOf, replyIn, usageOf } from '../providers/replies.js';
import { requestIn } from '../providers/requests.js';

/** What was sent to the chatbot. */
export interface Sent extends Chat {
  /** Says that the messages came as a chat, and so may be a history that other rows share. */
  readonly isChat?: boolean;
  /** The model that a provider's request asked for. */
  readonly model?: string;
}

type CallFields = { -readonly [Name in Exclude<keyof Call, 'finish'>]?: Call[Name] };

/** What an adapter knows of one record, with the reply still in its provider's wrapping. */
export interface Exchange extends Keys, Omit<Annotations, 'call' | 'notices'>, CallFields {
  sent?: Sent;
  /** A text, or what any provider sends back. */
  response?: unknown;
  finishReason?: unknown;
  /** A whole dialog, in place of `sent` and `response`. */
  chat?: Chat;
}

/** A question, a list of messages, or any provider's request. Anything else gives nothing. */
export function sentIn(given: unknown, name: string, file: InputFile): Sent | undefined {
  const request = requestIn(given);
  if (!request) return undefined;
  const { messages, instructions } = file.messages.chat(request.messages, name);
  return {
    messages,
    instructions: instructionsOf(request.instructions) ?? instructions,
    model: nameOf(request.model),
    isChat: request.messages[0].content !== given,
  };
}

/** The call that an exchange is, once for each choice of its reply; none where it has neither a reply nor a failure. */
export function callsOf(exchange: Exchange, place: Place, name = 'response'): LoggedCall[] {
  if (exchange.chat) return [dialogCall(exchange, exchange.chat, place)];
  const { response } = exchange;
  const wrapped = replyIn(response);
  if (!wrapped && !isAbsent(response) && typeof response !== 'string') throw notText(response, name);
  const { messages } = place.file;
  const sent: Sent | undefined =
    wrapped?.history && !exchange.sent?.isChat
      ? { ...exchange.sent, ...messages.chat(wrapped.history, name) }
      : exchange.sent;
  const [history, steps] = splitSteps(sent?.messages ?? []);
  const body = wrapped?.body;
  const own = callFields(exchange, sent?.instructions ?? instructionsOf(body?.instructions));
  const text = wrapped || isAbsent(response) ? undefined : textOf(response, name);
  // A row that gives tool calls and no text says that the agent got no further.
  const error = exchange.error ?? (exchange.toolCalls && !wrapped && !text?.trim() ? TOOL_WITHOUT_ANSWER : undefined);
  const isAwaited = place.file.options.repliesAreOptional && history.length > 0;
  if (!wrapped && text === undefined && error === undefined && steps.length === 0 && !isAwaited) return [];

  const { system, agent, dialog, turn, id, dialogRatings, session, time, finishReason } = exchange;
  const joins = turn !== undefined ? undefined : wrapped ? 'always' : sent?.isChat ? 'history' : undefined;
  const callOf = (reply: Message): LoggedCall => ({
    place,
    system: system ?? sent?.model,
    agent,
    dialog,
    turn,
    id,
    dialogRatings,
    session,
    time,
    history,
    reply,
    joins,
    requested: sent?.model,
  });
  if (!wrapped) {
    const isPlain = text !== undefined && steps.length === 0 && error === undefined && finishReason === undefined;
    const said: Message[] = text === undefined ? [] : [{ speaker: 'agent', text, call: isPlain ? own : undefined }];
    return [
      callOf(annotated(isPlain ? said[0] : replyOf(steps, said, own, error, finishReason), exchange, exchange.meta)),
    ];
  }

  const calls = wrapped.choices.map((choice): LoggedCall => {
    const said = messages.reply(choice.messages, name).filter(({ speaker }) => speaker === 'agent');
    const reply = replyOf(steps, said, own, error ?? choice.error, finishReason ?? choice.finishReason);
    const meta = { ...withEarlierCall(undefined, reply.meta), ...tokenCounts(usageOf(wrapped)), ...exchange.meta };
    return Object.assign(callOf(annotated(reply, exchange, meta)), {
      system: system ?? nameOf(modelOf(wrapped)) ?? sent?.model,
      time: time ?? timeOf(valueAt(body, 'created | created_at | create_time')),
      previous: nameOf(body?.previous_response_id),
    });
  });
  if (calls.length > 1) separateChoices(calls);
  return calls;
}

function annotated(
  { speaker, text, call, notices, toolCallId }: Message,
  exchange: Exchange,
  meta: Message['meta'],
): Message {
  const { references, ratings, signals, referenceSignals } = exchange;
  return { speaker, text, call, notices, toolCallId, meta, references, ratings, signals, referenceSignals };
}

/** The agent's turn. `steps` are its messages at the end of the history, with which it called tools for this turn. */
function replyOf(
  steps: Message[],
  said: Message[],
  own: Call | undefined,
  failure?: string,
  reason?: unknown,
): Message {
  const goesOn = said.some(({ text }) => text.trim());
  const earlier = steps.map(({ speaker, text, call, toolCallId, notices }): Message => {
    return {
      speaker,
      text,
      call,
      toolCallId,
      notices: notices?.filter((notice) => !goesOn || notice !== NO_ANSWER_FOLLOWED),
    };
  });
  const all = [...earlier, ...said];
  const [turn]: Message[] = all.length > 0 ? joinAgentMessages(all) : [{ speaker: 'agent', text: '' }];
  const isBlank = turn.text.trim() === '';
  const ending = endingOf(reason, isBlank);
  const error =
    failure ??
    ending?.error ??
    turn.call?.error ??
    (isBlank && said.length === 0 ? 'the reply has no content' : undefined);
  const call = definedFields({ ...turn.call, ...own, ...ending, error });
  return { ...turn, text: isBlank && error !== undefined ? '' : turn.text, call };
}

/** Each choice after the first is a dialog of its own. The call's tokens and time stay with the first. */
function separateChoices([{ place, dialog, turn, id }, ...others]: LoggedCall[]): void {
  place.file.notes.count('replies with several choices, each of which is scored as a dialog of its own');
  const name = dialog !== undefined && turn === undefined ? `${dialog}:${id ?? place.number}` : (dialog ?? id);
  others.forEach((call, count) => {
    const choice = count + 2;
    Object.assign(call, {
      dialog: `${name ?? place.number}#${choice}`,
      numbered: name === undefined,
      joins: undefined,
    });
    call.reply.meta = { ...withoutCosts(call.reply.meta), choice };
  });
}

/** A dialog's instructions, knowledge and metadata hold for all its turns. The last turn gets the rest of an exchange. */
function dialogCall(exchange: Exchange, chat: Chat, place: Place): LoggedCall {
  const { system, agent, dialog, id, session, time, error, references, ratings, meta, instructions, knowledge } =
    exchange;
  const isUnanswered =
    (error !== undefined || place.file.options.repliesAreOptional) && chat.messages.at(-1)?.speaker !== 'agent';
  const failed: Message = { speaker: 'agent', text: '', call: definedFields({ instructions: chat.instructions }) };
  const given = isUnanswered ? [...chat.messages, failed] : chat.messages;
  const end = given.findLastIndex(({ speaker }) => speaker === 'agent');
  if (end < 0) throw new InputError('no message is from the agent: name its role with --agent-speaker');
  if (references?.length && end < given.length - 1)
    throw new InputError(
      'the reference follows a message that has no answer: add "response", or move it into a message',
    );

  const last = given[end];
  const ending = { ...endingOf(exchange.finishReason, !last.text.trim()), ...definedFields({ error }) };
  const expect = exchange.expect && { expect: withDialogExpectations(last.call?.expect, exchange.expect) };
  last.call = definedFields({ ...callFields(exchange), ...last.call, ...ending, ...expect });
  last.references ??= references?.length ? references : undefined;
  last.signals ??= exchange.signals;
  last.referenceSignals ??= exchange.referenceSignals;
  const history = joinAgentMessages(given);
  const shared = definedFields({ instructions, knowledge });
  for (const message of shared || meta ? history : []) {
    if (message.speaker !== 'agent') continue;
    message.call = shared && message.call ? { ...shared, ...message.call } : (message.call ?? shared);
    message.meta = message.meta ? { ...meta, ...message.meta } : meta;
  }
  const [reply, ...closing] = history.splice(history.length - given.length + end);
  const dialogRatings = (ratings ?? exchange.dialogRatings) && { ...ratings, ...exchange.dialogRatings };
  return { place, system, agent, dialog, id, dialogRatings, session, time, history, reply, closing };
}

function callFields({ instructions: own, knowledge, toolCalls, expect }: Exchange, sent?: string): Call | undefined {
  const instructions = own ?? sent;
  return (instructions ?? knowledge ?? toolCalls ?? expect) === undefined
    ? undefined
    : definedFields({ instructions, knowledge, toolCalls, expect });
}

/** Splits off the agent's messages at the end of a history, if their last act was to call a tool. */
function splitSteps(messages: Message[]): [history: Message[], steps: Message[]] {
  const last = messages.at(-1);
  if (last?.speaker !== 'agent' || !endsInToolCall(last)) return [messages, []];
  const start = messages.findLastIndex(({ speaker }) => speaker === 'partner') + 1;
  return [messages.slice(0, start), messages.slice(start)];
}

function notText(response: unknown, name: string): InputError {
  const [path, { problem }] = [responseWithin(response, name), wrongType(name, 'text', response)];
  return new InputError(path && !Array.isArray(response) ? `${problem} (try --map response=${path})` : problem);
}
