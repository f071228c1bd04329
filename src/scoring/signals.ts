import type { Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import type { ReadSignal, SignalNeed } from '../metrics/metric.js';
import { checkDevice } from '../models/onnx/devices.js';
import type { Runtime, Signal, SignalJob, Texts } from '../models/signal.js';
import { SignalCache } from './cache/cache.js';
import { formatSignature } from './signature.js';

/** One signal's inputs in a run, and their values once they are known. */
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
  for (const need of needs) {
    const { signal } = need;
    const signature = formatSignature({ ...signal.signature, precision: runtime.precision });
    const table: SignalTable = bySignature.get(signature) ?? {
      signal,
      signature,
      inputs: new Map(),
      values: new Map(),
    };
    bySignature.set(signature, table);
    bySignal.set(signal, table);
    for (const turn of turns) for (const texts of need.inputs(turn)) table.inputs.set(keyOf(texts), texts);
  }

  if (needs.length > 0) await checkDevice(runtime);
  const jobs = Array.from(bySignature.values(), (table) =>
    jobOf(table, useCache ? new SignalCache(table.signature, runtime.observer) : undefined),
  );
  const open = jobs.filter(({ inputs }) => inputs.length > 0);
  for (const pass of groupBy(open, ({ signal }) => signal.pass).values()) await pass[0].signal.compute(pass, runtime);

  return <Value>(signal: Signal<Value>, texts: Texts) => {
    const value = bySignal.get(signal)?.values.get(keyOf(texts));
    if (value === undefined)
      throw new Error(`the signal ${formatSignature(signal.signature)} was not computed for a turn`);
    return value as Value;
  };
}

/** Fills a table from the cache, and gives the job that computes the rest. */
function jobOf({ signal, inputs, values }: SignalTable, cache: SignalCache | undefined): SignalJob<unknown> {
  const cached = cache?.lookUp([...inputs.values()]) ?? [];
  const missing: Texts[] = [];
  [...inputs].forEach(([key, texts], place) => {
    if (cached[place] === undefined) missing.push(texts);
    else values.set(key, cached[place]);
  });
  return {
    signal,
    inputs: missing,
    deliver(index, value) {
      values.set(keyOf(missing[index]), value);
      cache?.put(missing[index], value);
    },
  };
}
