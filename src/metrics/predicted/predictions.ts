import { isBlank, type Predictions, type Turn } from '../../hierarchy/levels.js';
import { type Choice, isChoice, LABELS, type PredictorName, PREDICTORS } from '../../models/predictors/labels.js';
import type { Predictor } from '../../models/predictors/predictor.js';
import { loadReplacement, parseReplacements } from '../../models/predictors/replacement.js';
import { BACKBONE, shippedPredictors } from '../../models/predictors/shipped.js';
import type { SignatureFields } from '../../models/signal.js';
import type { Environment, Measurer, ModelNeeds, ReadSignal, Reason, Resources } from '../metric.js';
import { formattingNotes } from './formatting.js';

export type Side = 'response' | 'reference';

/** A prediction that is missing here comes with the input. */
type Predictors = ReadonlyMap<PredictorName, Predictor>;

/** The statistics of a turn, from one prediction for each side. `isVoid`: a model labelled a blank response. */
export type Part = (values: readonly (string | number)[], isVoid: boolean) => readonly number[];

const textOf = (turn: Turn, side: Side): string | undefined =>
  side === 'response' ? turn.response : turn.references[0];

const givenOf = (turn: Turn, side: Side): Predictions | undefined =>
  side === 'response' ? turn.signals : turn.referenceSignals;

const needsShipped = (replaced: number, { signals }: Resources): boolean =>
  signals !== 'input' && replaced < PREDICTORS.length;

export const PREDICTOR_MODELS: ModelNeeds = {
  usedBy: 'predictors',
  needed(_, resources) {
    const replacements = parseReplacements(resources.predictor ?? []).map(({ model }) => model);
    return needsShipped(replacements.length, resources) ? [...replacements, BACKBONE] : replacements;
  },
};

function predictorsOf(environment: Environment): Promise<Predictors> {
  const { resources, runtime } = environment;
  return environment.shared('predictors', async () => {
    const predictors = new Map<PredictorName, Predictor>();
    for (const replacement of parseReplacements(resources.predictor ?? [])) {
      predictors.set(replacement.name, await loadReplacement(replacement, runtime));
    }
    const others = PREDICTORS.filter((name) => !predictors.has(name));
    if (!needsShipped(predictors.size, resources)) return predictors;
    const shipped = await shippedPredictors(runtime);
    for (const name of others) predictors.set(name, shipped(name));
    return predictors;
  });
}

/** Every label that the run can meet. */
export async function labelsOf(name: Choice, environment: Environment): Promise<Set<string>> {
  const labels = (await predictorsOf(environment)).get(name)?.labels;
  if (labels) return new Set(labels);
  const found = new Set<string>();
  for (const { signals, referenceSignals } of environment.allTurns) {
    for (const label of [signals?.[name], referenceSignals?.[name]]) if (label !== undefined) found.add(label);
  }
  return found;
}

/** Labels in the input that are not the usual ones and occur on one side only: most likely another spelling. */
function strayLabelNotes(name: Choice, turns: readonly Turn[]): string[] {
  const responses = new Set(turns.flatMap(({ signals }) => signals?.[name] ?? []));
  const references = new Set(turns.flatMap(({ referenceSignals }) => referenceSignals?.[name] ?? []));
  const strays = [...responses, ...references].filter(
    (label) => responses.has(label) !== references.has(label) && !LABELS[name].includes(label),
  );
  if (strays.length === 0) return [];
  return [
    `These ${name} labels occur only for responses or only for references, so they never agree: ` +
      `${strays.join(', ')}. Check that both sides spell their labels alike.`,
  ];
}

/** Measures a turn by joining the statistics of some predictors, and gives all eight predictions for its sides. */
export async function measurerOf(
  parts: ReadonlyMap<PredictorName, Part>,
  sides: readonly Side[],
  environment: Environment,
): Promise<Measurer<number[]>> {
  const predictors = await predictorsOf(environment);
  const signals = [...new Set(Array.from(predictors.values(), ({ signal }) => signal))];
  const textsOf = (turn: Turn): string[][] => sides.flatMap((side) => textOf(turn, side) ?? []).map((text) => [text]);

  function predict(name: PredictorName, turn: Turn, side: Side, read: ReadSignal): string | number | undefined {
    const [predictor, text] = [predictors.get(name), textOf(turn, side)];
    if (!predictor) return givenOf(turn, side)?.[name];
    return text === undefined ? undefined : predictor.read(read(predictor.signal, [text]));
  }

  // The metrics of a run would all make the same predictions, so only the first to claim a side makes them.
  const claimedSides = environment.shared('sides whose predictions are made', () => new Set<Side>());
  const ownSides = sides.filter((side) => !claimedSides.has(side));
  for (const side of ownSides) claimedSides.add(side);
  const cut = environment.shared('texts cut by predictors', () => new Set<string>());

  function predictAll(turn: Turn, side: Side, read: ReadSignal): Predictions | undefined {
    if (!ownSides.includes(side)) return undefined;
    const entries = PREDICTORS.map((name) => [name, predict(name, turn, side, read)] as const);
    const known = entries.filter(([, value]) => value !== undefined);
    return known.length > 0 ? Object.fromEntries(known) : undefined;
  }

  const own = [...parts.keys()].map((name) => predictors.get(name));
  return {
    signature: signatureOf(own),
    needs: signals.map((signal) => ({ signal, inputs: textsOf })),
    measure(turn, read): number[] | Reason {
      const statistics: number[] = [];
      for (const [name, part] of parts) {
        const values = sides.flatMap((side) => predict(name, turn, side, read) ?? []);
        if (values.length < sides.length) return `no_${name}_signal`;
        statistics.push(...part(values, predictors.has(name) && isBlank(turn)));
      }
      for (const texts of textsOf(turn)) {
        if (own.some((predictor) => predictor && read(predictor.signal, texts).at(-1))) cut.add(texts[0]);
      }
      return statistics;
    },
    predictions: (turn, read) => ({
      signals: predictAll(turn, 'response', read),
      referenceSignals: predictAll(turn, 'reference', read),
    }),
    notes: [...predictors.values()].flatMap(({ notes }) => notes),
    notesOn: (turns) => [
      ...(cut.size > 0 ? [`Texts too long for a predictor, whose end was cut off: ${cut.size}.`] : []),
      ...(ownSides.includes('reference') ? formattingNotes(turns) : []),
      ...[...parts.keys()].flatMap((name) =>
        isChoice(name) && !predictors.has(name) ? strayLabelNotes(name, turns) : [],
      ),
      ...(ownSides.includes('response') ? sourceNotes(turns, environment) : []),
    ],
  };
}

function signatureOf(predictors: readonly (Predictor | undefined)[]): SignatureFields {
  const sources = new Set(predictors.map((predictor) => (predictor ? 'model' : 'input')));
  const models = [...new Set(predictors.flatMap((predictor) => predictor?.model ?? []))];
  return {
    signals: [...sources].join('+'),
    ...(models.length > 0 && { model: models.join(' and ') }),
    ...Object.fromEntries(predictors.flatMap((predictor) => Object.entries(predictor?.signature ?? {}))),
  };
}

function sourceNotes(turns: readonly Turn[], { resources }: Environment): string[] {
  const hasSignals = turns.some(({ signals }) => signals);
  if (resources.signals === 'input') {
    return hasSignals ? [] : ['--signals input found no predictions: give the rows "signals" and "reference_signals".'];
  }
  return hasSignals ? ['The input has predictions of its own, which only --signals input uses.'] : [];
}
