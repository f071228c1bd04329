import type { Utterance } from '../../hierarchy/levels.js';
import type { Message, Row } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import type { FileNotes } from '../notes.js';
import { findParents, foldToolSteps, followIds, type LoggedChat } from './history.js';

/** Where a chat stands in its dialog. */
interface Position {
  readonly first: LoggedChat;
  readonly firstTurn: number;
  /** Each message that this chat adds, linked to all before it. */
  readonly utterances: Utterance[];
  readonly isLast: boolean;
}

/**
 * Joins calls into dialogs, by the dialog that they name and their time, or by their growing history. Gives the rows that
 * take the place of a chat's own: a reply that several chats repeat is a turn of only the first.
 */
export function joinChats(chats: readonly LoggedChat[], notes: FileNotes): (chat: LoggedChat) => Row[] {
  const inTime = inTimeOrder(chats);
  nameSessions(chats);
  foldToolSteps(inTime);
  followIds(inTime);
  const joining = inTime.filter(({ isStep, link }) => !isStep && link.join !== 'steps');
  dropDoubtfulParents(joining, findParents(joining), notes);
  const positions = positionsOf(joining);
  noteRepeatedReplies(joining, notes);

  return (chat) => {
    notes.line = chat.row.line;
    if (chat.isStep) {
      notes.count('calls that only asked for a tool, and are one turn with the call that answered');
      return [];
    }
    if (chat.parent && chat.link.join === 'if-growing') {
      const remedy = 'if they are dialogs of their own, give each its own "dialog"';
      notes.count(`rows that go on from another row, and are one dialog with it (${remedy})`);
    }
    return rowsOf(chat, positions.get(chat));
  };
}

/** A session is a dialog where its rows are calls. A failed row has no reply to show that it is one, so it goes by the rest. */
function nameSessions(chats: readonly LoggedChat[]): void {
  if (!chats.some(({ link }) => link.join === 'always')) return;
  for (const { row, link, messages } of chats) {
    if (messages[messages.length - 1].call?.error !== undefined && (link.lastTurnOnly ?? !('messages' in row)))
      link.join = 'always';
    if (link.join === 'always') row.dialog ??= link.session;
  }
}

/** A call with no time, as a failed one often is, stays behind the call before it. */
function inTimeOrder(chats: readonly LoggedChat[]): LoggedChat[] {
  let latest = 0;
  for (const { link } of chats) latest = link.time ??= latest;
  return chats.toSorted((a, b) => Number(a.link.time) - Number(b.link.time));
}

/**
 * Whole dialogs may begin alike by chance, as when a bot has fixed replies. In a growing log nearly every row of several
 * turns goes on from another. Rows with ids of their own need more than one such case.
 */
function dropDoubtfulParents(chats: readonly LoggedChat[], signs: readonly LoggedChat[], notes: FileNotes): void {
  const isDoubtful = ({ row, link }: LoggedChat): boolean =>
    link.join === 'if-growing' && (row.dialog ?? link.session) === undefined;
  const isAnswer = ({ speaker }: Message, place: number): boolean => speaker === 'agent' && place > 0;
  const doubtful = chats.filter(isDoubtful);
  const long = doubtful.filter(({ messages }) => messages.filter(isAnswer).length > 1).length;
  const least = doubtful.some(({ row }) => row.id !== undefined) ? 2 : 1;
  const isGrowing = signs.filter(isDoubtful).length >= Math.max(least, long / 2);
  for (const chat of doubtful) {
    const isRated = 'messages' in chat.row && Boolean(chat.row.dialogRatings ?? chat.parent?.row.dialogRatings);
    if (!chat.parent || (isGrowing && !isRated)) continue;
    [chat.parent, chat.repeated] = [undefined, 0];
    if (!('messages' in chat.row)) continue;
    notes.line = chat.row.line;
    const remedy = 'if they are one dialog, give them the same "dialog"';
    notes.count(`rows that begin with all of another row, but are scored as dialogs of their own (${remedy})`);
  }
}

/** A session's rows cannot be joined where the application rewrote its history or changed the model. */
function noteRepeatedReplies(chats: readonly LoggedChat[], notes: FileNotes): void {
  const wholeChats = chats.filter(({ row, link }) => 'messages' in row && link.session && !link.lastTurnOnly);
  for (const session of groupBy(wholeChats, ({ link }) => link.session).values()) {
    const replies = new Set<string>();
    for (const { row, messages, parent } of session) {
      notes.line = row.line;
      if (!parent && messages.some(({ speaker, text }) => speaker === 'agent' && replies.has(text))) {
        const remedy = 'to count it once, keep only the last row of each session';
        notes.count(`rows that repeat a reply of their session but go on from no row, so it counts again (${remedy})`);
      }
      replies.add(messages[messages.length - 1].text);
    }
  }
}

