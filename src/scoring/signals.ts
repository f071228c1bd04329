import type { Turn } from '../hierarchy/levels.js';
import { groupBy } from '../hierarchy/units.js';
import type { ReadSignal, SignalNeed } from '../metrics/metric.js';
import { checkDevice } from '../models/onnx/devices.js';
import type { Runtime, Signal, SignalJob, Texts } from '../models/signal.js';
import { formatSignature } from './signature.js';

/** One signal's inputs in a run, and their numbers once they are known. */
interface Ledger {
  readonly signal: Signal;
  readonly signature: string;
  readonly inputs: Map<string, Texts>;
  readonly values: Map<string, readonly number[]>;
}

const keyOf = (texts: Texts): string => JSON.stringify(texts);

/** Computes each distinct input of each signal once, whichever metrics need it, unless the cache has it. */
export async function computeSignals(
  needs: readonly SignalNeed[],
  turns: readonly Turn[],
  runtime: Runtime,
  useCache: boolean,
): Promise<ReadSignal> {
  const bySignature = new Map<string, Ledger>();
  const bySignal = new Map<Signal, Ledger>();
  for (const need of needs) {
    const { signal } = need;
    const signature = formatSignature({ ...signal.signature, precision: runtime.precision });
    const ledger: Ledger = bySignature.get(signature) ?? { signal, signature, inputs: new Map(), values: new Map() };
    bySignature.set(signature, ledger);
    bySignal.set(signal, ledger);
    for (const turn of turns) for (const texts of need.inputs(turn)) ledger.inputs.set(keyOf(texts), texts);
  }
  if (needs.length > 0) await fill([...bySignature.values()], runtime, useCache);

  return (signal, texts) => {
    const values = bySignal.get(signal)?.values.get(keyOf(texts));
    if (!values) throw new Error(`the signal ${formatSignature(signal.signature)} was not computed for a turn`);
    return values;
  };
}

async function fill(ledgers: readonly Ledger[], runtime: Runtime, useCache: boolean): Promise<void> {
  await checkDevice(runtime);
  const cache = useCache ? await (await import('./cache/cache.js')).openCache(runtime.observer) : undefined;
  try {
    const jobs: SignalJob[] = [];
    for (const { signal, signature, inputs, values } of ledgers) {
      const found = await cache?.lookUp(signature, [...inputs.values()]);
      const missing: Texts[] = [];
      [...inputs].forEach(([key, texts], place) => {
        const cached = found?.[place];
        if (cached) values.set(key, cached);
        else missing.push(texts);
      });
      jobs.push({
        signal,
        inputs: missing,
        deliver(index, numbers) {
          values.set(keyOf(missing[index]), numbers);
          cache?.put(signature, missing[index], numbers);
        },
      });
    }
    const open = jobs.filter(({ inputs }) => inputs.length > 0);
    for (const pass of groupBy(open, ({ signal }) => signal.pass).values()) await pass[0].signal.compute(pass, runtime);
  } finally {
    await cache?.close();
  }
}
