import type { ToolCall } from '../../hierarchy/call.js';
import { joinAgentMessages } from '../../hierarchy/messages.js';
import type { Message } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import type { LoggedCall } from '../call.js';
import { withEarlierCall } from '../fields/measures.js';
import { endsInToolCall } from '../fields/transcript.js';

/** The call that another goes on from, and how many messages of the other's history repeat it. */
export interface Continuation {
  readonly parent: LoggedCall;
  readonly repeated: number;
  /** Says that it adds exactly one turn to a call that nothing else has gone on from, as each row of a growing log does. */
  readonly isNext?: boolean;
}

/** How many calls with the same reply are looked through for one whose prompt was worded otherwise. */
const MOST_ALIKE = 50;

/**
 * A place in a tree of texts, in which equal beginnings of chats meet. Most places have one way on, which needs no map.
 * Space around a text does not count, since applications trim a reply before they send it back as history.
 */
class Branch {
  /** The calls that end here, and how many of them another call has gone on from. */
  calls: LoggedCall[] | undefined;
  taken = 0;
  private firstText: string | undefined;
  private first: Branch | undefined;
  private others: Map<string, Branch> | undefined;

  find(given: string): Branch | undefined {
    const text = given.trim();
    return text === this.firstText ? this.first : this.others?.get(text);
  }

  after(given: string): Branch {
    const text = given.trim();
    let branch = this.find(text);
    if (branch) return branch;
    branch = new Branch();
    if (this.first) (this.others ??= new Map()).set(text, branch);
    else [this.firstText, this.first] = [text, branch];
    return branch;
  }

  /** Only the calls of one agent and one session meet. */
  startOf({ system = '', agent = '', dialog, session = '' }: LoggedCall): Branch {
    return this.after(system)
      .after(agent)
      .after(dialog ?? session);
  }

  along(messages: readonly Message[]): Branch {
    return messages.reduce<Branch>((branch, { text }) => branch.after(text), this);
  }

  add(call: LoggedCall): void {
    if (this.calls) this.calls.push(call);
    else this.calls = [call];
  }
}

const toolCallsOf = ({ reply }: LoggedCall): readonly ToolCall[] => reply.call?.toolCalls ?? [];

/** Whether a call is a test or has been judged, and so is a turn whatever other calls say. */
export function isJudged({ reply, dialogRatings }: LoggedCall): boolean {
  return Boolean(reply.references?.length || reply.ratings || reply.call?.expect || dialogRatings);
}

function waitsForTool(call: LoggedCall): boolean {
  return !isJudged(call) && endsInToolCall(call.reply) && toolCallsOf(call).at(-1)?.result === undefined;
}

/** Finds the calls that only asked for a tool, where a later call has the tool's result. That one gets their tokens and time. */
export function findSteps(calls: readonly LoggedCall[]): Set<LoggedCall> {
  const [root, steps] = [new Branch(), new Set<LoggedCall>()];
  const withTools = calls.filter((call) => toolCallsOf(call).length > 0);
  for (const call of withTools.sort((a, b) => toolCallsOf(a).length - toolCallsOf(b).length)) {
    // A provider gives each call an id. Any other row with an id of its own is a case of its own.
    const isOwnCase =
      call.joins !== 'always' &&
      (call.dialog ?? call.session) === undefined &&
      call.place.file.options.join !== 'history';
    let branch = root
      .startOf(call)
      .after(isOwnCase ? (call.id ?? '') : '')
      .along(call.history);
    let latest: [waiting: LoggedCall[], place: number] | undefined;
    const id = call.reply.toolCallId;
    for (const { name, result } of toolCallsOf(call)) {
      branch = branch.after(name);
      const place =
        branch.calls?.findIndex(({ reply: { toolCallId = id } }) => toolCallId === (id ?? toolCallId)) ?? -1;
      if (result !== undefined && branch.calls && place >= 0) latest = [branch.calls, place];
    }
    if (latest) fold(latest[0].splice(latest[1], 1)[0], call, steps);
    if (waitsForTool(call)) branch.add(call);
  }
  return steps;
}

