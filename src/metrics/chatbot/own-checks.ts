/** Metrics that users define with a flag: a pattern, or a label of a classifier. Only they know which way is better. */
import { InputError } from '../../errors.js';
import { locationOf } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { labelReader, splitLabel } from '../../models/predictors/classifier.js';
import { compilePattern, firstMatch } from '../../text/patterns.js';
import { maskPersonalData } from '../../text/masking.js';
import { defineMetric, meanOfTurns, type Metric } from '../metric.js';
import { choiceOption, textOption } from '../options.js';

const direction = choiceOption('which way is better', ['none', 'higher', 'lower']);
const SHARE = { version: 1, kind: 'sums', range: () => [0, 1] as const, value: meanOfTurns } as const;

function defined(id: string, definition: string | null, form: string): string {
  if (definition !== null) return definition;
  throw new InputError(`${id} is not defined (give --${id.replace('.', ' ')}=${form})`);
}

/** `match.NAME`: the share of replies that a regular expression matches. */
export function matchMetric(id: string): Metric {
  return defineMetric({
    ...SHARE,
    id,
    description: 'Share of replies that a pattern matches',
    showsEvidence: true,
    options: { pattern: textOption('what --match sets', null, 'a regular expression'), direction },
    direction: (options) => options.direction,
    prepare(options) {
      const pattern = compilePattern(defined(id, options.pattern, 'REGEX'));
      return {
        measure(turn, _, showEvidence) {
          const found = firstMatch(pattern, turn.response, locationOf(turn));
          // A part of an address or a number could not be recognised, and so not be masked.
          const isShown = found && maskPersonalData(turn.response).includes(found);
          if (found !== undefined) showEvidence(isShown ? `the reply has "${found}"` : 'the reply matches');
          return [Number(found !== undefined), 1];
        },
      };
    },
  });
}

/** `classifier.NAME`: the mean probability of a label. A reply that is too long for the model gets that of its highest window. */
export function classifierMetric(id: string): Metric {
  return defineMetric({
    ...SHARE,
    id,
    description: "The probability of a classifier's label",
    options: { model: textOption('what --classifier sets', null, 'MODEL:LABEL'), direction },
    direction: (options) => options.direction,
    models: { usedBy: id, needed: ({ model }) => (model === null ? [] : [splitLabel(model).model]) },
    async prepare(options, { runtime }) {
      const given = splitLabel(defined(id, options.model, 'MODEL:LABEL'));
      const checkpoint = await resolveCheckpoint(given.model, runtime);
      const { signal, label, probability } = labelReader(checkpoint, given.label);
      return {
        signature: { model: checkpoint.name, weights: checkpoint.digest, label },
        needs: [{ signal, inputs: ({ response }) => [[response]] }],
        measure: ({ response }, read) => [probability(read(signal, [response])), 1],
      };
    },
  });
}
