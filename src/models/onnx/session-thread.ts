/** Sessions on a thread of their own, whose script is `session-worker.ts`. */
import type { Worker } from 'node:worker_threads';
import type { InferenceSession } from 'onnxruntime-node';
import { packagePath } from '../../package.js';
import { type Feeds, loadOnnxRuntime, type NativeSession, type Ports, type Results } from './binding.js';

export type Request = { session: number } & (
  | { step: 'open'; model: Uint8Array | string; options: InferenceSession.SessionOptions }
  | { step: 'run'; feeds: Feeds }
  | { step: 'close' }
);
export type Answer = { value: unknown } | { error: string };

class SessionThread {
  private worker: Worker | undefined;
  private sessions = 0;
  /** The worker answers in the order in which it was asked. */
  private readonly waiting: ((answer: Answer) => void)[] = [];

  /** Gives the session as soon as the thread has been told to load it. */
  async open(model: Uint8Array | string, options: InferenceSession.SessionOptions): Promise<NativeSession> {
    // The native library reads its environment variables from the main thread alone.
    await loadOnnxRuntime();
    const { Worker } = await import('node:worker_threads');
    const worker = (this.worker ??= this.listenTo(new Worker(packagePath('dist/models/onnx/session-worker.js'))));
    const session = this.sessions++;
    const loaded = this.ask<Ports>(worker, { session, step: 'open', model, options });
    // Whoever waits for the model, or runs it, hears of a failure to load it.
    loaded.catch(() => undefined);
    return {
      loaded,
      run: <Data>(feeds: Feeds) => this.ask<Results<Data>>(worker, { session, step: 'run', feeds }),
      close: async () => (worker === this.worker ? this.ask(worker, { session, step: 'close' }) : undefined),
    };
  }

  private ask<Value>(worker: Worker, request: Request): Promise<Value> {
    if (worker !== this.worker) return Promise.reject(new Error("the model's thread has stopped"));
    worker.ref();
    worker.postMessage(request);
    return new Promise((resolve, reject) =>
      this.waiting.push((answer) =>
        'error' in answer ? reject(new Error(answer.error)) : resolve(answer.value as Value),
      ),
    );
  }

  private listenTo(worker: Worker): Worker {
    worker.on('message', (answer: Answer) => {
      this.waiting.shift()!(answer);
      if (this.waiting.length === 0) worker.unref();
    });
    return worker.on('error', ({ message }) => {
      this.worker = undefined;
      for (const settle of this.waiting.splice(0)) settle({ error: message });
    });
  }
}

export const sessionThread = new SessionThread();
