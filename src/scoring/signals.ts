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

const keyOf = (texts: Texts): string => JSON.stringify(texts);

/** Computes each distinct input of each signal once, whichever metrics need it, unless the cache has it. */
export async function computeSignals(
  needs: readonly SignalNeed[],
  turns: readonly Turn[],
  runtime: Runtime,
  useCache: boolean,
): Promise<ReadSignal> {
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
  for (const stage of [needs.filter((need) => !need.readsOthers), needs.filter((need) => need.readsOthers)]) {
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
  const cached = cache?.lookUp([...inputs.values()]) ?? [];
  const missing: Texts[] = [];
  [...inputs].forEach(([key, texts], place) => {
    if (cached[place] === undefined) missing.push(texts);
    else values.set(key, cached[place]);
  });
  inputs.clear();
  return {
    signal,
    inputs: missing,
    deliver(index, value, isCached = true) {
      values.set(keyOf(missing[index]), value);
      if (isCached) cache?.put(missing[index], value);
    },
  };
}
