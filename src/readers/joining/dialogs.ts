import { InputError } from '../../errors.js';
import type { Utterance } from '../../hierarchy/levels.js';
import type { Message, Row, TurnRow } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import { type LoggedCall, messagesOf } from '../call.js';
import { type Continuation, findParents, findSteps, followIds, isJudged } from './history.js';

type Continuations = Map<LoggedCall, Continuation>;

/** Where a call stands in its dialog. */
interface Position {
  readonly first: LoggedCall;
  readonly firstTurn: number;
  /** Each message that this call adds, linked to all before it. */
  readonly utterances: Utterance[];
  readonly isLast: boolean;
}

/**
 * Joins calls into dialogs, by their session and time, their ids, or their growing history. Gives the rows of each call: a
 * reply that several calls repeat is a turn of only the first.
 */
export function joinCalls(all: readonly LoggedCall[]): (call: LoggedCall) => Row[] {
  settleSessions(all);
  const calls = inTimeOrder(all.filter(({ joins }) => joins));
  const steps = findSteps(calls);
  const continuations = followIds(calls, steps);
  // The rows of a named dialog that each add a plain text keep the file's order.
  const joining = calls.filter(
    (call) => !steps.has(call) && (call.joins === 'always' || call.closing || call.dialog === undefined),
  );
  findParents(joining, continuations);
  settleDoubtful(joining, continuations);
  const positions = positionsOf(joining, continuations, steps);

  return (call) => {
    const { file, line } = call.place;
    if (steps.has(call)) {
      file.notes.count('calls that only asked for a tool, and are one turn with the call that answered', '', line);
      return [];
    }
    const [position, repeated] = [positions.get(call), continuations.get(call)?.repeated ?? 0];
    if (repeated > 0 && call.joins === 'history')
      file.notes.count(
        'rows that go on from another row, whose replies count once (--join none reads each as a dialog)',
        '',
        line,
      );
    return position ? rowsAt(call, position, repeated) : [rowOf(call)];
  };
}

/** The row of a call that stands alone. */
export function rowOf(call: LoggedCall): Row {
  const { place, system, agent, dialog, id, numbered, dialogRatings } = call;
  if (!call.closing) return turnRow(call, call.reply, call.history);
  return { line: place.line, system, agent, dialog, id, numbered, dialogRatings, messages: messagesOf(call) };
}

function turnRow(logged: LoggedCall, reply: Message, context?: readonly Message[]): TurnRow {
  const { place, system, agent, dialog, turn, id, numbered, dialogRatings } = logged;
  const { text: response, references, ratings, meta, call, signals, referenceSignals, notices } = reply;
  // prettier-ignore
  return { line: place.line, system, agent, dialog, turn, id, numbered, dialogRatings, context, response, references, ratings, meta, call, signals, referenceSignals, notices };
}

/** A session is a dialog where its rows are a provider's calls. A failed row has no reply to show that it is one, so it goes by the rest. */
function settleSessions(calls: readonly LoggedCall[]): void {
  const hasProviders = calls.some(({ joins }) => joins === 'always');
  for (const call of calls) {
    const isBareFailure =
      call.reply.call?.error !== undefined && !call.closing && call.turn === undefined && !call.reply.meta?.choice;
    if (hasProviders && isBareFailure) call.joins = 'always';
    if (call.joins === 'always') call.dialog ??= call.session;
    if (call.joins === 'history' && call.place.file.options.join === 'none') call.joins = undefined;
  }
}

/** A call with no time, as a failed one often is, stays behind the call before it. */
function inTimeOrder(calls: LoggedCall[]): LoggedCall[] {
  let latest = 0;
  for (const call of calls) latest = call.time ??= latest;
  return calls.sort((a, b) => Number(a.time) - Number(b.time));
}

/**
 * Rows with no session may begin alike by chance, as when a bot has fixed replies. They are a growing log if every row of several
 * turns is the next of another, and separate if none is. Otherwise only the user knows, and is asked where a reply would count twice.
 */
