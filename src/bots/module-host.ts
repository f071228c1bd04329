/** The program that serves a user's module as a process. It takes questions and gives answers on file descriptor 3. */
import { Socket } from 'node:net';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { messageOf } from '../errors.js';
import { isObject } from '../readers/fields/literals.js';
import { type BotFunction, jsonOf, type Question } from './bot.js';

// The module should find no arguments that are not its own.
const [file] = process.argv.splice(2);
const ending = new AbortController();
let loading: Promise<BotFunction> | undefined;

async function load(): Promise<BotFunction> {
  const module = (await import(pathToFileURL(file).href).catch((error: unknown) => {
    throw new Error(`${file} cannot be loaded: ${messageOf(error)} ("node ${file}" shows more)`);
  })) as { default?: unknown };
  if (typeof module.default !== 'function') throw new Error(`${file} has to export a function as its default`);
  return module.default as BotFunction;
}

async function answerTo(question: Question): Promise<string> {
  try {
    const bot = await (loading ??= load());
    const began = performance.now();
    const answer: unknown = await bot(question, { signal: ending.signal });
    // Measured here, it leaves out the time in which the process started.
    const timed = { latency_ms: Math.round(performance.now() - began), response: null };
    if (typeof answer === 'string') return JSON.stringify({ ...timed, response: answer });
    if (!isObject(answer)) throw new Error(`the bot gave ${inspect(answer)}, and not a text or {response}`);
    return jsonOf({ ...timed, ...answer, response: answer.response ?? null });
  } catch (error) {
    return JSON.stringify({ error: `the bot threw: ${messageOf(error)}` });
  }
}

const channel = new Socket({ fd: 3 }).setEncoding('utf8');
let line = '';
channel.on('data', (chunk: string) => {
  line += chunk;
  // The next question is sent only after the answer to this one.
  if (!line.endsWith('\n')) return;
  void answerTo(JSON.parse(line) as Question).then((answer) => channel.write(`${answer}\n`));
  line = '';
});
channel.on('error', () => undefined);
channel.on('close', () => {
  ending.abort();
  process.exit();
});
