/**
 * BLEURT (Sellam et al. 2020): a regressor trained on ratings of translations reads the reference, then the response.
 * It is not clipped: BLEURT-20 gives about 0 to 1. The best of several references counts. Above a turn, the mean.
 */
import { describeLocation, InputError } from '../errors.js';
import { locationOf, type Turn } from '../hierarchy/levels.js';
import { type Checkpoint, resolveCheckpoint } from '../models/checkpoint.js';
import { classifierHead, readoutSignal } from '../models/encoder/readout.js';
import type { Signal, Texts } from '../models/signal.js';
import { defineMetric, meanOfTurns, type Metric } from './metric.js';
import { flagOption, textOption } from './options.js';

type Options = { model: string; lowercase: boolean };

const pairsOf = ({ references, response }: Turn): Texts[] => references.map((reference) => [reference, response]);

/** A pair's score, and whether the pair was cut. */
function regressionSignal(checkpoint: Checkpoint, lowercase: boolean): Signal {
  return readoutSignal({
    checkpoint,
    lowercase,
    signature: { signal: 'bleurt', lowercase },
    head: classifierHead(checkpoint),
    finish(outputs, { truncated }) {
      if (outputs.length === 1) return [outputs[0], Number(truncated)];
      throw new InputError(`bleurt.model must give one score, but ${checkpoint.name} gives ${outputs.length} classes`);
    },
  });
}

const bleurt = defineMetric<Options>({
  id: 'bleurt',
  version: 1,
  description: 'BLEURT: a learned rating of how well the response conveys the reference',
  kind: 'sums',
  options: {
    model: textOption('the regressor', 'lucadiliello/BLEURT-20', 'a name on the Hub or a folder'),
    lowercase: flagOption('lower-case both sides first', false),
  },
  range: () => [-Infinity, Infinity],
  direction: () => 'higher',
  requires: () => ['reference'],
  models: { usedBy: 'bleurt', needed: ({ model }) => [model] },
  async prepare({ model, lowercase }, { runtime }) {
    const checkpoint = await resolveCheckpoint(model, runtime);
    const signal = regressionSignal(checkpoint, lowercase);
    const cut: Turn[] = [];
    return {
      signature: { model: checkpoint.name, weights: checkpoint.digest },
      needs: [{ signal, inputs: pairsOf }],
      measure(turn, read) {
        const results = pairsOf(turn).map((pair) => read(signal, pair));
        const isCut = results.some(([, truncated]) => truncated);
        if (isCut) cut.push(turn);
        return [Math.max(...results.map(([score]) => score)), 1, Number(isCut)];
      },
      notesOn() {
        if (cut.length === 0) return [];
        const turns = cut.length === 1 ? '1 turn was' : `${cut.length} turns were`;
        return [`BLEURT: ${turns} cut to the model's limit (first at ${describeLocation(locationOf(cut[0]))}).`];
      },
    };
  },
  value: meanOfTurns,
  details: ([, , truncated]) => ({ truncated }),
});

export const BLEURT_METRICS: readonly Metric[] = [bleurt];
