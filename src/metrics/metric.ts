import type { Predictions, Turn } from '../hierarchy/levels.js';
import type { ModelSettings, Runtime, Signal, SignatureFields, Texts } from '../models/signal.js';
import type { OptionSpecs, OptionValues } from './options.js';

export type Direction = 'higher' | 'lower' | 'none';

/** Why there is no value, in snake case: `no_reference`, `no_prompt`, `single_turn`, `constant`. */
export type Reason = string;

/** A finite number, or the reason why there is none. */
export type Value = number | Reason;

/** Figures that stand beside a value: its parts, its level of chance, the words behind it, texts that were cut. */
export type Details = Record<string, number | null>;

/** What the input has to hold for a metric to be defined on a turn. */
export type Requirement = 'reference' | 'prompt' | 'knowledge' | 'instructions' | 'expect';

/** Settings of a whole run that several metrics read. Paths are the user's own files. */
export interface Resources {
  signals?: 'model' | 'input';
  /** `NAME=MODEL`: a sequence classifier in place of one predictor. */
  predictor?: readonly string[];
  emotionLexicon?: string;
  functionWords?: string;
  /** `NAME=FILE`: a weighted lexicon, scored as `lexicon.NAME`. */
  lexicon?: readonly string[];
}

/** What a metric may use to get ready. */
export interface Environment {
  readonly resources: Resources;
  readonly runtime: Runtime;
  /** All the input, before shards, samples and groups: the source of corpus-wide settings such as idf. */
  readonly allTurns: readonly Turn[];
  /** Makes something once per run and key, such as a lexicon or a signal, for all the metrics that ask. */
  readonly shared: <Thing>(key: string, make: () => Thing) => Thing;
}

/** A new `shared` for an environment. */
export function sharing(): Environment['shared'] {
  const made = new Map<string, unknown>();
  return <Thing>(key: string, make: () => Thing) => {
    if (!made.has(key)) made.set(key, make());
    return made.get(key) as Thing;
  };
}

/** A signal, and the texts of one turn that it is needed for. */
export interface SignalNeed {
  readonly signal: Signal<unknown>;
  /** Needs are computed stage by stage, so `inputs` may read the signals of earlier ones. By default it is 0. */
  readonly stage?: number;
  inputs(turn: Turn, read: ReadSignal): readonly Texts[];
}

/** The value of a signal for texts that a `SignalNeed` asked for. */
export type ReadSignal = <Value>(signal: Signal<Value>, texts: Texts) => Value;

/** Keeps a line that shows a person why the turn got its value, such as the sentence that is unsupported. */
export type ShowEvidence = (evidence: string) => void;

export interface TurnPredictions {
  signals: Predictions | undefined;
  referenceSignals: Predictions | undefined;
}

/** A metric with its options and resources in place. */
export interface Measurer<Statistics> {
  /**
   * What can change a value besides the metric's version and options. A field replaces the option of its name.
   * `of: 'dialogs'` says that the statistics belong to whole dialogs, and that each dialog's first turn carries them.
   */
  readonly signature?: SignatureFields;
  readonly needs?: readonly SignalNeed[];
  /** One turn's statistics, or why the turn adds none. Turns that lack a requirement do not get here. */
  measure(turn: Turn, read: ReadSignal, showEvidence: ShowEvidence): Statistics | Reason | Promise<Statistics | Reason>;
  /** The predictions behind the metric, for outputs at turn level. */
  predictions?(turn: Turn, read: ReadSignal): TurnPredictions;
  /** What the user should know, whichever turns are scored. Equal notes of several metrics are shown once. */
  readonly notes?: readonly string[];
  /** What the user should know about these turns, asked once after measuring. */
  notesOn?(turns: readonly Turn[]): string[];
}

/** The models that a metric runs, as names on the Hub or folders. `dialeval models` lists and fetches them. */
export interface ModelNeeds<Options = OptionValues> {
  /** What the list of models calls the metric and those that share its models. */
  readonly usedBy: string;
  needed(options: Options, resources: Resources): readonly string[];
  /** Other models that it is known to work with. */
  readonly alternatives?: readonly string[];
}

/** A turn and its counterpart in a baseline, neither of which has failed. */
export interface TurnPair {
  readonly now: Turn;
  readonly before: Turn;
  /** The metric's statistics for each of the two, if they are sums and it has any. */
  readonly statistics: Readonly<Record<'now' | 'before', Float64Array | undefined>>;
}

/** The run's models and cache, for work that comes after the scoring. */
export interface ModelAccess {
  readonly runtime: Runtime;
  readonly compute: (needs: readonly SignalNeed[], turns: readonly Turn[]) => Promise<ReadSignal>;
}

