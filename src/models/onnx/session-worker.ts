/** The thread of `session-thread.ts`. It answers one request after another. */
import { on } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../errors.js';
import { type NativeSession, openHere } from './binding.js';
import type { Answer, Request } from './session-thread.js';

const sessions = new Map<number, Promise<NativeSession>>();

async function carryOut(request: Request): Promise<unknown> {
  if (request.step === 'open') sessions.set(request.session, openHere(request.model, request.options));
  const opening = sessions.get(request.session)!;
  if (request.step === 'open') return (await opening).loaded;
  if (request.step === 'run') return (await opening).run(request.feeds);
  sessions.delete(request.session);
  return (await opening.catch(() => undefined))?.close();
}

for await (const [request] of on(parentPort!, 'message')) {
  const answer: Answer = await carryOut(request as Request).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  parentPort!.postMessage(answer);
}
