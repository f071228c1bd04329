import { contextOf, promptOf, type Turn } from '../../hierarchy/levels.js';
import type { Lexicon } from '../../text/lexicon.js';
import { wordsOf } from '../../text/words.js';
import type { OptionValues } from '../options.js';
import { tallyAt, valueOf, type Formula, type Tally } from './word-metric.js';

export interface TermPart {
  term: string;
  count: number;
  /** What the term adds to its category's score. */
  adds: number;
}

/** One speaker's side of a category. */
export interface Side {
  /** The sum of weight times count over the number of words, plus the intercept; `null` with no words. */
  score: number | null;
  /** The terms that raise the score most, then those that lower it most. */
  terms: TermPart[];
}

export interface CategoryPart {
  category: string;
  /** The parts of all categories add up to the metric's value; `null` where that is undefined. */
  part: number | null;
  intercept: number;
  agent: Side;
  prompt?: Side;
}

export interface Breakdown {
  words: number;
  prompt_words?: number;
  categories: CategoryPart[];
}

/** Texts that are scored together. */
interface ScoredTexts {
  texts: readonly string[];
  tally: Tally;
}

/**
 * The categories and terms behind a formula's value on some turns, with `top` terms in each direction. Under
 * `pooling=mean`, parts and scores are means over the turns that have a value, as the value is.
 */
export function breakDown(
  formula: Formula,
  lexicon: Lexicon,
  options: OptionValues,
  unit: { turns: readonly Turn[]; single: boolean },
  top: number,
): Breakdown {
  const isMatching = 'prompt' in options;
  const byTurn = unit.single || options.pooling === 'mean';
  const promptsOf = (turn: Turn): string[] =>
    byTurn && options.prompt === 'context' ? contextOf(turn).map(({ text }) => text) : [promptOf(turn) ?? ''];
  const pools = (byTurn ? unit.turns.map((turn) => [turn]) : [unit.turns]).map((turns) => {
    const agent = read(
      lexicon,
      turns.map((turn) => turn.response),
    );
    return { agent, prompt: isMatching ? read(lexicon, turns.flatMap(promptsOf)) : agent };
  });
  const defined = pools.filter(({ agent, prompt }) => typeof valueOf(formula, agent.tally, prompt.tally) === 'number');
  const parts = defined.map(({ agent, prompt }) => formula.parts(agent.tally, prompt.tally));
  const shown = defined.length > 0 ? defined : pools;
  const agent = sideOf(
    lexicon,
    shown.map((pool) => pool.agent),
    top,
  );
  const prompt = isMatching
    ? sideOf(
        lexicon,
        shown.map((pool) => pool.prompt),
        top,
      )
    : undefined;
  return {
    words: agent.words,
    prompt_words: prompt?.words,
    categories: lexicon.categories.map((category, slot) => ({
      category,
      part: mean(parts.map((each) => each[slot])),
      intercept: lexicon.intercept(slot),
      agent: agent.categories[slot],
      prompt: prompt?.categories[slot],
    })),
  };
}

function mean(values: readonly number[]): number | null {
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;
}

function read(lexicon: Lexicon, texts: readonly string[]): ScoredTexts {
  const sums = Array.from({ length: lexicon.width }, () => 0);
  for (const text of texts) lexicon.tally(wordsOf(text), sums);
  return { texts, tally: tallyAt(sums, 0, lexicon.width) };
}

function sideOf(lexicon: Lexicon, all: readonly ScoredTexts[], top: number): { words: number; categories: Side[] } {
  const withWords = all.filter(({ tally }) => tally.words > 0);
  const found = lexicon.categories.map(() => new Map<string, TermPart>());
  for (const { texts, tally } of withWords) {
    const record = (weights: readonly number[], term: string): void =>
      weights.forEach((weight, slot) => {
        if (weight === 0) return;
        const { count, adds } = found[slot].get(term) ?? { count: 0, adds: 0 };
        found[slot].set(term, { term, count: count + 1, adds: adds + weight / tally.words / withWords.length });
      });
    for (const text of texts) lexicon.match(wordsOf(text), record);
  }
  return {
    words: withWords.reduce((sum, { tally }) => sum + tally.words, 0),
    categories: found.map((terms, slot) => {
      const ranked = [...terms.values()].sort((a, b) => Math.abs(b.adds) - Math.abs(a.adds));
      return {
        score: mean(withWords.map(({ tally }) => tally.sums[slot] / tally.words)),
        terms: [1, -1].flatMap((sign) => ranked.filter(({ adds }) => Math.sign(adds) === sign).slice(0, top)),
      };
    }),
  };
}
