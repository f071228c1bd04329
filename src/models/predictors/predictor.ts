import type { Signal, SignatureFields } from '../signal.js';

/** One of the eight predictions, as some model makes it. */
export interface Predictor {
  /** For one text, it gives numbers of which the last is 1 if the text was cut. */
  readonly signal: Signal;
  /** The model, as tables name it. */
  readonly model: string;
  /** What else can change the prediction. */
  readonly signature: SignatureFields;
  /** All that it can answer, if it chooses among labels. */
  readonly labels?: readonly string[];
  readonly notes: readonly string[];
  /** A label, 0 or 1, or a trait's value, from the signal's numbers. */
  read(numbers: readonly number[]): string | number;
}
