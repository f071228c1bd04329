import { promptOf, type Turn, type Utterance } from '../../hierarchy/levels.js';
import type { Lexicon } from '../../text/lexicon.js';
import { wordsOf } from '../../text/words.js';
import { defineMetric, type Details, type Direction, meanOfTurns, type Metric, type Value } from '../metric.js';
import { choiceOption, type OptionSpecs, type OptionValues } from '../options.js';
import { languageNotes } from './language.js';
import type { LexiconEnvironment, Resource } from './resources.js';

/** What a lexicon found in some texts. A category's score is its sum over the number of words. */
export interface Tally {
  readonly words: number;
  readonly sums: readonly number[];
}

export type WordOptions = { pooling: 'pooled' | 'mean' };
export type MatchingOptions = WordOptions & { prompt: 'partner' | 'context' };

export const POOLING: OptionSpecs<WordOptions> = {
  pooling: choiceOption("Above turn level, score the turns' words together, or average their values", [
    'pooled',
    'mean',
  ]),
};

export const MATCHING: OptionSpecs<MatchingOptions> = {
  prompt: choiceOption("Match a single turn against the partner's prompt, or the whole context", [
    'partner',
    'context',
  ]),
  ...POOLING,
};

/** A formula over what one lexicon finds in the agent's words and, if it has the option `prompt`, in the prompt's. */
export interface Formula<Options = WordOptions & OptionValues> {
  readonly id: string;
  readonly version: number;
  readonly description: string;
  readonly range: readonly [number, number];
  direction(options: Options): Direction;
  readonly options: OptionSpecs<Options>;
  resource(options: Options, environment: LexiconEnvironment): Promise<Resource>;
  /** Both tallies have words. Without the option `prompt`, the second tally is the first. */
  value(agent: Tally, prompt: Tally): Value;
  /** For explanations, each category's part in a value that is defined. The parts add up to the value. */
  parts(agent: Tally, prompt: Tally): number[];
  /** Makes the metric report the words behind each value. */
  caution?(details: Details): string | undefined;
  /** True if the value is a mean over words, which does not drift with the amount of text as other formulas do. */
  readonly isLinear?: true;
  /** False for a lexicon whose language is the user's affair. */
  readonly isEnglish?: false;
}

/** Checks a formula against the type of its own options, and gives it the type that lists hold. */
export function defineFormula<Options extends WordOptions & OptionValues>(formula: Formula<Options>): Formula {
  return formula;
}

/**
 * The metric of a formula. Pooled statistics are tallies side by side: the response's, the prompt's and, under
 * `prompt=context`, the context's. Those of `pooling=mean` are the turn's value, 1 and its words.
 */
export function metricOf(formula: Formula): Metric {
  const isMatching = 'prompt' in formula.options;
  const sides = (options: OptionValues): number => (!isMatching ? 1 : options.prompt === 'context' ? 3 : 2);

  const dependsOnSize = ({ pooling }: WordOptions): boolean => !formula.isLinear && pooling === 'pooled';

  const pooledValue = (sums: ArrayLike<number>, options: OptionValues, single: boolean): Value => {
    const width = sums.length / sides(options);
    const agent = tallyAt(sums, 0, width);
    const prompt = isMatching ? tallyAt(sums, single ? sums.length - width : width, width) : agent;
    return valueOf(formula, agent, prompt);
  };

  return defineMetric<WordOptions & OptionValues>({
    kind: 'sums',
    id: formula.id,
    version: formula.version,
    description: formula.description,
    options: formula.options,
    range: () => formula.range,
    direction: (options) => formula.direction(options),
    requires: () => (isMatching ? ['prompt'] : []),
    measuresEveryTurn: true,
    dependsOnSize,
    fewestDialogs: (options) => (dependsOnSize(options) ? 100 : 0),
    async prepare(options, environment) {
      const { lexicon, signature, notes } = await formula.resource(options, environment);
      const language = formula.isEnglish === false ? undefined : await languageNotes(environment);
      const tallies = turnTallies(lexicon, sides(options));
      const meanStatistics = (turn: Turn): number[] | string => {
        const sums = tallies(turn);
        const value = pooledValue(sums, options, true);
        return typeof value === 'string' ? value : [value, 1, sums[0]];
      };
      return {
        signature,
        measure: options.pooling === 'mean' ? meanStatistics : tallies,
        notes,
        notesOn: language,
      };
    },
    value: (sums, options, single) =>
      options.pooling === 'mean' ? meanOfTurns(sums) : pooledValue(sums, options, single),
    ...(formula.caution && {
      details: (sums, { pooling }) => ({ words: sums[pooling === 'mean' ? 2 : 0] }),
      caution: (details) => formula.caution?.(details),
    }),
  });
}

export function valueOf(formula: Formula, agent: Tally, prompt: Tally): Value {
  if (agent.words === 0) return 'no_words';
  return prompt.words === 0 ? 'no_prompt' : formula.value(agent, prompt);
}

export function tallyAt(statistics: ArrayLike<number>, offset: number, width: number): Tally {
  const sums: number[] = [];
  for (let slot = 1; slot < width; slot++) sums.push(statistics[offset + slot]);
  return { words: statistics[offset], sums };
}

function turnTallies(lexicon: Lexicon, sides: number): (turn: Turn) => number[] {
  const contextTally = contextTallies(lexicon);
  return (turn) => {
    const sums = lexicon.tallyOf(wordsOf(turn.response)).slice();
    if (sides > 1) sums.push(...lexicon.tallyOf(wordsOf(promptOf(turn) ?? '')));
    if (sides > 2) sums.push(...contextTally(turn.context));
    return sums;
  };
}

/** Carries on from the last context where the next one extends it, so that a long dialog is read once. */
function contextTallies(lexicon: Lexicon): (context: Utterance | undefined) => readonly number[] {
  const sums = Array.from({ length: lexicon.width }, () => 0);
  let last: Utterance | undefined;
  return (context) => {
    const unread: string[] = [];
    let said = context;
    for (; said && said !== last; said = said.previous) unread.push(said.text);
    if (!said) sums.fill(0);
    for (const text of unread.reverse()) lexicon.tally(wordsOf(text), sums);
    last = context;
    return sums;
  };
}
