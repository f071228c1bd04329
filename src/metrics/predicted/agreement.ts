/**
 * How often a predictor gives the response and its first reference the same label, from 0 to 1, averaged over one or
 * two predictors (Fu et al. 2024). The paper says accuracy, but its numbers are the F1 of each label weighted by its
 * support, with the reference's label as the truth. Chance is the expected value if the responses were shuffled.
 * A blank response agrees with nothing, whatever label a model gives it.
 */
import { InputError } from '../../errors.js';
import { type Choice, isChoice, LABELS, type Mechanism } from '../../models/predictors/labels.js';
import { meanOf } from '../../stats/correlation.js';
import { defineMetric, type Details, type Environment, type Metric } from '../metric.js';
import { choiceOption } from '../options.js';
import { labelsOf, measurerOf, type Part, PREDICTOR_MODELS } from './predictions.js';

type Options = { average: 'weighted_f1' | 'accuracy' };

/** For each label, the turns that have it in the response, in the reference, and in both. */
const SUMS_PER_LABEL = 3;

const labelCount = (name: Choice | Mechanism): number => (isChoice(name) ? LABELS[name].length : 2);

/** The labels in the order of their sums: the usual ones, or those of a user's own scheme. */
async function schemeOf(name: Choice, environment: Environment): Promise<readonly string[]> {
  const usual = LABELS[name];
  const met = [...(await labelsOf(name, environment))].sort();
  if (met.every((label) => usual.includes(label))) return usual;
  if (met.length <= usual.length) return met;
  const strange = met.find((label) => !usual.includes(label));
  throw new InputError(
    `${name} can have at most ${usual.length} labels, but has ${met.length}, such as "${strange}": merge or respell some`,
  );
}

function counting(labels: readonly (string | number)[], size: number): Part {
  return (values, isVoid) => {
    const [response, reference] = values.map((label) => SUMS_PER_LABEL * labels.indexOf(label));
    const sums = new Array<number>(SUMS_PER_LABEL * size).fill(0);
    sums[reference + 1] = 1;
    if (isVoid) return sums;
    sums[response] = 1;
    sums[reference + 2] = Number(response === reference);
    return sums;
  };
}

function agreementOf(sums: Float64Array, { average }: Options): { value: number; chance: number; turns: number } {
  let [turns, matched, expected] = [0, 0, 0];
  for (let start = 0; start < sums.length; start += SUMS_PER_LABEL) {
    const [responses, references, both] = [sums[start], sums[start + 1], sums[start + 2]];
    if (references === 0) continue;
    const weight = average === 'accuracy' ? 1 : (2 * references) / (responses + references);
    turns += references;
    matched += weight * both;
    expected += weight * responses * references;
  }
  return { value: matched / turns, chance: expected / turns ** 2, turns };
}

export function agreementMetric(id: string, names: readonly (Choice | Mechanism)[], description: string): Metric {
  function partsOf(sums: Float64Array, options: Options): ReturnType<typeof agreementOf>[] {
    let end = 0;
    return names.map((name) => agreementOf(sums.subarray(end, (end += SUMS_PER_LABEL * labelCount(name))), options));
  }

  return defineMetric<Options>({
    id,
    version: 1,
    kind: 'sums',
    description,
    options: {
      average: choiceOption("how labels are averaged; weighted_f1 gives the paper's numbers", [
        'weighted_f1',
        'accuracy',
      ]),
    },
    models: PREDICTOR_MODELS,
    range: () => [0, 1],
    direction: () => 'higher',
    requires: () => ['reference'],
    async prepare(_, environment) {
      const parts = new Map<Choice | Mechanism, Part>();
      const ownSchemes: Record<string, string> = {};
      for (const name of names) {
        const labels = isChoice(name) ? await schemeOf(name, environment) : [0, 1];
        if (isChoice(name) && labels !== LABELS[name]) ownSchemes[`${name}_labels`] = labels.join();
        parts.set(name, counting(labels, labelCount(name)));
      }
      const measurer = await measurerOf(parts, ['response', 'reference'], environment);
      return { ...measurer, signature: { ...measurer.signature, ...ownSchemes } };
    },
    value: (sums, options) => meanOf(partsOf(sums, options).map(({ value }) => value)),
    details(sums, options) {
      const parts = partsOf(sums, options);
      const canShuffle = parts[0].turns > 1;
      const details: Details = { chance: canShuffle ? meanOf(parts.map(({ chance }) => chance)) : null };
      for (const [place, name] of names.length > 1 ? names.entries() : []) {
        details[name] = parts[place].value;
        details[`${name}_chance`] = canShuffle ? parts[place].chance : null;
      }
      return details;
    },
  });
}
