import {
  type Call,
  isOnlySilence,
  REASONING_WITHOUT_ANSWER,
  TOOL_WITHOUT_ANSWER,
  type ToolCall,
} from '../../hierarchy/call.js';
import type { Fields } from '../../hierarchy/levels.js';
import type { Annotations, Message } from '../../hierarchy/rows.js';
import type { Part } from '../providers/parts.js';
import { definedFields } from './call-fields.js';
import { isObject } from './literals.js';
import { withEarlierCall } from './measures.js';

export const NO_ANSWER_FOLLOWED = 'replies that end in a tool call, with no answer after it';
/** Ends each note on what was taken off replies. */
export const KEPT_BY_RAW = '(--raw keeps it)';
export const REASONING_REMOVED = `replies whose reasoning was taken off ${KEPT_BY_RAW}`;
/** The tools through which smolagents, Pydantic AI and others have a model give its answer. */
const ANSWERING_TOOL = /^final_(answer|result)(_\w+)?$/;

/** Whether the last thing that the agent did in a message was to call a tool. */
export function endsInToolCall({ call, notices }: Annotations): boolean {
  return call?.error === TOOL_WITHOUT_ANSWER || (notices?.includes(NO_ANSWER_FOLLOWED) ?? false);
}

type OpenCall = { -readonly [Name in keyof ToolCall]: ToolCall[Name] };

/** What the agent has done since it last spoke. */
interface Steps {
  calls: OpenCall[];
  toolCallId?: unknown;
  reasoned: boolean;
  meta?: Fields<unknown>;
  /** The fields of its latest silent message, which a failed turn keeps. */
  annotations?: Annotations;
  /** Why the turn fails if nothing more is said. */
  error?: string;
}

/** Gathers a chat's speech. Instructions, reasoning and the traffic with tools go to the agent's message that they serve. */
export class Transcript {
  readonly messages: Message[] = [];
  /** All of the system prompt so far. */
  instructions: string | undefined;
  private steps: Steps | undefined;
  /** The calls that wait for their results. */
  private waiting: { id: unknown; call: OpenCall }[] = [];

  instruct(text: string | undefined): void {
    if (text !== undefined)
      this.instructions = this.instructions === undefined ? text : `${this.instructions}\n${text}`;
  }

  partnerSays(text: string, annotations?: Annotations): void {
    this.endTurn();
    this.messages.push(annotations ? { speaker: 'partner', text, ...annotations } : { speaker: 'partner', text });
  }

  /** `text` is `undefined` where the agent only reasons, calls a tool, or fails. */
  agentActs(text: string | undefined, parts: readonly Part[], annotations?: Annotations): void {
    const answer = parts.find((part) => part.kind === 'call' && ANSWERING_TOOL.test(part.call.name));
    if (answer?.kind === 'call') {
      this.agentActs(
        answerIn(answer.call),
        parts.filter((part) => part !== answer),
        annotations,
      );
      this.waiting.push(answer);
      return;
    }
    if (text !== undefined && !annotations && !this.steps && parts.every(({ kind }) => kind === 'text')) {
      const { instructions } = this;
      this.messages.push(
        instructions ? { speaker: 'agent', text, call: { instructions } } : { speaker: 'agent', text },
      );
      return;
    }
    const steps = (this.steps ??= { calls: [], reasoned: false });
    for (const part of parts) {
      if (part.kind === 'reasoning') steps.reasoned = true;
      if (part.kind === 'result') this.toolAnswers(part);
      if (part.kind !== 'call') continue;
      steps.calls.push(part.call);
      steps.toolCallId ??= part.id;
      if (isOpen(part.call)) this.waiting.push(part);
    }
    const lastAction = parts.findLast(({ kind }) => kind === 'call' || kind === 'text');
    const callsTool = lastAction?.kind === 'call' && (text === undefined || isOpen(lastAction.call));
    if (text === undefined) {
      steps.annotations = annotations;
      steps.meta = withEarlierCall(undefined, withEarlierCall(annotations?.meta, steps.meta));
      steps.error =
        annotations?.call?.error ?? (callsTool ? TOOL_WITHOUT_ANSWER : (steps.error ?? REASONING_WITHOUT_ANSWER));
      return;
    }
    const meta = steps.meta ? withEarlierCall(annotations?.meta, steps.meta) : annotations?.meta;
    this.push(text, { ...annotations, meta }, steps);
    if (callsTool)
      this.steps = {
        calls: [],
        reasoned: false,
        meta: meta && withEarlierCall(undefined, meta),
        error: TOOL_WITHOUT_ANSWER,
      };
  }

  toolAnswers({ id, name, result, error }: Part & { kind: 'result' }): void {
    const outcome = error === undefined ? { result } : { result, error };
    const byId = this.waiting.findIndex((each) => id !== undefined && each.id === id);
    const byName = this.waiting.findIndex(({ call }) => call.name === name);
    const answered = this.waiting.splice(byId >= 0 ? byId : Math.max(byName, 0), 1).at(0);
    if (answered) Object.assign(answered.call, outcome);
    else
      (this.steps ??= { calls: [], reasoned: false }).calls.push({
        name: typeof name === 'string' ? name : '',
        ...outcome,
      });
  }

  /** A turn in which the agent acted but never spoke has failed. */
  endTurn(): void {
    const { steps } = this;
    if (steps?.error === undefined) return;
    const last = this.messages.at(-1);
    if (last?.speaker === 'agent') {
      const toolCalls = [...(last.call?.toolCalls ?? []), ...steps.calls];
      if (toolCalls.length > 0) last.call = { ...last.call, toolCalls };
      if (!isOnlySilence(steps.error)) last.call = { ...last.call, error: steps.error };
      last.toolCallId ??= steps.toolCallId;
      if (steps.meta) last.meta = { ...last.meta, ...steps.meta };
      if (steps.error === TOOL_WITHOUT_ANSWER) last.notices = [...(last.notices ?? []), NO_ANSWER_FOLLOWED];
    } else {
      const { annotations, meta, error } = steps;
      this.push(
        '',
        { ...annotations, meta: { ...annotations?.meta, ...meta }, call: { ...annotations?.call, error } },
        steps,
      );
    }
    this.steps = undefined;
    this.waiting = [];
  }

  private push(text: string, annotations: Annotations, { calls, reasoned, toolCallId }: Steps): void {
    const toolCalls = [...calls, ...(annotations.call?.toolCalls ?? [])];
    const call = definedFields<Call>({
      instructions: this.instructions,
      ...annotations.call,
      toolCalls: toolCalls.length > 0 ? toolCalls : undefined,
    });
    this.messages.push({
      speaker: 'agent',
      text,
      ...annotations,
      call,
      toolCallId,
      notices: reasoned ? [REASONING_REMOVED] : undefined,
    });
    this.steps = undefined;
  }
}

function isOpen(call: ToolCall): boolean {
  return !('result' in call || 'error' in call);
}

/** The one text that an answering tool was given, or else all of its arguments as JSON. */
function answerIn({ arguments: given = '' }: ToolCall): string {
  const [only, ...others] = isObject(given) ? Object.values(given) : [given];
  return typeof only === 'string' && others.length === 0 ? only : JSON.stringify(given);
}
