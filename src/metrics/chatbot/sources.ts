/**
 * What a reply may rest on: the instructions, the partner's words, and the knowledge and tool results of its own turn
 * and the earlier ones. The agent's own words are no source, and nor are the arguments that it gave a tool.
 */
import type { Call, ToolCall } from '../../hierarchy/call.js';
import { type Dialog, historyOf, type Turn } from '../../hierarchy/levels.js';
import { parsed } from './records.js';

export interface Source {
  readonly kind: 'instructions' | 'partner' | 'knowledge' | 'tool';
  /** A text, or JSON. */
  readonly data: unknown;
  /** The call that gave it, if it is a tool's result or error. */
  readonly tool?: ToolCall;
}

/** Whether something was looked up for a reply, even if nothing was found. */
export function hasKnowledge({ knowledge, toolCalls = [] }: Call): boolean {
  return knowledge !== undefined || toolCalls.some(({ result, error }) => result !== undefined || error !== undefined);
}

/** Each turn with the sources that it brings, in the order in which they came. Earlier turns may have had them too. */
export function* sourcesOf({ turns }: Dialog): Generator<[Turn, Source[]]> {
  for (const turn of turns) {
    const { instructions, knowledge = [], toolCalls = [] } = turn.call;
    const said = historyOf(turn).utterances.filter(({ speaker }) => speaker === 'partner');
    yield [
      turn,
      [
        ...(instructions ? [{ kind: 'instructions' as const, data: instructions }] : []),
        ...said.map(({ text }) => ({ kind: 'partner' as const, data: text })),
        ...knowledge.map((text) => ({ kind: 'knowledge' as const, data: parsed(text) })),
        ...toolCalls.map((tool): Source => {
          const result = parsed(tool.result);
          return { kind: 'tool', data: tool.error === undefined ? result : { error: tool.error, result }, tool };
        }),
      ],
    ];
  }
}

/** Gives what `walk` finds for a turn. It walks a whole dialog at once, since each turn builds on those before it. */
export function byDialog<Found, More extends unknown[] = []>(
  walk: (dialog: Dialog, ...more: More) => Iterable<[Turn, Found]>,
): (turn: Turn, ...more: More) => Found {
  const known = new Map<Turn, Found>();
  return (turn, ...more) => {
    if (!known.has(turn)) for (const [each, found] of walk(turn.dialog, ...more)) known.set(each, found);
    return known.get(turn)!;
  };
}

/** The texts of sources that are remembered, which is enough for those that all dialogs share. */
const REMEMBERED = 64;

/** Reads a source, unless it is a text that was read a short while ago, as the instructions usually were. */
export function remembering<Read>(read: (source: Source) => Read): (source: Source) => Read {
  const recent = new Map<string, Read>();
  return (source) => {
    if (typeof source.data !== 'string' || source.tool) return read(source);
    const key = source.kind + source.data;
    const found = recent.get(key) ?? read(source);
    recent.delete(key);
    recent.set(key, found);
    if (recent.size > REMEMBERED) recent.delete(recent.keys().next().value!);
    return found;
  };
}
