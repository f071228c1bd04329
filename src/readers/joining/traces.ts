import { InputError } from '../../errors.js';
import { isOnlySilence, type ToolCall } from '../../hierarchy/call.js';
import type { TextPool } from '../../hierarchy/text-pool.js';
import { speechOf } from '../../text/speech.js';
import { type LoggedCall, NO_REPLY, type Span } from '../call.js';
import { definedFields } from '../fields/call-fields.js';
import { endsInToolCall } from '../fields/transcript.js';
import { shareTexts } from './held-calls.js';

/** Holds spans until their traces are whole, and then gives the calls that the user saw. */
export class Traces {
  private readonly traces = new Map<string, Span[]>();

  constructor(private readonly texts: TextPool) {}

  add(span: Span): void {
    const { texts } = this;
    if (Array.isArray(span.calls)) for (const call of span.calls) shareTexts(call, texts);
    Object.assign(span, {
      outputs: span.outputs?.map((text) => texts.intern(text)),
      passages: span.passages?.map((text) => texts.intern(text)),
      toolCall: span.toolCall && texts.internWithin(span.toolCall),
    });
    const spans = this.traces.get(span.trace);
    if (spans) spans.push(span);
    else this.traces.set(span.trace, [span]);
  }

  /** The spans that are turns, with their calls completed. Exports often list the newest first, so traces go by their time. */
  *finish(): Generator<Span> {
    const startOf = (spans: readonly Span[]): number => spans.find(({ time }) => time !== undefined)?.time ?? 0;
    const traces = [...this.traces.values()].sort((a, b) => startOf(a) - startOf(b)).reverse();
    this.traces.clear();
    // Taking each trace off the end frees it.
    for (let spans = traces.pop(); spans; spans = traces.pop()) yield* spokenSpans(spans);
  }
}

const callOf = (span: Span | undefined): LoggedCall | undefined =>
  Array.isArray(span?.calls) ? span.calls.at(0) : undefined;
const textOf = (span: Span | undefined): string => speechOf(callOf(span)?.reply.text ?? '').text.trim();

function count({ place }: Span, what: string): void {
  place.file.notes.count(what, '', place.line);
}

/** A trace is read from its calls to a model, but ends as its outer span says. With no such call, it is read from that span. */
function spokenSpans(all: readonly Span[]): Span[] {
  // Pages of an export may overlap, and a span may be listed both by itself and under its parent.
  const spans = [...new Map(all.map((span) => [span.id ?? span, span])).values()].sort(
    (a, b) => (a.time ?? 0) - (b.time ?? 0),
  );
  const models = withoutRetried(withoutWrappers(spans.filter(({ kind }) => kind === 'model')));
  const outer = spans.filter(({ kind, calls }) => kind === 'outer' && (calls instanceof InputError || calls?.length));
  if (models.length === 0) {
    const answer =
      outer.find((span) => callOf(span) && !hasNoReply(span)) ?? outer.find((span) => !hasNoReply(span)) ?? outer.at(0);
    if (!answer) count(spans[0], 'traces with no call to a model, no question and no reply, which are not scored');
    return answer ? withOtherSpans([answer], spans) : [];
  }

  const around = enclosing(models, spans);
  const asked = around.map(callOf).find((call) => call?.history.length);
  const question = asked?.history.findLast(({ speaker }) => speaker === 'partner')?.text.trim();
  // Calls that were not sent the user's question can only have helped.
  const answering = models.filter(
    (span) => question && callOf(span)?.history.some(({ text }) => text.includes(question)),
  );
  const candidates = answering.length > 0 ? answering : models;
  const outermost = around.find((span) => span.outputs?.length || showsReply(span));
  const held = candidates.findLast((span) => textOf(span) && outermost?.outputs?.includes(textOf(span)));
  if (!held && outermost?.calls instanceof InputError) return [outermost];
  const shown = held ? undefined : around.find(showsReply);
  const main = held ?? mainCall(candidates, shown ?? outer.find(textOf), shown !== undefined);
  // A tracer may record the request's reply and none of the model's.
  if (shown && !callOf(main)) return withOtherSpans([shown], spans);
  const spoken = withOtherSpans(withoutHelpers(models, main), spans);
  for (const call of spoken.map(callOf)) if (call && asked) askedAs(call, asked, question);
  const call = callOf(main ?? spoken.at(-1));
  const failure = around.find(({ error }) => error !== undefined)?.error ?? callOf(shown)?.reply.call?.error;
  if (call) endAsShown(call, shown, failure);
  if (call && asked) {
    call.reply.references ??= asked.reply.references;
    call.reply.ratings ??= asked.reply.ratings;
    const { expect, knowledge } = asked.reply.call ?? {};
    call.reply.call = definedFields({ expect, knowledge, ...call.reply.call });
  }
  return spoken;
}

