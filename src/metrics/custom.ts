import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { unescape } from 'node:querystring';
import { inspect } from 'node:util';
import { InputError, messageOf } from '../errors.js';
import { knowledgeOf } from '../hierarchy/call.js';
import { contextOf, locationOf, promptOf, type Turn } from '../hierarchy/levels.js';
import { maskPersonalData, textsOf } from '../text/masking.js';
import { type Direction, meanOfTurns, type Metric, type SumsMetric } from './metric.js';

export const CUSTOM = 'custom.';

/** What a plugin's `score` is told about one turn. */
export interface PluginTurn {
  response: string;
  /** What the partner said since the agent last spoke; empty if nothing. */
  prompt: string;
  /** All that was said before the response, oldest first. */
  context: { role: 'user' | 'assistant'; content: string }[];
  references: string[];
  /** What the response should rest on: the row's knowledge, and the results of its tools. */
  knowledge: string[];
  /** The system prompt; empty if there is none. */
  instructions: string;
  /** The row's other fields. */
  meta: Record<string, unknown>;
}

/** A metric of the user's own. The value of a dialog, an agent or a system is the mean of its turns. */
export interface Plugin {
  /** Starts with `custom.`. */
  id: string;
  /** Which way is better. With `none`, the default, the metric gets no rank and no baseline check. */
  direction?: Direction;
  /** The lowest and the highest value that `score` may give. Either may be infinite, as both are by default. */
  range?: readonly number[];
  description?: string;
  /** Stands in the signature for the code, so that saved values are used again. Change it whenever the values change. */
  version?: string | number;
  /** A turn's value, or `null` if it has none. */
  score: (turn: PluginTurn) => number | null | Promise<number | null>;
}

/** What a saved run keeps of a custom metric, so that it opens without the plugin. `null` is an infinite bound. */
export interface CustomDefinition {
  direction: Direction;
  range: readonly (number | null)[];
  description: string;
}

export const isCustom = ({ isUsersOwn = false }: Metric): boolean => isUsersOwn;

export function definitionOf(metric: Metric): CustomDefinition | undefined {
  if (!isCustom(metric)) return undefined;
  const range = metric.range({}).map((bound) => (Number.isFinite(bound) ? bound : null));
  return { direction: metric.direction({}), range, description: metric.description };
}

/** A custom metric without its code: enough to pool statistics that were saved. */
export function savedCustomMetric(id: string, { direction, range, description }: CustomDefinition): SumsMetric {
  return {
    id,
    version: 1,
    kind: 'sums',
    isUsersOwn: true,
    description,
    range: () => [range[0] ?? -Infinity, range[1] ?? Infinity],
    direction: () => direction,
    options: {},
    prepare() {
      throw new InputError(
        `${id} comes from a plugin (give its file with --plugin FILE, or leave it out with --metrics)`,
      );
    },
    value: meanOfTurns,
  };
}

/** Functions that one factory made have the same text, and what they close over cannot be seen. So each gets its own mark. */
const marks = new WeakMap<object, string>();

/** `origin` names the plugin in messages. `digest` stands for its file in the signature; an object has none. */
export function pluginMetric(plugin: Plugin, origin: string, digest?: string): Metric {
  const { id, direction = 'none', range = [-Infinity, Infinity], description = 'A metric of your own' } = plugin;
  if (!marks.has(plugin)) marks.set(plugin, randomUUID());
  const code = String(plugin.version ?? digest ?? marks.get(plugin));
  async function measure(turn: Turn, signal: AbortSignal | undefined): Promise<number[] | string> {
    const failure = (what: string): InputError =>
      new InputError(`${id} of ${origin} ${maskPersonalData(what, textsOf([turn]))}`, locationOf(turn));
    let value: unknown;
    try {
      value = await unlessAborted(plugin.score(pluginTurnOf(turn)), signal);
    } catch (error) {
      signal?.throwIfAborted();
      throw failure(
        `threw "${messageOf(error)}"${placeInPlugin(error)} (mend the plugin, or have it return null for such a turn)`,
      );
    }
    if (value === null) return 'no_value';
    if (typeof value !== 'number' || !Number.isFinite(value)) {
      throw failure(`gave ${inspect(value, { depth: 0 })} (it has to return a finite number, or null for no value)`);
    }
    if (value < range[0] || value > range[1]) {
      throw failure(`gave ${value}, outside its range of ${range[0]} to ${range[1]} (mend the plugin, or its range)`);
    }
    return [value, 1];
  }
  return {
    ...savedCustomMetric(id, { direction, range, description }),
    plugin: code,
    isTransient: code === marks.get(plugin),
    isAsSaved: (signature) => signature.get('plugin') === code,
    prepare: (_, { runtime }) => ({
      signature: { plugin: code },
      measure: (turn) => measure(turn, runtime.observer.signal),
    }),
  };
}

/** Stops waiting for a plugin once the caller has aborted. */
async function unlessAborted<Value>(value: Value | Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return value;
  let listener: Disposable | undefined;
  const aborted = new Promise<never>(
    (_, reject) => (listener = addAbortListener(signal, () => reject(new Error('aborted')))),
  );
  return Promise.race([value, aborted]).finally(() => listener?.[Symbol.dispose]());
}

/** Copies, so that a plugin cannot change what other metrics see. The context is copied only if it is read. */
function pluginTurnOf(turn: Turn): PluginTurn {
  let context: PluginTurn['context'] | undefined;
  return {
    response: turn.response,
    prompt: promptOf(turn) ?? '',
    get context() {
      return (context ??= contextOf(turn).map(({ speaker, text }) => ({
        role: speaker === 'agent' ? 'assistant' : 'user',
        content: text,
      })));
    },
    references: [...turn.references],
    knowledge: knowledgeOf(turn.call),
    instructions: turn.call.instructions ?? '',
    meta: structuredClone(turn.meta),
  };
}

/** The file and line at which an error arose, from the first frame of its stack that has them. */
export function placeInPlugin(error: unknown): string {
  const frame = /^\s+at .*[/\\]([^/\\?]+?)(?:\?\w+)?:(\d+):\d+\)?$/m;
  const stack = error instanceof Error ? (error.stack ?? '').replace(/^.*\bnode:.*$/gm, '') : '';
  const [, file, line] = frame.exec(stack) ?? [];
  return file ? ` at ${unescape(file)}:${line}` : '';
}
