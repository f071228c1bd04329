import type { Message } from '../../hierarchy/rows.js';
import { withEarlierCall } from '../fields/measures.js';
import { endsInToolCall } from '../fields/transcript.js';
import type { Link, LinkedRow } from './link.js';

/** A row as a chat that ends with the agent's turn. */
export interface LoggedChat {
  readonly row: LinkedRow;
  readonly link: Link;
  /** The number of its record. */
  readonly number: number;
  /** Without what the partner said after the last turn. */
  readonly messages: Message[];
  /** The row that this one goes on from, and how many of this one's messages repeat that row's. */
  parent?: LoggedChat;
  repeated: number;
  /** Says that a later call finishes this one's turn, and stands for both. */
  isStep?: boolean;
}

/**
 * A place in a tree of texts, in which equal beginnings of chats meet. Most places have one way on, which needs no map.
 * Space around a text does not count, since applications trim a reply before they send it back as history.
 */
class Place {
  /** The chats that end here, and how many of them another chat has gone on from. */
  chats: LoggedChat[] | undefined;
  taken = 0;
  private firstText: string | undefined;
  private first: Place | undefined;
  private others: Map<string, Place> | undefined;

  find(given: string): Place | undefined {
    const text = given.trim();
    return text === this.firstText ? this.first : this.others?.get(text);
  }

  after(given: string): Place {
    const text = given.trim();
    let place = this.find(text);
    if (place) return place;
    place = new Place();
    if (this.first) (this.others ??= new Map()).set(text, place);
    else [this.firstText, this.first] = [text, place];
    return place;
  }

  add(chat: LoggedChat): void {
    if (this.chats) this.chats.push(chat);
    else this.chats = [chat];
  }
}

/** Only the rows of one agent and one session meet. */
function startOf(root: Place, { row, link }: LoggedChat): Place {
  return root
    .after(row.system ?? '')
    .after(row.agent ?? '')
    .after(row.dialog ?? link.session ?? '');
}

function walk(start: Place, messages: readonly Message[]): Place {
  return messages.reduce((place, { text }) => place.after(text), start);
}

const turnOf = ({ messages }: LoggedChat): Message => messages[messages.length - 1];

function waitsForTool(chat: LoggedChat): boolean {
  const turn = turnOf(chat);
  const isRated = Boolean(turn.references?.length || turn.ratings || chat.row.dialogRatings);
  return !isRated && endsInToolCall(turn) && turn.call?.toolCalls?.at(-1)?.result === undefined;
}

/** Marks each call that only asked for a tool, where a later call has the tool's result. That one gets its tokens and time. */
export function foldToolSteps(chats: readonly LoggedChat[]): void {
  const callsOf = (chat: LoggedChat): NonNullable<NonNullable<Message['call']>['toolCalls']> =>
    turnOf(chat).call?.toolCalls ?? [];
  const root = new Place();
  const withTools = chats.filter((chat) => callsOf(chat).length > 0);
  for (const chat of withTools.sort((a, b) => callsOf(a).length - callsOf(b).length)) {
    let place = walk(startOf(root, chat), chat.messages.slice(0, -1));
    let latest: Place | undefined;
    for (const { name, result } of callsOf(chat)) {
      place = place.after(name);
      if (result !== undefined && place.taken < (place.chats?.length ?? 0)) latest = place;
    }
    if (latest?.chats) fold(latest.chats[latest.taken++], chat);
    if (waitsForTool(chat)) place.add(chat);
  }
}

function fold(step: LoggedChat, chat: LoggedChat): void {
  step.isStep = true;
  turnOf(chat).meta = withEarlierCall(turnOf(chat).meta, turnOf(step).meta);
}

/** Follows the ids by which calls name the call before them, as OpenAI's Responses do. */
export function followIds(chats: readonly LoggedChat[]): void {
  if (chats.every(({ link }) => link.previous === undefined)) return;
  const byId = new Map(chats.map((chat) => [chat.row.id, chat]));
  for (const chat of chats) {
    const before = chat.link.previous === undefined ? undefined : byId.get(chat.link.previous);
    if (!before || before === chat || before.row.system !== chat.row.system) continue;
    const isSameTurn = chat.messages.length === 1 && !before.isStep && waitsForTool(before);
    chat.parent = isSameTurn ? before.parent : before;
    if (!isSameTurn) continue;
    const [earlier, turn] = [turnOf(before), turnOf(chat)];
    fold(before, chat);
    chat.messages.unshift(...before.messages.slice(0, -1));
    turn.text = `${earlier.text} ${turn.text}`.trim();
    const { error, ...call } = turn.call ?? {};
    const toolCalls = [...(earlier.call?.toolCalls ?? []), ...(call.toolCalls ?? [])];
    turn.call = { ...call, toolCalls, ...(error !== undefined && !turn.text && { error }) };
  }
}

/**
 * Gives each chat whose history holds all of another chat that one as its parent. Gives the chats that go on from a
 * parent by exactly one turn, and that no other chat could be mistaken for: these are the signs of a growing log.
 */
export function findParents(chats: readonly LoggedChat[]): LoggedChat[] {
  if (!chats.some((chat) => lastAgentBefore(chat, chat.messages.length - 1) >= 0)) return [];
  const [wholeChats, lastExchanges] = [new Place(), new Place()];
  for (const chat of chats) {
    walk(startOf(wholeChats, chat), chat.messages).add(chat);
    // An application that sends only the latest messages has dropped the beginning.
    if (chat.messages.length > 2) walk(startOf(lastExchanges, chat), chat.messages.slice(-2)).add(chat);
  }
  return chats.filter((chat) => {
    const { messages, row } = chat;
    const previousTurn = lastAgentBefore(chat, messages.length - 1);
    if (chat.parent || previousTurn < 0) return false;
    let found: Place | undefined;
    let place: Place | undefined = startOf(wholeChats, chat);
    for (let count = 1; place && count <= previousTurn + 1; count++) {
      place = place.find(messages[count - 1].text);
      if (place?.chats && messages[count - 1].speaker === 'agent') [found, chat.repeated] = [place, count];
    }
    if (chat.repeated <= previousTurn && previousTurn > 0) {
      const window = startOf(lastExchanges, chat)
        .find(messages[previousTurn - 1].text)
        ?.find(messages[previousTurn].text);
      if (window?.chats?.length === 1 && endsWith(window.chats[0], chat, previousTurn + 1))
        [found, chat.repeated] = [window, previousTurn + 1];
    }
    if (!found?.chats) return false;
    const isFirstChild = found.taken < found.chats.length;
    chat.parent = found.chats[isFirstChild ? found.taken++ : found.taken - 1];
    return isFirstChild && chat.repeated === previousTurn + 1 && (row.id === undefined || found.chats.length === 1);
  });
}

function lastAgentBefore({ messages }: LoggedChat, end: number): number {
  let place = end - 1;
  while (place >= 0 && messages[place].speaker !== 'agent') place--;
  return place;
}

/** Whether one chat ends with the first messages of another. */
function endsWith(earlier: LoggedChat, later: LoggedChat, count: number): boolean {
  const start = earlier.messages.length - count;
  const matches = ({ text }: Message, place: number): boolean => text.trim() === later.messages[place].text.trim();
  return earlier !== later && start > 0 && earlier.messages.slice(start).every(matches);
}
