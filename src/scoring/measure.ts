import { InputError } from '../errors.js';
import type { Corpus, Turn } from '../hierarchy/levels.js';
import type { Environment, Measurer, Metric, ReadSignal, Requirement, SignalNeed } from '../metrics/metric.js';
import type { Runtime } from '../models/signal.js';
import type { Observer } from '../observer.js';
import type { RunOptions } from './options.js';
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
};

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
  options: RunOptions,
  observer: Observer,
): Promise<Pick<Run, 'metrics' | 'predictions' | 'device'>> {
  const { device = 'auto', precision = 'fp32', offline = false, threads } = options;
  const runtime: Runtime = { device, precision, offline, threads, observer };
  const things = new Map<string, unknown>();
  const environment: Environment = {
    resources: options,
    runtime,
    allTurns,
    shared<Thing>(key: string, make: () => Thing): Thing {
      if (!things.has(key)) things.set(key, make());
      return things.get(key) as Thing;
    },
  };

  const { turns } = corpus;
  const prepared: Prepared[] = [];
  for (const selected of selection) prepared.push(await prepare(selected, environment, turns.length));
  const useCache = options.cache !== false && !options.noCache;
  const read = await computeSignals(prepared.flatMap(needsOf), turns, runtime, useCache);

  const task = observer.start('Scoring', turns.length, 'turns');
  for (const turn of turns) {
    for (const each of prepared) {
      const lack = each.lacking(turn);
      record(each.scored, turn.index, lack ? `no_${lack}` : each.measurer.measure(turn, read));
    }
    task.advance(1);
  }
  task.finish();

  for (const { measurer } of prepared) for (const note of measurer.notes?.(turns) ?? []) observer.note(note);
  const predictions = predictionsOf(prepared, turns, read);
  if (options.predictor?.length && !predictions) {
    observer.note('--predictor was not used, as none of these metrics needs a prediction.');
  }
  return { metrics: prepared.map(({ scored }) => scored), predictions, device: runtime.deviceUsed };
}

/** Leaves out, with a note, what no turn can support. A metric that was asked for by name is an error instead. */
export function supported(selection: readonly Selected[], turns: readonly Turn[], observer: Observer): Selected[] {
  let kept = [...selection];
  for (const [requirement, need] of Object.entries(REQUIREMENTS)) {
    if (turns.some((turn) => need.isMet(turn))) continue;
    const unmet = kept.filter(({ metric, options }) => metric.requires?.(options).includes(requirement as Requirement));
    const ids = (metrics: readonly Selected[]): string => metrics.map(({ metric }) => metric.id).join(', ');
    kept = kept.filter((selected) => !unmet.includes(selected));
    const refused = kept.length === 0 ? unmet : unmet.filter(({ byName }) => byName);
    if (refused.length > 0) {
      throw new InputError(`the input has no ${need.lack}, so ${ids(refused)} cannot be scored (${need.remedy})`);
    }
    if (unmet.length > 0) observer.note(`Skipped, as the input has no ${need.lack}: ${ids(unmet)}.`);
  }
  return kept;
}

async function prepare({ metric, options }: Selected, environment: Environment, turns: number): Promise<Prepared> {
  const measurer = (await metric.prepare(options, environment)) as Measurer<Statistics>;
  const precision = measurer.needs?.length ? environment.runtime.precision : null;
  const requirements = metric.measuresEveryTurn ? [] : (metric.requires?.(options) ?? []);
  return {
    scored: emptyScored(metric, options, signatureOf(metric, { ...options, ...measurer.signature, precision }), turns),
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
    signal: need.signal,
    inputs: (turn) => (prepared.measurer.predictions || !prepared.lacking(turn) ? need.inputs(turn) : []),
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
