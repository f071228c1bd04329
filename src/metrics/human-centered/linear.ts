import { InputError } from '../../errors.js';
import { shippedTable } from '../../text/shipped-lexicons.js';
import type { Details } from '../metric.js';
import { type OptionSpecs, textOption } from '../options.js';
import { chooseCategory, linearModel, ownFile } from './resources.js';
import { defineFormula, type Formula, POOLING, type Tally, type WordOptions } from './word-metric.js';

export type LinearOptions = WordOptions & { category: string | null; topics: string | null };

export const LINEAR: OptionSpecs<LinearOptions> = {
  category: textOption('The category to score, where the file has several', null, 'a name'),
  topics: textOption('Topic loadings, where terms of the model name topics', null, 'a DLATK CSV file'),
  ...POOLING,
};

/** The sum of weight times count over the number of words, plus the intercept. */
export const LINEAR_SCORE = {
  range: [-Infinity, Infinity],
  isLinear: true,
  value: ({ sums, words }: Tally): number => sums[0] / words,
  parts: ({ sums, words }: Tally): number[] => [sums[0] / words],
} as const;

/** About as many as each person whom the shipped models were fitted to wrote. */
const ENOUGH_WORDS = 200;

function tooFewWords({ words }: Details): string | undefined {
  return (words ?? 0) < ENOUGH_WORDS
    ? `fewer than ${ENOUGH_WORDS} words, too few to estimate a disposition`
    : undefined;
}

/** A trait as a linear model of the agent's n-grams: the one in `lexicons/`, or the user's own. */
export function traitFormula(id: string, version: number, description: string): Formula {
  return defineFormula<LinearOptions & { weights: string | null }>({
    id,
    version,
    description,
    ...LINEAR_SCORE,
    direction: () => 'none',
    options: {
      weights: textOption('Your own linear model in place of the shipped one', null, 'a DLATK CSV file'),
      ...LINEAR,
    },
    async resource({ weights, category, topics }, environment) {
      if (topics && !weights)
        throw new InputError(`${id}.topics needs the model fitted to them: add --set ${id}.weights=FILE`);
      const file = weights ? await ownFile(environment, weights) : shippedTable(`${id}.csv`, [id]);
      return linearModel(
        file,
        chooseCategory(file, id, category),
        topics ? await ownFile(environment, topics) : undefined,
      );
    },
    caution: tooFewWords,
  });
}