interface MetricBase<Options, Statistics> {
  readonly id: string;
  /** Raised whenever the statistics or the value change for the same input. */
  readonly version: number;
  readonly description: string;
  /** Bounds may be infinite. */
  range(options: Options): readonly [number, number];
  direction(options: Options): Direction;
  requires?(options: Options): readonly Requirement[];
  /** Pools also the turns that lack a requirement, which then only decides whether the input supports the metric. */
  readonly measuresEveryTurn?: boolean;
  /** Why the input cannot support the metric, where `requires` cannot say it. */
  unsupported?(turns: readonly Turn[]): string | undefined;
  /** Whether this reason says that the metric failed, and not that the turn is outside it. Such a turn is lost, and fails a check. */
  isFailure?(reason: Reason): boolean;
  /** Whether a turn with this value is a fault, which fails a baseline check by itself. */
  isFault?(value: number, options: Options): boolean;
  /**
   * What is wrong in a turn that is a fault, such as each expectation that it breaks. The fault is new if the baseline's
   * turn lacks one of these. By default the turn's evidence is the one item.
   */
  faultItems?(turn: Turn): readonly string[];
  /** Its faults are words that do harm also in a turn that has failed, which is otherwise left to `failed`. */
  readonly harmsWhenFailed?: boolean;
  /** Faults that only a baseline can show: for each new turn that is one, its evidence. */
  faultsSince?(pairs: readonly TurnPair[], options: Options, models: ModelAccess): Promise<Map<Turn, string>>;
  /** Set where `measure` shows evidence, so that `explain` takes the metric. */
  readonly showsEvidence?: boolean;
  /** Whether the value drifts with the amount of text, so that two systems have to be tested at one size. */
  dependsOnSize?(options: Options): boolean;
  readonly models?: ModelNeeds<Options>;
  /** For a plugin that is loaded, what stands for its code in the signature. */
  readonly plugin?: string;
  /** Its signature holds for this process alone, so a baseline is always scored again. */
  readonly isTransient?: boolean;
  /** It comes from a plugin or a rubric of the user's, so a saved run has to keep its direction and range. */
  readonly isUsersOwn?: boolean;
  /** Whether values that were saved with this signature are those asked for now, as far as options do not say. */
  isAsSaved?(signature: ReadonlyMap<string, string>, models: ModelSettings): boolean;
  /** Metrics of one family share their options: `--set bertscore.idf=true` holds for `bertscore_p` too. */
  readonly family?: string;
  readonly options: OptionSpecs<Options>;
  /** The value with no resources at hand is left to `value`, so that a saved run needs no model or lexicon. */
  prepare(options: Options, environment: Environment): Measurer<Statistics> | Promise<Measurer<Statistics>>;
}

/** A metric whose statistics are a fixed number of sums. Intervals bootstrap them. */
export interface SumsMetric<Options = OptionValues> extends MetricBase<Options, ArrayLike<number>> {
  readonly kind: 'sums';
  /** `single` says that the unit is one turn at turn level. */
  value(sums: Float64Array, options: Options, single: boolean): Value;
  details?(sums: Float64Array, options: Options): Details;
  /**
   * Whether a turn with these statistics is wrong. A baseline check then counts the turns that became wrong against those
   * that became right, in place of testing the mean.
   */
  isWrong?(statistics: Float64Array, options: Options): boolean;
  /** The same where it takes both replies to tell: 1 for each new turn that became wrong, and -1 for each that became right. */
  changesSince?(pairs: readonly TurnPair[], options: Options, models: ModelAccess): Promise<Map<Turn, number>>;
  /** A right bot has hardly any such wrong turn, whatever its style, so a few new ones fail a check without a test. */
  readonly isSeldomWrong?: boolean;
  /** Set where `value` is a mean over turns, but is not `meanOfTurns` itself. */
  readonly isMean?: boolean;
  /** The sums that are made up of events of about some size, which may be so few that an interval has to allow for unseen ones. */
  readonly rareEvents?: readonly (readonly [sum: number, size: number])[];
  /** With fewer dialogs than this, not counting those whose first sum is 0, an interval would not hold and is withheld. */
  fewestDialogs?(options: Options): number;
  /** A warning about a value with these details, worded to follow "3 of 5 agents: ". */
  caution?(details: Details): string | undefined;
}

/** The items of some turns. */
export interface ItemCounts {
  readonly distinct: number;
  readonly total: number;
  /** How often each distinct item occurs. Intervals and tests are far slower for a metric that asks for this. */
  counts(): Uint32Array;
}

/** A metric whose statistics count items, such as n-grams. Intervals subsample them without replacement. */
export interface CountsMetric<Options = OptionValues> extends MetricBase<Options, readonly string[]> {
  readonly kind: 'counts';
  value(items: ItemCounts, options: Options): Value;
}

export type Metric<Options = OptionValues> = SumsMetric<Options> | CountsMetric<Options>;

/** Checks a definition against the type of its own options, and gives it the type that lists of metrics hold. */
export function defineMetric<Options extends OptionValues>(metric: Metric<Options>): Metric {
  return metric;
}

/** The value of a metric that is a plain mean over turns, whose statistics start with `[value, 1]`. */
export function meanOfTurns([total, turns]: Float64Array): Value {
  return total / turns;
}
