import { InputError } from '../../errors.js';
import type { ToolCall } from '../../hierarchy/call.js';
import type { TurnRow } from '../../hierarchy/rows.js';
import { speechOf } from '../../text/speech.js';
import type { Numbers } from '../fields/measures.js';
import { endsInToolCall } from '../fields/transcript.js';
import type { FileNotes } from '../notes.js';
import type { LinkedTurn } from './link.js';

/** One step of the work on a request, as a tracing tool records it. */
export interface Span {
  /** `outer` is the whole request, with what the user sent and what the user got. */
  readonly kind: 'model' | 'outer' | 'retriever' | 'tool' | 'other';
  readonly line: number;
  readonly number: number;
  readonly id?: string;
  readonly parent?: string;
  readonly time?: number;
  readonly session?: string;
  readonly scores?: Numbers;
  /** A turn for each choice of the reply, or why there is none. */
  turns?: LinkedTurn[] | InputError;
  readonly passages?: readonly string[];
  readonly toolCall?: ToolCall;
}

/**
 * The spans of one trace that are turns. These are its calls to a model, which get the passages, tools and session of the
 * other spans. Only a trace with no such call is read from its outer span, which would repeat the reply.
 */
export function spokenSpans(all: readonly Span[], notes: FileNotes): Span[] {
  // Pages of an export may overlap, and a span may be listed both by itself and under its parent.
  const spans = [...new Map(all.map((span) => [span.id ?? span, span])).values()].sort(
    (a, b) => (a.time ?? 0) - (b.time ?? 0),
  );
  const outer = spans.filter(({ kind, turns }) => kind === 'outer' && turns);
  const answer = outer.find((span) => turnOf(span)) ?? outer.at(0);
  const calls = withoutRetried(withoutWrappers(spans.filter(({ kind }) => kind === 'model')), notes);
  const spoken = calls.length > 0 ? withoutHelpers(calls, answer && turnOf(answer), notes) : answer ? [answer] : [];
  if (answer && calls.length > 0) passOnFailure(answer, spoken.at(-1), spans);
  notes.line = spans[0].line;
  if (spoken.length === 0) notes.count('traces with no call to a model and no reply, which are not scored');

  const session = spans.find((span) => span.session !== undefined)?.session;
  const scores = Object.assign(
    {},
    ...spans.filter(({ kind }) => kind === 'outer').map((span) => span.scores),
  ) as Numbers;
  const isSpoken = new Set(spoken);
  let passages: string[] = [];
  let toolCalls: ToolCall[] = [];
  // The outer span starts first, but answers last.
  for (const span of calls.length > 0 ? spans : [...spans.filter((each) => each !== answer), ...spoken]) {
    passages.push(...(span.passages ?? []));
    if (span.toolCall) toolCalls.push(span.toolCall);
    if (!isSpoken.has(span) || !Array.isArray(span.turns)) continue;
    span.turns.forEach((turn, choice) => {
      if (choice === 0) turn.dialog ??= session;
      if (passages.length > 0) turn.call = { knowledge: [...new Set(passages)], ...turn.call };
      if (toolCalls.length > 0) turn.call = { toolCalls: [...toolCalls], ...turn.call };
      if (span === spoken.at(-1) && Object.keys(scores).length > 0) turn.meta = { ...scores, ...turn.meta };
    });
    if (!span.turns.some(({ call, notices }) => call?.error ?? endsInToolCall({ notices })))
      [passages, toolCalls] = [[], []];
  }
  return spoken;
}

function turnOf({ turns }: Span): TurnRow | undefined {
  return turns instanceof InputError ? undefined : turns?.[0];
}

/** A request that failed after its last call to a model gave the user nothing, whatever the model said. */
function passOnFailure(outer: Span, lastCall: Span | undefined, spans: readonly Span[]): void {
  const [error, turn] = [turnOf(outer)?.call?.error, lastCall && turnOf(lastCall)];
  if (error === undefined || !turn || turn.call?.error !== undefined) return;
  const parents = new Map(spans.map(({ id, parent }) => [id, parent]));
  const above = new Set<string>();
  for (let id = lastCall?.parent; id !== undefined && !above.has(id); id = parents.get(id)) above.add(id);
  if (outer.id !== undefined && above.has(outer.id)) [turn.response, turn.call] = ['', { ...turn.call, error }];
}

/** Where a framework and the provider's client both record a call, one is the parent of the other. */
function withoutWrappers(calls: readonly Span[]): Span[] {
  const parents = new Set(calls.map(({ parent }) => parent));
  return calls.filter(({ id }) => id === undefined || !parents.has(id));
}

/** A call that failed and was sent again in the same trace did not fail the user. */
function withoutRetried(calls: readonly Span[], notes: FileNotes): Span[] {
  const sentBy = (turn: TurnRow | undefined): string => JSON.stringify([turn?.call?.instructions, turn?.context]);
  return calls.filter((span, place) => {
    const [turn, next] = [span, calls.at(place + 1)].map((each) => each && turnOf(each));
    const isRetried =
      turn?.call?.error !== undefined && !endsInToolCall(turn) && next?.context && sentBy(turn) === sentBy(next);
    notes.line = span.line;
    if (isRetried) notes.count('failed calls that were sent again in the same trace, and are not scored');
    return !isRetried;
  });
}

/**
 * An application also calls models to rewrite a query or to check an answer. Where the outer span shows what the user got,
 * only the calls of the same chat as the one that said it are speech.
 */
function withoutHelpers(calls: Span[], answer: TurnRow | undefined, notes: FileNotes): Span[] {
  const said = answer && speechOf(answer.response).text.trim();
  const main = calls.map(turnOf).findLast((turn) => said && turn && speechOf(turn.response).text.trim().endsWith(said));
  if (said && !main) {
    notes.line = calls[0].line;
    notes.count(
      "traces in which the user got a reply that no model gave (the model's is scored; to score the user's, export only the outer spans)",
    );
  }
  const last = main ?? calls.map(turnOf).findLast(Boolean);
  const openingOf = (turn: TurnRow): string | undefined => turn.context?.at(0)?.text;
  return calls.filter((span) => {
    const turn = turnOf(span);
    if (!turn || !last) return true;
    const isSameChat = turn.call?.instructions === last.call?.instructions || endsInToolCall(turn);
    if (isSameChat && openingOf(turn) === openingOf(last)) return true;
    notes.line = span.line;
    if (main)
      notes.count('calls to a model that only helped with a trace, and are not scored, since the user never saw them');
    else
      notes.count(
        'calls to a model that share a trace with another chat, and are scored though they may only have helped with it',
      );
    return !main;
  });
}
