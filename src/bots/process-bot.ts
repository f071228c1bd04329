/** Bots that are processes: a question is a line of JSON to one, and its answer is a line back. */
import { readFile } from 'node:fs/promises';
import type { Readable, Writable } from 'node:stream';
import { EnvironmentError } from '../errors.js';
import type { Observer } from '../observer.js';
import { packagePath } from '../package.js';
import { isObject, parseJson } from '../readers/fields/literals.js';
import { unreadable } from '../readers/io/open.js';
import type { Bot, Connection, Question } from './bot.js';
import { ProcessTree } from './process-tree.js';

/** Structured logs have one of these, and their `error` is no answer. */
const LOG_FIELDS = ['level', 'levelname', 'severity', 'log.level'];
const LONGEST_LINE = 2 ** 25;
/** How long a bot has to finish by itself once its input has ended, beyond the time of its slowest call. */
const FINISHING_MS = 1000;

/** A bot gave more answers than it was asked for, so that none of them is known to belong to its question. */
export class OutOfStep extends EnvironmentError {}

interface Started {
  readonly tree: ProcessTree;
  readonly input: Writable;
  readonly output: Readable;
}

/** The command is the user's own, and goes to the shell as it is. No text of a suite is ever part of it. */
export function commandBot(command: string, observer: Observer): Bot {
  function start(): Started {
    const env = { PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8', ...process.env };
    const tree = new ProcessTree(command, [], { shell: true, env, stdio: ['pipe', 'pipe', 'inherit'] });
    return { tree, input: tree.child.stdin!, output: tree.child.stdout! };
  }
  return { identity: command, connect: () => new ProcessConnection(start, observer) };
}

/** A module runs in a process too, so that it can be stopped, and cannot end the run. What it prints goes to stderr. */
export async function moduleBot(file: string, observer: Observer): Promise<Bot> {
  const code = await readFile(file, 'utf8').catch((error: unknown) => Promise.reject(unreadable(error, file)));
  function start(): Started {
    const args = [packagePath('dist/bots/module-host.js'), file];
    const tree = new ProcessTree(process.execPath, args, { stdio: ['ignore', 2, 2, 'pipe'] });
    const channel = tree.child.stdio[3] as Writable & Readable;
    return { tree, input: channel, output: channel };
  }
  return { identity: code, connect: () => new ProcessConnection(start, observer) };
}

/** Starts its process at the first question, and again after one that the process did not answer. */
class ProcessConnection implements Connection {
  private started: Started | undefined;
  private waiting: { resolve(answer: unknown): void; reject(reason: Error): void } | undefined;
  /** How the process ended, if it has. */
  private ending: Error | undefined;
  private slowestMs = 0;
  private isOutOfStep = false;

  constructor(
    private readonly start: () => Started,
    private readonly observer: Observer,
  ) {}

  async ask(question: Question, signal: AbortSignal): Promise<unknown> {
    this.checkStep();
    const { input } = (this.started ??= this.listen(this.start()));
    const began = performance.now();
    try {
      const answer = await new Promise((resolve, reject) => {
        if (this.ending) return reject(this.ending);
        this.waiting = { resolve, reject };
        signal.addEventListener('abort', () => reject(signal.reason as Error));
        input.write(`${JSON.stringify(question)}\n`);
      });
      this.slowestMs = Math.max(this.slowestMs, performance.now() - began);
      return answer;
    } catch (error) {
      // A late answer must not be taken for that to the next question.
      await this.close(true);
      throw error;
    }
  }

  async close(urgent: boolean): Promise<void> {
    const { started } = this;
    if (started && !urgent) {
      started.input.end();
      await started.tree.endsWithin(FINISHING_MS + this.slowestMs);
    }
    this.started = this.waiting = this.ending = undefined;
    await started?.tree.stop();
    this.checkStep();
  }

  private listen(started: Started): Started {
    let line = '';
    started.output.setEncoding('utf8').on('data', (chunk: string) => {
      const [first, ...later] = chunk.split('\n');
      line = line.length < LONGEST_LINE ? line + first : first;
      for (const next of later) {
        if (this.started === started) this.take(line);
        line = next;
      }
    });
    void started.tree.ended.then((how) => {
      if (this.started !== started) return;
      this.take(line);
      this.ending = new Error(`the bot's process ${how}`);
      this.waiting?.reject(this.ending);
    });
    return started;
  }

  private take(line: string): void {
    const answer = answerIn(line);
    if (answer === undefined) {
      if (line.trim())
        this.observer.note(
          'Some lines that the bot printed were passed over. An answer is one line of JSON: a text, or an object with "response", "tool_calls" or "error".',
        );
      return;
    }
    this.isOutOfStep ||= !this.waiting;
    this.waiting?.resolve(answer);
    this.waiting = undefined;
  }

  private checkStep(): void {
    if (!this.isOutOfStep) return;
    throw new OutOfStep(
      'the bot printed more answers than it got questions, so no reply was kept: print one answer for each line, and send logs to stderr',
    );
  }
}

function answerIn(line: string): unknown {
  if (!/^\s*("|\{\s*")/.test(line)) return undefined;
  try {
    // Python writes a number that it lacks as NaN, which strict JSON does not have.
    const value = parseJson(line.trim());
    if (!isObject(value) || 'response' in value || 'tool_calls' in value) return value;
    return value.error != null && !LOG_FIELDS.some((name) => name in value) ? value : undefined;
  } catch {
    return undefined;
  }
}