function fold(step: LoggedCall, { reply }: LoggedCall, steps: Set<LoggedCall>): void {
  steps.add(step);
  reply.meta = withEarlierCall(reply.meta, step.reply.meta);
}

/** Follows the ids by which calls name the call before them, as OpenAI's Responses do. Adds the steps that it finds. */
export function followIds(calls: readonly LoggedCall[], steps: Set<LoggedCall>): Map<LoggedCall, Continuation> {
  const found = new Map<LoggedCall, Continuation>();
  if (calls.every(({ previous }) => previous === undefined)) return found;
  const byId = new Map(calls.map((call) => [call.id, call]));
  for (const call of calls) {
    const before = call.previous === undefined ? undefined : byId.get(call.previous);
    if (!before || before === call || before.system !== call.system) continue;
    const isSameTurn = call.history.length === 0 && !steps.has(before) && waitsForTool(before);
    const parent = isSameTurn ? found.get(before)?.parent : before;
    if (parent) found.set(call, { parent, repeated: 0 });
    if (!isSameTurn) continue;
    fold(before, call, steps);
    const [{ text, call: joined }] = joinAgentMessages([before.reply, call.reply]);
    Object.assign(call.reply, { text, call: joined });
    call.history = before.history;
  }
  return found;
}

/** Adds to `found` each call whose history holds another call and its reply. */
export function findParents(calls: readonly LoggedCall[], found: Map<LoggedCall, Continuation>): void {
  const later = calls.filter((call) => !found.has(call) && call.history.some(({ speaker }) => speaker === 'agent'));
  if (later.length === 0) return;
  const root = new Branch();
  for (const call of calls) root.startOf(call).along(call.history).after(call.reply.text).add(call);
  let byReply: Map<string, LoggedCall[]> | undefined;
  const keyOf = ({ dialog, session = '' }: LoggedCall, { text }: Message): string =>
    `${dialog ?? session}\0${text.trim()}`;
  const taken = new Set<LoggedCall>();
  for (const call of later) {
    const { history } = call;
    const end = history.findLastIndex(({ speaker }) => speaker === 'agent') + 1;
    let [ending, repeated]: [Branch | undefined, number] = [undefined, 0];
    let branch: Branch | undefined = root.startOf(call);
    for (let count = 1; branch && count <= end; count++) {
      branch = branch.find(history[count - 1].text);
      if (branch?.calls && history[count - 1].speaker === 'agent') [ending, repeated] = [branch, count];
    }
    let candidates = ending?.calls;
    let parent = ending?.calls?.[Math.min(ending.taken, ending.calls.length - 1)];
    if (repeated < end) {
      byReply ??= groupBy(calls, (each) => keyOf(each, each.reply));
      const alike = byReply.get(keyOf(call, history[end - 1])) ?? [];
      const matches = alike.length > MOST_ALIKE ? [] : alike.filter((each) => leadsTo(each, call, end));
      if (matches.length === 1) [candidates, parent, repeated, ending] = [matches, matches[0], end, undefined];
    }
    if (!parent) continue;
    if (ending) ending.taken++;
    found.set(call, {
      parent,
      repeated,
      isNext: repeated === end && !taken.has(parent) && (call.id === undefined || candidates?.length === 1),
    });
    taken.add(parent);
  }
}

/**
 * Whether a call's history, up to the reply before `end`, ends as an earlier call does. An application may have dropped the
 * beginning, or kept a bare question where it sent a template. Within a session it may also have changed the model.
 */
function leadsTo(earlier: LoggedCall, later: LoggedCall, end: number): boolean {
  const isSession = (later.dialog ?? later.session) !== undefined;
  const start = earlier.history.length + 1 - end;
  if (earlier === later || earlier.agent !== later.agent || start < 0 || (end < 2 && start > 0 && !isSession))
    return false;
  if (earlier.system !== later.system && (later.session === undefined || !later.closing)) return false;
  return earlier.history.slice(start).every(({ speaker, text }, place) => {
    const [sent, kept] = [text.trim(), later.history[place].text.trim()];
    return sent === kept || (speaker === 'partner' && (isSession || (kept !== '' && sent.includes(kept))));
  });
}
