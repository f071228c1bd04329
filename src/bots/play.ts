/** Plays dialogs against a bot, side by side, and makes a row of each turn. */
import { messageOf } from '../errors.js';
import { type Expectations, hasCrashed, NOT_ASKED, type ToolCall } from '../hierarchy/call.js';
import type { Fields } from '../hierarchy/levels.js';
import type { Observer } from '../observer.js';
import type { Bot, Connection, Question } from './bot.js';
import { OutOfStep } from './process-bot.js';
import { failure, type Reply, replyOf } from './reply.js';
import type { ChatMessage, Script, ScriptedTurn } from './script.js';

/** One turn as `run` writes it, and as every other command reads it. */
export interface PlayedRow {
  id: string;
  /** The repeat, as in `repeat-1`. */
  agent: string;
  dialog: string;
  turn: number;
  instructions?: string;
  context: ChatMessage[];
  response: string;
  error?: string;
  finish_reason?: string;
  tool_calls?: readonly ToolCall[];
  knowledge?: readonly string[];
  reference?: readonly string[];
  expect?: Expectations;
  /** Only a call that was answered has one. */
  latency_ms?: number;
  meta?: Fields<unknown>;
}

/** One repeat of one dialog. */
export interface Play {
  readonly script: Script;
  readonly repeat: number;
}

interface PlaySettings {
  readonly concurrency: number;
  readonly timeoutSeconds: number;
  /** Whether the bot has answered in an earlier part of the run. */
  readonly hasAnswered: boolean;
}

/** A bot that misses the deadline this often before its first answer is not asked any more. */
const PATIENCE = 20;
const FINISH_REASONS = { cut: 'length', filtered: 'content_filter' };

export const agentOf = (repeat: number): string => `repeat-${repeat}`;

/** Hands the rows of each dialog to `keep` as it ends. Whichever way it settles, no process of the bot is left. */
export async function playAll(
  plays: readonly Play[],
  bot: Bot,
  settings: PlaySettings,
  observer: Observer,
  keep: (play: Play, rows: PlayedRow[]) => void,
): Promise<void> {
  const task = observer.start('Asking the bot', plays.flatMap(({ script }) => script.turns).length, 'turns');
  const stopping = new AbortController();
  const calls = new Set<AbortController>();
  const stop = (reason: unknown): void => {
    stopping.abort(reason);
    for (const call of calls) call.abort(reason);
  };
  let { hasAnswered } = settings;
  let timeouts = 0;

  async function ask(connection: Connection, question: Question): Promise<Reply> {
    stopping.signal.throwIfAborted();
    if (!hasAnswered && timeouts >= PATIENCE)
      return failure(`not asked, as ${PATIENCE} calls timed out and none was answered`);
    const call = new AbortController();
    const late = new Error(`the bot did not answer within ${settings.timeoutSeconds} s`);
    const timer = setTimeout(() => call.abort(late), Math.min(1000 * settings.timeoutSeconds, 2 ** 31 - 1));
    calls.add(call);
    const began = performance.now();
    try {
      const answer = await connection.ask(question, call.signal);
      const latency = Math.round(performance.now() - began);
      const reply = await replyOf(answer);
      return { ...reply, meta: { latency_ms: latency, ...reply.meta } };
    } catch (error) {
      if (error instanceof OutOfStep) throw error;
      stopping.signal.throwIfAborted();
      if (call.signal.aborted) timeouts++;
      return failure(`no answer: ${messageOf(call.signal.aborted ? late : error)}`);
    } finally {
      clearTimeout(timer);
      calls.delete(call);
    }
  }

  async function playOne(connection: Connection, play: Play): Promise<PlayedRow[]> {
    const rows: PlayedRow[] = [];
    const history: ChatMessage[] = [];
    let skipped: Reply | undefined;
    for (const turn of play.script.turns) {
      history.push(...turn.said);
      const prompt: ChatMessage[] = turn.instructions ? [{ role: 'system', content: turn.instructions }] : [];
      const question = { messages: [...prompt, ...history], dialog: play.script.name, repeat: play.repeat };
      const reply = skipped ?? (await ask(connection, question));
      rows.push(rowOf(play, turn, [...history], reply));
      history.push({ role: 'assistant', content: reply.response });
      if (!hasCrashed(reply.call)) hasAnswered = true;
      else skipped = failure(NOT_ASKED);
      task.advance(1);
    }
    return rows;
  }

  const queue = plays.values();
  let outOfStep: OutOfStep | undefined;
  function fail(error: unknown): void {
    if (error instanceof OutOfStep) outOfStep = error;
    stop(error);
  }
  async function work(): Promise<void> {
    const connection = bot.connect();
    try {
      for (const play of queue) keep(play, await playOne(connection, play));
    } catch (error) {
      fail(error);
    }
    await connection.close?.(stopping.signal.aborted).catch(fail);
  }

  const onAbort = (): void => stop(observer.signal?.reason);
  observer.signal?.addEventListener('abort', onAbort);
  await Promise.all(Array.from({ length: Math.min(settings.concurrency, plays.length) }, work));
  observer.signal?.removeEventListener('abort', onAbort);
  if (outOfStep) throw outOfStep;
  stopping.signal.throwIfAborted();
}

function rowOf({ script, repeat }: Play, turn: ScriptedTurn, context: ChatMessage[], reply: Reply): PlayedRow {
  const { response, call } = reply;
  const { latency_ms: latency, ...measured } = reply.meta ?? {};
  const meta = { ...turn.meta, ...measured };
  return {
    id: turn.id ?? `${script.name}:${turn.number}`,
    agent: agentOf(repeat),
    dialog: script.name,
    turn: turn.number,
    instructions: turn.instructions,
    context,
    response,
    error: call.error,
    finish_reason: call.finish && FINISH_REASONS[call.finish],
    tool_calls: call.toolCalls,
    knowledge: call.knowledge ?? turn.knowledge,
    reference: turn.references?.length ? turn.references : undefined,
    expect: turn.expect,
    latency_ms: typeof latency === 'number' && !hasCrashed(call) ? latency : undefined,
    meta: Object.keys(meta).length > 0 ? meta : undefined,
  };
}