function settleDoubtful(calls: readonly LoggedCall[], continuations: Continuations): void {
  const rows = calls.filter(
    ({ joins, dialog, session, place }) =>
      joins === 'history' && (dialog ?? session ?? place.file.options.join) === undefined,
  );
  const isLong = ({ history }: LoggedCall): boolean =>
    history.some(({ speaker }, place) => speaker === 'agent' && place > 0);
  const isRated = (call: LoggedCall): boolean => call.closing !== undefined && isJudged(call);
  const long = rows.filter(isLong);
  const next = long.filter((call) => continuations.get(call)?.isNext);
  // An id names a dialog, and one row that begins like another does not outweigh that.
  const areSeparate =
    next.length <= Number(rows.some(({ id }) => id !== undefined)) ||
    next.some((call) => isRated(call) || isRated((continuations.get(call) as Continuation).parent));
  if (!areSeparate && next.length === long.length) return;
  const doubled = areSeparate ? undefined : next.find(({ closing }) => closing);
  if (doubled) {
    const { file, line } = doubled.place;
    const [parent, alone] = [continuations.get(doubled)?.parent, long.find((call) => !continuations.get(call)?.isNext)];
    throw new InputError(
      `this row begins with all of line ${parent?.place.line}, as in a log of growing histories, but line ${alone?.place.line} goes on from no row: use --join history if such rows are one dialog, or --join none if each is its own`,
      { file: file.path, line },
    );
  }
  for (const call of rows) {
    // A row that only adds its response has nothing that could count twice.
    if (!areSeparate && call.id === undefined) continue;
    if (!continuations.delete(call) || !call.closing) continue;
    const note =
      'rows that begin with all of another row, but are dialogs of their own (--join history makes them one)';
    call.place.file.notes.count(note, '', call.place.line);
  }
}

/** Numbers the turns of each dialog of several calls. A call comes after its parent, and otherwise in the given order. */
function positionsOf(
  calls: readonly LoggedCall[],
  continuations: Continuations,
  steps: Set<LoggedCall>,
): Map<LoggedCall, Position> {
  const parentOf = (call: LoggedCall): LoggedCall | undefined => continuations.get(call)?.parent;
  const firstOf = new Map<LoggedCall, LoggedCall>();
  for (const call of calls) {
    const way = new Set<LoggedCall>();
    for (let above: LoggedCall | undefined = call; above && !firstOf.has(above); above = parentOf(above)) {
      way.add(above);
      const parent = parentOf(above);
      if (parent && (way.has(parent) || steps.has(parent))) continuations.delete(above);
    }
    for (const each of [...way].reverse()) firstOf.set(each, firstOf.get(parentOf(each) ?? each) ?? each);
  }
  const dialogs = groupBy(firstOf.keys(), (call) => {
    const isSession = call.joins === 'always' && call.dialog !== undefined;
    return isSession ? JSON.stringify([call.system, call.agent, call.dialog]) : firstOf.get(call);
  });

  const positions = new Map<LoggedCall, Position>();
  for (const members of dialogs.values()) {
    if (members.length === 1) continue;
    let firstTurn = 1;
    members.forEach((call, place) => {
      const { parent, repeated = 0 } = continuations.get(call) ?? {};
      const hasHistory = call.history.some(({ speaker }) => speaker === 'agent');
      const before = parent ?? (hasHistory || place === 0 ? undefined : members[place - 1]);
      let previous = before && positions.get(before)?.utterances.at(-1);
      const added = [...call.history.slice(repeated), call.reply];
      const utterances = added.map(({ speaker, text }) => (previous = { speaker, text, previous }));
      positions.set(call, { first: members[0], firstTurn, utterances, isLast: place === members.length - 1 });
      firstTurn += call.closing ? added.filter(({ speaker }) => speaker === 'agent').length : 1;
      handBackAnnotations(call, continuations);
    });
  }
  return positions;
}

/** A rating often arrives with a later request, on its copy of the reply. */
function handBackAnnotations(call: LoggedCall, continuations: Continuations): void {
  let link = continuations.get(call);
  const copies = call.history.slice(0, link?.repeated ?? 0);
  if (!copies.some(({ ratings, references }) => ratings ?? references)) return;
  while (link && copies.length > 0) {
    const { history, reply } = link.parent;
    link = continuations.get(link.parent);
    for (const original of [...history.slice(link?.repeated), reply].reverse()) {
      const copy = copies.pop();
      original.ratings = copy?.ratings ?? original.ratings;
      original.references ??= copy?.references;
    }
  }
}

function rowsAt(call: LoggedCall, { first, firstTurn, utterances, isLast }: Position, repeated: number): TurnRow[] {
  const name = call.dialog ?? first.dialog ?? first.id;
  const closing = isLast ? call.closing?.map(({ text }) => text) : undefined;
  const rows: TurnRow[] = [];
  [...call.history.slice(repeated), call.reply].forEach((message, place) => {
    if (message !== call.reply && !(call.closing && message.speaker === 'agent')) return;
    const own = {
      dialog: name ?? String(first.place.number),
      numbered: name === undefined,
      turn: firstTurn + rows.length,
    };
    rows.push(Object.assign(turnRow(call, message), own, { earlier: utterances[place].previous, closing }));
  });
  return rows;
}
