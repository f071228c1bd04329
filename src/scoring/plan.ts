import type { Corpus } from '../hierarchy/levels.js';
import type { ReadOptions } from '../readers/options.js';
import type { ScoringSettings } from './measure.js';
import type { MetricChoice } from './selection.js';
import type { SubsetRequest } from './subset.js';

/** How a run is made from its input. Each step is given its own part. */
export interface RunPlan {
  readonly reading: ReadOptions;
  readonly choice: MetricChoice;
  readonly subset: SubsetRequest;
  readonly scoring: ScoringSettings;
  /** Lets runs be joined even if their values were made in different ways. */
  readonly ignoreSignatures: boolean;
  /** Lets a command refuse input that it cannot use, before any model runs. */
  readonly checkInput?: (corpus: Corpus) => unknown;
}
