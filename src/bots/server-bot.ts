import { addressOf, type Service } from '../http/address.js';
import { ChatServer } from '../http/chat-server.js';
import type { Observer } from '../observer.js';
import type { Answer, Bot, Question } from './bot.js';

const BOT: Service = {
  name: 'bot',
  keyVariable: 'DIALEVAL_BOT_KEY',
  flags: { url: '--bot', model: '--bot-model', timeout: '--timeout', concurrency: '--concurrency' },
};

interface Server {
  url: string;
  isFromConfig: boolean;
  model: string;
  timeoutSeconds: number;
}

/** A model behind an OpenAI-compatible server. It is sent the messages alone, so the server's own settings hold. */
export function serverBot({ url, isFromConfig, model, timeoutSeconds }: Server, observer: Observer): Bot {
  const note = (text: string): void => observer.note(text);
  const server = new ChatServer(addressOf(BOT, url, isFromConfig), timeoutSeconds);
  async function ask({ messages }: Question, signal: AbortSignal): Promise<Answer> {
    const request = { model, messages };
    const { choice, usage } = await server.complete(request, { note, signal });
    return { response: { choices: [{ ...choice, message: choice.message ?? {} }] }, usage };
  }
  return { identity: [url, model], connect: () => ({ ask }) };
}
