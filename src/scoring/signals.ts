import type { Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import type { ReadSignal, SignalNeed } from '../metrics/metric.js';
import { checkDevice } from '../models/onnx/devices.js';
import type { Runtime, Signal, SignalJob, Texts } from '../models/signal.js';
import { SignalCache } from './cache/cache.js';
import { formatSignature } from './signature.js';

/** The inputs of one signal that are still to be computed, and the values that are known. */
interface SignalTable {
  readonly signal: Signal<unknown>;
  readonly signature: string;
  readonly inputs: Map<string, Texts>;
  readonly values: Map<string, unknown>;
}

/** Gives a short key for texts. A text is known by a number, so that its characters are not copied and hashed again. */
function keying(): (texts: Texts) => string {
  const keys = new Map<string, string>();
  const keyOf = (text: string): string => {
    let key = keys.get(text);
    if (key === undefined) keys.set(text, (key = String.fromCharCode(keys.size >>> 16, keys.size)));
    return key;
  };
  return (texts) => texts.reduce((key, text) => key + keyOf(text), '');
}

/** Computes each distinct input of each signal once, whichever metrics need it, unless the cache has it. */
export async function computeSignals(
  needs: readonly SignalNeed[],
  turns: readonly Turn[],
  runtime: Runtime,
  useCache: boolean,
): Promise<ReadSignal> {
  const keyOf = keying();
  const bySignature = new Map<string, SignalTable>();
  const bySignal = new Map<Signal<unknown>, SignalTable>();
  const tableOf = (signal: Signal<unknown>): SignalTable => {
    const signature = formatSignature({ ...signal.signature, precision: signal.isRemote ? null : runtime.precision });
    const table = bySignature.get(signature) ?? { signal, signature, inputs: new Map(), values: new Map() };
    bySignature.set(signature, table);
    bySignal.set(signal, table);
    return table;
  };
  const read = <Value>(signal: Signal<Value>, texts: Texts): Value => {
    const value = bySignal.get(signal)?.values.get(keyOf(texts));
    if (value === undefined)
      throw new Error(`the signal ${formatSignature(signal.signature)} was not computed for a turn`);
    return value as Value;
  };

  if (needs.some(({ signal }) => !signal.isRemote)) await checkDevice(runtime);
  for (const [, stage] of [...groupBy(needs, (need) => need.stage ?? 0)].sort(([a], [b]) => a - b)) {
    const tables = stage.map((need) => {
      const table = tableOf(need.signal);
      for (const turn of turns) {
        for (const texts of need.inputs(turn, read)) {
          const key = keyOf(texts);
          if (!table.values.has(key)) table.inputs.set(key, texts);
        }
      }
      return table;
    });
    const jobs = Array.from(new Set(tables), (table) =>
      jobOf(table, useCache ? new SignalCache(table.signature, runtime.observer) : undefined),
    );
    const open = jobs.filter(({ inputs }) => inputs.length > 0);
    for (const pass of groupBy(open, ({ signal }) => signal.pass).values()) await pass[0].signal.compute(pass, runtime);
  }
  return read;
}

/** Fills a table from the cache, and gives the job that computes the rest. */
function jobOf({ signal, inputs, values }: SignalTable, cache: SignalCache | undefined): SignalJob<unknown> {
  const keys = [...inputs.keys()];
  cache?.lookUp(Array.from(inputs.values(), (texts) => JSON.stringify(texts))).forEach((value, place) => {
    if (value !== undefined) values.set(keys[place], value);
  });
  const missing = keys.filter((key) => !values.has(key));
  const texts = missing.map((key) => inputs.get(key)!);
  inputs.clear();
  return {
    signal,
    inputs: texts,
    deliver(index, value, isCached = true) {
      values.set(missing[index], value);
      if (isCached) cache?.put(JSON.stringify(texts[index]), value);
    },
  };
}