function showsReply(span: Span): boolean {
  const call = callOf(span);
  return call !== undefined && !hasNoReply(span) && !endsInToolCall(call.reply);
}

function hasNoReply(span: Span): boolean {
  return callOf(span)?.reply.call?.error === NO_REPLY;
}

/** The spans around all the calls to a model, from the outside in. Langfuse's record of a trace has the trace's own id. */
function enclosing(models: readonly Span[], spans: readonly Span[]): Span[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const above = ({ parent }: Span): Set<Span> => {
    const found = new Set<Span>();
    for (
      let span = parent === undefined ? undefined : byId.get(parent);
      span && !found.has(span);
      span = span.parent === undefined ? undefined : byId.get(span.parent)
    )
      found.add(span);
    return found;
  };
  const [first, last] = [above(models[0]), above(models[models.length - 1])];
  const record = spans.filter(({ id, trace, kind }) => id === trace && kind === 'outer');
  return [...record, ...[...last].reverse().filter((span) => first.has(span) && span.kind !== 'model')];
}

/** Gives the calls the passages, tools, session and scores of the trace's other spans. */
function withOtherSpans(spoken: Span[], spans: readonly Span[]): Span[] {
  const session = spans.find((span) => span.session !== undefined)?.session;
  const scores = definedFields(
    Object.assign({}, ...spans.filter(({ kind }) => kind === 'outer').map((span) => span.scores)) as object,
  );
  const isSpoken = new Set(spoken);
  let knowledge: string[] | undefined;
  let toolCalls: ToolCall[] | undefined;
  // An outer span starts first, but answers last.
  for (const span of [
    ...spans.filter(({ kind }) => kind !== 'outer'),
    ...spans.filter(({ kind }) => kind === 'outer'),
  ]) {
    if (span.passages) knowledge = [...new Set([...(knowledge ?? []), ...span.passages])];
    if (span.toolCall) toolCalls = [...(toolCalls ?? []), span.toolCall];
    if (!isSpoken.has(span) || !Array.isArray(span.calls)) continue;
    span.calls[0].dialog ??= session;
    for (const { reply } of span.calls) {
      if (knowledge ?? toolCalls) reply.call = definedFields({ knowledge, toolCalls, ...reply.call });
      if (scores && span === spoken.at(-1)) reply.meta = { ...scores, ...reply.meta };
      // The messages that a model is sent seldom say that a tool failed.
      for (const { name, error } of toolCalls ?? []) {
        const same = reply.call?.toolCalls?.filter((each) => each.name === name) ?? [];
        if (error !== undefined && same.length === 1) Object.assign(same[0], { error });
      }
    }
    if (!span.calls.some(({ reply }) => reply.call?.error ?? endsInToolCall(reply)))
      [knowledge, toolCalls] = [undefined, undefined];
  }
  return spoken;
}

/**
 * Gives a call the request's keys, which only `--map` finds there, and the user's own words. An application may wrap those in
 * a template, which is then part of the instructions, or log no prompt at all.
 */
