import { InputError, type Location } from '../errors.js';
import { type Call, isOnlySilence } from './call.js';
import { field, type Ratings } from './levels.js';
import type { Message, Said } from './rows.js';

const hasEntries = (fields: object | undefined): boolean => fields !== undefined && Object.keys(fields).length > 0;

const joinTexts = (first: string, second: string): string => (first && second ? `${first} ${second}` : first + second);

/** Consecutive messages of the agent are one utterance. */
export function joinAgentUtterances(context: readonly Said[]): Said[] {
  return joinRuns(context, (first, second) => ({ speaker: 'agent', text: joinTexts(first.text, second.text) }));
}

/** Consecutive messages of the agent are one turn, with the references and ratings of all of them. */
export function joinAgentMessages(messages: readonly Message[], location?: Location): Message[] {
  if (!messages.some(({ speaker }) => speaker === 'agent')) {
    throw new InputError('the agent never speaks in this dialog (check the roles, or remove the row)', location);
  }
  if (messages.some((said) => said.speaker === 'partner' && (said.references?.length || hasEntries(said.ratings)))) {
    throw new InputError(
      "a message of the partner has a reference or ratings, but only the agent is scored (move them to the agent's message)",
      location,
    );
  }
  return joinRuns(messages, (first, second) => ({
    speaker: 'agent',
    text: joinTexts(first.text, second.text),
    references: joinReferences(first.references ?? [], second.references ?? [], location),
    ratings: joinRatings(first.ratings ?? {}, second.ratings ?? {}),
    meta: { ...first.meta, ...second.meta },
    call: joinCalls(first, second),
    toolCallId: first.toolCallId ?? second.toolCallId,
    notices: [...new Set([...(first.notices ?? []), ...(second.notices ?? [])])],
  }));
}

function joinRuns<Item extends Said>(items: readonly Item[], join: (first: Item, second: Item) => Item): Item[] {
  const joined: Item[] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (item.speaker === 'agent' && last?.speaker === 'agent') joined[joined.length - 1] = join(last, item);
    else joined.push(item);
  }
  return joined;
}

function joinReferences(first: readonly string[], second: readonly string[], location?: Location): readonly string[] {
  if (first.length === 0 || second.length === 0) return [...first, ...second];
  if (first.length !== second.length) {
    throw new InputError(
      `consecutive messages of the agent are one turn, but have ${first.length} and ${second.length} references (put the turn's references on one of them)`,
      location,
    );
  }
  return first.map((reference, place) => joinTexts(reference, second[place]));
}

/** A turn ends as its last message does, whatever went wrong on the way. */
function joinCalls(first: Message, second: Message): Call {
  const { error, finish, ...call } = { ...first.call, ...second.call };
  if (first.call?.knowledge && second.call?.knowledge)
    call.knowledge = [...new Set([...first.call.knowledge, ...second.call.knowledge])];
  if (first.call?.toolCalls && second.call?.toolCalls)
    call.toolCalls = [...first.call.toolCalls, ...second.call.toolCalls];
  const isBlank = (first.text + second.text).trim() === '';
  const keepsError = error !== undefined && (isBlank || (second.call?.error !== undefined && !isOnlySilence(error)));
  return { ...call, ...(keepsError && { error }), ...(second.call?.finish && { finish }) };
}

/** The raters of both. */
export function joinRatings(first: Ratings, second: Ratings): Ratings {
  const dimensions = Object.keys({ ...first, ...second });
  return Object.fromEntries(
    dimensions.map((name) => [name, [...(field(first, name) ?? []), ...(field(second, name) ?? [])]]),
  );
}
