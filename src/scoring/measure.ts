import { InputError } from '../errors.js';
import type { Corpus, Turn } from '../hierarchy/levels.js';
import {
  type Environment,
  type Measurer,
  type Metric,
  type ReadSignal,
  type Requirement,
  type Resources,
  sharing,
  type SignalNeed,
} from '../metrics/metric.js';
import { isMeta } from '../metrics/supplied.js';
import type { ModelSettings, Runtime } from '../models/signal.js';
import { type Observer, stopIfAborted } from '../observer.js';
import { dialogMasker } from '../text/masking.js';
import { SignalCache } from './cache/cache.js';
import { emptyScored, record, type Run, type ScoredMetric, type Statistics } from './run.js';
import type { Selected } from './selection.js';
import { computeSignals } from './signals.js';
import { formatSignature } from './signature.js';

const REQUIREMENTS: Record<Requirement, { isMet(turn: Turn): boolean; lack: string; remedy: string }> = {
  reference: {
    isMet: ({ references }) => references.length > 0,
    lack: 'references',
    remedy: 'add a "reference" to the rows, or give --references FILE',
  },
  prompt: {
    isMet: ({ context }) => context?.speaker === 'partner',
    lack: 'context',
    remedy: 'add a "context" that ends with what the partner said',
  },
  knowledge: {
    isMet: ({ call }) =>
      call.knowledge !== undefined ||
      (call.toolCalls ?? []).some(({ result, error }) => (result ?? error) !== undefined),
    lack: 'knowledge',
    remedy: 'add "knowledge" to the rows, or name its column with --map knowledge=COLUMN',
  },
  instructions: {
    isMet: ({ call }) => call.instructions !== undefined,
    lack: 'instructions',
    remedy: 'add the system prompt to the rows as "instructions"',
  },
  expect: {
    isMet: ({ call }) => call.expect !== undefined,
    lack: 'expectations',
    remedy: 'add one to a row, as in "expect": {"contains": "refund"}',
  },
};

/** How metrics are computed, whichever they are. */
export interface ScoringSettings {
  readonly resources: Resources;
  readonly models: ModelSettings;
  readonly useCache: boolean;
  /** The flags that were given and can change a value without being a metric's own option, such as `--signals`. */
  readonly resourceFlags: readonly string[];
}

interface Prepared {
  readonly scored: ScoredMetric;
  readonly measurer: Measurer<Statistics>;
  /** The first requirement that a turn does not meet. */
  lacking(turn: Turn): Requirement | undefined;
}

/** Computes metrics for every turn of `corpus`, which is `allTurns` or a part of them. */
export async function measure(
  corpus: Corpus,
  allTurns: readonly Turn[],
  selection: readonly Selected[],
  { resources, models, useCache }: ScoringSettings,
  observer: Observer,
): Promise<Pick<Run, 'metrics' | 'predictions' | 'device'>> {
  const runtime: Runtime = { ...models, observer, memory: useCache ? new SignalCache('devices', observer) : undefined };
  const environment: Environment = { resources, runtime, allTurns, shared: sharing() };
  const { turns } = corpus;
  const prepared: Prepared[] = [];
  for (const selected of selection) prepared.push(await prepare(selected, environment, turns.length));
  const read = await computeSignals(prepared.flatMap(needsOf), turns, runtime, useCache);

  const masked = dialogMasker();
  const task = observer.start('Scoring', turns.length, 'turns');
  for (const turn of turns) {
    for (const each of prepared) {
      const lack = each.lacking(turn);
      const statistics = lack
        ? `no_${lack}`
        : each.measurer.measure(turn, read, (text) => each.scored.evidence.set(turn.index, masked(text, turn)));
      record(each.scored, turn.index, statistics instanceof Promise ? await statistics : statistics);
    }
    task.advance(1);
    await stopIfAborted(observer);
  }

  for (const { measurer } of prepared) {
    for (const note of measurer.notes ?? []) observer.note(note);
    for (const note of measurer.notesOn?.(turns) ?? []) observer.note(note, 'turns');
  }
  const predictions = predictionsOf(prepared, turns, read);
  if (resources.predictor?.length && !predictions) {
    observer.note('--predictor was not used, as none of these metrics needs a prediction.');
  }
  return { metrics: prepared.map(({ scored }) => scored), predictions, device: runtime.deviceUsed };
}

/** Leaves out, with a note, what no turn can support. A metric that was asked for by name is an error instead. */
export function supported(selection: readonly Selected[], turns: readonly Turn[], observer: Observer): Selected[] {
  let kept = selection.filter(({ metric, askedBy }) => {
    const problem = metric.unsupported?.(turns);
    // A preset takes numbers such as latency where the input has them.
    if (problem && askedBy !== 'name' && isMeta(metric)) return false;
    if (problem && askedBy !== 'implication') throw new InputError(problem);
    if (problem) observer.note(`Skipped ${problem}.`);
    return !problem;
  });
  for (const [requirement, need] of Object.entries(REQUIREMENTS)) {
    if (turns.some((turn) => need.isMet(turn))) continue;
    const unmet = kept.filter(({ metric, options }) => metric.requires?.(options).includes(requirement as Requirement));
    const ids = (metrics: readonly Selected[]): string => metrics.map(({ metric }) => metric.id).join(', ');
    kept = kept.filter((selected) => !unmet.includes(selected));
    const refused = unmet.filter(({ askedBy }) => askedBy === 'name' || (askedBy === 'preset' && kept.length === 0));
    if (refused.length > 0) {
      throw new InputError(`the input has no ${need.lack}, so ${ids(refused)} cannot be scored (${need.remedy})`);
    }
    if (unmet.length > 0) observer.note(`Skipped, as the input has no ${need.lack}: ${ids(unmet)}.`);
  }
  return kept;
}

async function prepare({ metric, options }: Selected, environment: Environment, turns: number): Promise<Prepared> {
  const measurer = (await metric.prepare(options, environment)) as Measurer<Statistics>;
  const precision = measurer.needs?.some(({ signal }) => !signal.isRemote) ? environment.runtime.precision : null;
  const requirements = metric.measuresEveryTurn ? [] : (metric.requires?.(options) ?? []);
  const signature = signatureOf(metric, { ...options, ...measurer.signature, precision });
  return {
    scored: emptyScored({ metric, version: metric.version, options, signature }, turns),
    measurer,
    lacking: (turn) => requirements.find((requirement) => !REQUIREMENTS[requirement].isMet(turn)),
  };
}

/** Which way is better changes no value, so it is no part of a signature. */
function signatureOf({ id, version }: Metric, fields: Selected['options']): string {
  return formatSignature({ metric: id, version, ...fields, direction: null });
}

/** A metric that gives predictions needs them for every turn, also for one that it cannot score. */
function needsOf(prepared: Prepared): SignalNeed[] {
  return (prepared.measurer.needs ?? []).map((need) => ({
    ...need,
    inputs: (turn, read) => (prepared.measurer.predictions || !prepared.lacking(turn) ? need.inputs(turn, read) : []),
  }));
}

function predictionsOf(prepared: readonly Prepared[], turns: readonly Turn[], read: ReadSignal): Run['predictions'] {
  const predicting = prepared.filter(({ measurer }) => measurer.predictions !== undefined);
  if (predicting.length === 0) return undefined;
  return turns.map((turn) => {
    const given = predicting.map(({ measurer }) => measurer.predictions?.(turn, read));
    return {
      signals: given.find((each) => each?.signals)?.signals,
      referenceSignals: given.find((each) => each?.referenceSignals)?.referenceSignals,
    };
  });
}
