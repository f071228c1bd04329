import { availableParallelism } from 'node:os';
import { EnvironmentError } from '../../errors.js';
import type { Runtime } from '../signal.js';
import { causeOf, deviceOf } from './devices.js';
import type { Graph } from './graph.js';
import type { NativeSession } from './binding.js';
import { type Export, openNative, type Provider } from './native.js';
import { threadLimit } from './threads.js';

export interface Session extends Omit<NativeSession, 'close'> {
  /** The tokens per batch that suit the device. */
  readonly tokenBudget: number;
}

/** The CPU is fastest while a batch's states stay in its cores' caches; a GPU needs far more work to be full. */
export function tokenBudgetOf(device: Provider, threads = threadLimit() ?? availableParallelism()): number {
  return device === 'cpu' ? Math.min(Math.max(384, 96 * threads), 2048) : 8192;
}

/** Loads a graph, or an export, on the run's device, for as long as `use` takes. On a GPU, `use` starts while it loads. */
export async function withSession<Result>(
  model: Graph | Export,
  runtime: Runtime,
  use: (session: Session) => Promise<Result>,
): Promise<Result> {
  const device = await deviceOf(runtime);
  const failing = (step: string) => (error: unknown) => {
    const remedy = device === 'cpu' ? 'check that its files belong together' : 'try --device cpu';
    const setting = `${device} in ${runtime.precision}`;
    throw new EnvironmentError(`the model does not ${step} on ${setting} (${causeOf(error)}): ${remedy}`, {
      cause: error,
    });
  };
  const native = await openNative(model, device, runtime.threads, runtime.tuning?.profilePrefix).catch(failing('load'));
  const loaded = native.loaded.catch(failing('load'));
  loaded.catch(() => undefined);
  try {
    return await use({
      loaded,
      tokenBudget: runtime.tuning?.tokensPerBatch ?? tokenBudgetOf(device, runtime.threads),
      run: <Data>(feeds: Parameters<Session['run']>[0]) =>
        native.run<Data>(feeds).catch((error: unknown) => loaded.then(() => failing('run')(error))),
    });
  } finally {
    await native.close();
  }
}