function askedAs(call: LoggedCall, asked: LoggedCall, question = ''): void {
  const { history, reply } = call;
  const system = call.place.file.mapped.has('system') ? asked.system : undefined;
  Object.assign(
    call,
    definedFields({ system, agent: asked.agent, dialog: asked.dialog, dialogRatings: asked.dialogRatings }),
  );
  if (system !== undefined) call.lacksModel = false;
  const sent = history.at(-1);
  if (!sent && question) history.push({ speaker: 'partner', text: question });
  const start =
    question && sent?.speaker === 'partner' && sent.text.trim() !== question ? sent.text.lastIndexOf(question) : -1;
  if (!sent || start < 0) return;
  const template = (sent.text.slice(0, start) + sent.text.slice(start + question.length)).trim();
  reply.call = { ...reply.call, instructions: [reply.call?.instructions, template].filter(Boolean).join('\n') };
  call.history = history.with(-1, { speaker: 'partner', text: question });
}

/** The turn's reply is what the user got. It has failed if the request did, or if its last call to a model did. */
function endAsShown(call: LoggedCall, shown: Span | undefined, failure: string | undefined): void {
  const { reply } = call;
  const [got, own] = [shown ? textOf(shown) : '', speechOf(reply.text).text.trim()];
  // What a model says before it calls a tool is streamed to the user, and is seldom in the request's output.
  const isSame = got === own || (got !== '' && own.endsWith(got) && reply.call?.toolCalls !== undefined);
  const { error: before, ...rest } = reply.call ?? {};
  if (!isSame && (shown || failure !== undefined)) {
    if (got && own)
      count(
        shown as Span,
        "traces in which the user got another reply than the model gave, where the user's is scored",
      );
    Object.assign(reply, { text: callOf(shown)?.reply.text ?? '', notices: undefined });
  }
  const error = reply.text && isOnlySilence(before) ? failure : (failure ?? before);
  reply.call = definedFields({ ...rest, error });
}

/** Where a framework and the provider's client both record a call, one is the parent of the other. */
function withoutWrappers(calls: readonly Span[]): Span[] {
  const parents = new Set(calls.map(({ parent }) => parent));
  return calls.filter(({ id }) => id === undefined || !parents.has(id));
}

/** A call that failed and was sent again in the same trace did not fail the user. */
function withoutRetried(models: readonly Span[]): Span[] {
  const sentBy = ({ reply, history }: LoggedCall): string => JSON.stringify([reply.call?.instructions, history]);
  return models.filter((span, place) => {
    const [call, next] = [callOf(span), callOf(models.at(place + 1))];
    const isRetried = span.error !== undefined && call && next?.history.length && sentBy(call) === sentBy(next);
    if (isRetried) count(span, 'failed calls that were sent again in the same trace, and are not scored');
    return !isRetried;
  });
}

/** The call that gave the `answer`. Where none did, but the answer `isShown`, it is the last of the chat that said the most. */
function mainCall(models: readonly Span[], answer: Span | undefined, isShown: boolean): Span | undefined {
  const said = textOf(answer);
  const main = models.findLast((span) => said && textOf(span).endsWith(said));
  if (main || !isShown) return main;
  const longest = models.reduce((best, span) => (textOf(span).length >= textOf(best).length ? span : best));
  return models.findLast((span) => isSameChat(callOf(span), callOf(longest)));
}

function isSameChat(one: LoggedCall | undefined, other: LoggedCall | undefined): boolean {
  if (!one || !other) return true;
  const hasSameInstructions =
    one.reply.call?.instructions === other.reply.call?.instructions || endsInToolCall(one.reply);
  return hasSameInstructions && one.history.at(0)?.text === other.history.at(0)?.text;
}

/**
 * An application also calls models to rewrite a query, or to draft or check an answer. Where the `main` call is known, only
 * its steps and the other turns of its chat are speech.
 */
function withoutHelpers(models: Span[], main: Span | undefined): Span[] {
  const known = callOf(main ?? models.findLast(callOf));
  return models.filter((span, place) => {
    const call = callOf(span);
    const isStep = call && endsInToolCall(call.reply) && place < models.indexOf(main as Span);
    const isDraft = main && span !== main && call && !isStep && call.history.length === known?.history.length;
    if (isSameChat(call, known) && !isDraft) return true;
    const fate = main
      ? 'are not scored, since the user never saw them'
      : 'are scored, since no outer span shows what the user got';
    count(span, `calls to a model that ${main ? 'only helped' : 'may only have helped'} with a trace, and ${fate}`);
    return !main;
  });
}