/** Numbers the turns of each dialog of several chats. A chat comes after its parent, and otherwise in the given order. */
function positionsOf(chats: readonly LoggedChat[]): Map<LoggedChat, Position> {
  const firstOf = new Map<LoggedChat, LoggedChat>();
  for (const chat of chats) {
    const way = new Set<LoggedChat>();
    for (let above: LoggedChat | undefined = chat; above && !firstOf.has(above); above = above.parent) {
      way.add(above);
      if (above.parent && (way.has(above.parent) || above.parent.isStep))
        [above.parent, above.repeated] = [undefined, 0];
    }
    for (const each of [...way].reverse()) firstOf.set(each, (each.parent && firstOf.get(each.parent)) ?? each);
  }
  const dialogs = groupBy(firstOf.keys(), (chat) => {
    const { row, link } = chat;
    const isSession = link.join === 'always' && row.dialog !== undefined;
    return isSession ? JSON.stringify([row.system, row.agent, row.dialog]) : firstOf.get(chat);
  });

  const positions = new Map<LoggedChat, Position>();
  for (const members of dialogs.values()) {
    if (members.length === 1) continue;
    let firstTurn = 1;
    members.forEach((chat, place) => {
      const hasHistory = chat.messages.slice(0, -1).some(({ speaker }) => speaker === 'agent');
      const before = chat.parent ?? (hasHistory || place === 0 ? undefined : members[place - 1]);
      let previous = before && positions.get(before)?.utterances.at(-1);
      const utterances = chat.messages
        .slice(chat.repeated)
        .map(({ speaker, text }) => (previous = { speaker, text, previous }));
      positions.set(chat, { first: members[0], firstTurn, utterances, isLast: place === members.length - 1 });
      firstTurn += newTurns(chat).length;
      handBackAnnotations(chat);
    });
  }
  return positions;
}

/** The places of the messages that are scored as this chat's. */
function newTurns({ row, link, messages, repeated }: LoggedChat): number[] {
  if (!('messages' in row) || link.lastTurnOnly) return [messages.length - 1];
  return [...messages.keys()].filter((place) => place >= repeated && messages[place].speaker === 'agent');
}

/** A rating often arrives with a later request, on its copy of the reply. */
function handBackAnnotations(chat: LoggedChat): void {
  const isAnnotated = ({ ratings, references }: Message): boolean => Boolean(ratings ?? references);
  if (!chat.messages.slice(0, chat.repeated).some(isAnnotated)) return;
  for (let [end, above] = [chat.repeated, chat.parent]; above && end > 0; above = above.parent) {
    for (let place = above.messages.length - 1; place >= above.repeated && end > 0; place--) {
      const [original, copy] = [above.messages[place], chat.messages[--end]];
      original.ratings = copy.ratings ?? original.ratings;
      original.references ??= copy.references;
    }
  }
}

function rowsOf(chat: LoggedChat, position: Position | undefined): Row[] {
  const { row, link, messages, repeated } = chat;
  if ('messages' in row && !link.lastTurnOnly && !position) return [row];
  const { line, system, agent, dialog, id, numbered, dialogRatings } = row;
  const rowTurn = (place: number): Row & { response: string } => {
    const { references, ratings, meta, call, signals, referenceSignals, notices, text } = messages[place];
    const allMeta = 'messages' in row && row.meta ? { ...row.meta, ...meta } : meta;
    const annotations = { references, ratings, meta: allMeta, call, signals, referenceSignals, notices };
    return { line, system, agent, dialog, id, numbered, dialogRatings, response: text, ...annotations };
  };
  if (!position) return [{ ...rowTurn(messages.length - 1), context: messages.slice(0, -1) }];

  const { first, firstTurn, utterances, isLast } = position;
  const name = dialog ?? first.row.dialog ?? first.row.id;
  const closing = isLast && 'messages' in row ? row.messages.slice(messages.length).map(({ text }) => text) : undefined;
  return newTurns(chat).map((place, count) => ({
    ...rowTurn(place),
    dialog: name ?? String(first.number),
    numbered: name === undefined,
    turn: firstTurn + count,
    earlier: utterances[place - repeated].previous,
    closing,
  }));
}
