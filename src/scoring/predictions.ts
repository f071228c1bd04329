import type { Predictions, Turn } from '../hierarchy/levels.js';
import type { Run } from './run.js';

const TYPES = {
  emotion: 'text',
  er: 'integer',
  ip: 'integer',
  ex: 'integer',
  intent: 'text',
  extraversion: 'number',
  introversion: 'number',
  thinking: 'number',
} as const satisfies Record<keyof Predictions, string>;

const SIDES = [
  ['signal', 'signals'],
  ['reference_signal', 'referenceSignals'],
] as const;

export interface PredictionColumn {
  name: string;
  type: 'text' | 'integer' | 'number';
  get: (turn: Turn) => string | number | null;
}

/** The predictions of a run as flat columns, `signal.NAME` and `reference_signal.NAME`; none if no predictor ran. */
export function predictionColumns({ predictions }: Run): PredictionColumn[] {
  if (!predictions) return [];
  return SIDES.flatMap(([prefix, side]) =>
    (Object.keys(TYPES) as (keyof Predictions)[]).map((name) => ({
      name: `${prefix}.${name}`,
      type: TYPES[name],
      get: ({ index }) => predictions[index]?.[side]?.[name] ?? null,
    })),
  );
}
