/** A language model behind a server, as a source of signals: one verdict for each rubric and material. */
import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { InputError } from '../../errors.js';
import { groupBy } from '../../hierarchy/units.js';
import type { Observer } from '../../observer.js';
import type { Signal, SignalJob, SignatureFields } from '../signal.js';
import type { Connection } from './connection.js';
import { estimatedTokens, writePrompt } from './prompt.js';
import { pointsOf, type Rubric } from './rubric.js';
import { judgeAddress, type JudgeSettings } from './settings.js';
import type { Verdict } from './verdict.js';

/** What the verdicts that are not in the cache take. */
export interface JudgeCost {
  calls: number;
  /** An estimate, at four bytes to a token. */
  prompt_tokens: number;
  /** The most that the answers may take; `null` where no server was given to ask. */
  max_completion_tokens: number | null;
}

interface VerdictSignal extends Signal<Verdict> {
  readonly rubric: Rubric;
}

/** One verdict to ask for. */
interface Call {
  readonly job: SignalJob<Verdict>;
  readonly index: number;
  readonly material: string;
  readonly rubric: Rubric;
}

/** These say more of the server's state than of the text, so the next run asks again. */
const NOT_CACHED: readonly Verdict['score'][] = ['too_long', 'no_probabilities', 'filtered'];

/** Stands for all the words of a prompt but its material, and for what a rubric is asked about. */
export function rubricDigest(rubric: Rubric, withReasons: boolean): string {
  const parts = [writePrompt('', rubric, withReasons), rubric.level, rubric.needs];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
}

/** One for each command, so that the server is probed once, and `--judge-max-calls` holds for all its input. */
export class Judge {
  readonly cost: JudgeCost = { calls: 0, prompt_tokens: 0, max_completion_tokens: 0 };
  private connection: Connection | undefined;

  constructor(readonly settings: JudgeSettings) {}

  /** The signal's input is one text from `writeMaterial`. `id` is the metric's, for messages. */
  async signalFor(id: string, rubric: Rubric, observer: Observer): Promise<Signal<Verdict>> {
    const { withReasons } = this.settings;
    const signal: VerdictSignal = {
      rubric,
      signature: {
        rubric: rubricDigest(rubric, withReasons),
        reasons: withReasons,
        ...(await this.connected(id, observer)),
      },
      pass: 'judge',
      isRemote: true,
      compute: (jobs, runtime) => this.compute(jobs, runtime.observer),
    };
    return signal;
  }

  private async connected(id: string, observer: Observer): Promise<SignatureFields> {
    const { model, isDryRun } = this.settings;
    const address = judgeAddress(this.settings);
    if (!address && isDryRun) {
      observer.note('Without --judge-url the cache cannot be looked up, so every verdict is counted.');
      this.cost.max_completion_tokens = null;
      return {};
    }
    if (!address || !model) {
      throw new InputError(
        `${id} needs a judge (give --judge-url and --judge-model, as in --judge-url http://localhost:8080/v1 --judge-model NAME)`,
      );
    }
    // The HTTP client takes a while to load, and most runs have no judge.
    const { connect } = await import('./connection.js');
    this.connection ??= await connect(address, model, this.settings, observer);
    return this.connection.signature;
  }

  private async compute(jobs: readonly SignalJob<Verdict>[], observer: Observer): Promise<void> {
    const all = jobs.flatMap((job) =>
      job.inputs.map(([material], index) => ({ job, index, material, rubric: (job.signal as VerdictSignal).rubric })),
    );
    // The questions on one material follow each other, while the server still has its work on that text.
    const calls = [...groupBy(all, ({ material }) => material).values()].flat();
    this.count(calls);
    if (this.connection && !this.settings.isDryRun) await this.ask(this.connection, calls, observer);
    else for (const { job, index } of calls) job.deliver(index, { score: 'no_verdict' }, false);
  }

  private count(calls: readonly Call[]): void {
    const { cost } = this;
    const { maxCalls = Infinity, withReasons } = this.settings;
    cost.calls += calls.length;
    for (const { material, rubric } of calls)
      cost.prompt_tokens += estimatedTokens(writePrompt(material, rubric, withReasons));
    if (this.connection) cost.max_completion_tokens = cost.calls * this.connection.maxTokens;
    if (cost.calls <= maxCalls) return;
    throw new InputError(
      `the judge would need ${cost.calls} calls, with about ${cost.prompt_tokens} prompt tokens, and --judge-max-calls is ${maxCalls} (raise it, or score less with --sample)`,
    );
  }

  /** The first failure ends all the calls. The verdicts so far are in the cache by then. */
  private async ask(connection: Connection, calls: readonly Call[], observer: Observer): Promise<void> {
    const { concurrency, withReasons } = this.settings;
    const task = observer.start('Asking the judge', calls.length, 'calls');
    const failure = new AbortController();
    const signal = observer.signal ? AbortSignal.any([observer.signal, failure.signal]) : failure.signal;
    setMaxListeners(0, signal);
    const queue = calls.values();
    const work = async (): Promise<void> => {
      for (const { job, index, material, rubric } of queue) {
        const prompt = writePrompt(material, rubric, withReasons);
        const verdict = await connection.verdictOn(prompt, pointsOf(rubric), { ...observer, signal });
        job.deliver(index, verdict, !NOT_CACHED.includes(verdict.score));
        task.advance(1);
      }
    };
    try {
      await Promise.all(Array.from({ length: Math.min(concurrency, calls.length) }, work));
    } finally {
      failure.abort();
      observer.note(connection.describeUse(), 'work');
    }
  }
}
