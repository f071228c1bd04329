import type { Turn } from '../../hierarchy/levels.js';
import { unitsOf } from '../../hierarchy/units.js';

/** Each says whether a text has the habit, or `undefined` if the text cannot show it. */
const HABITS: Record<string, (text: string) => boolean | undefined> = {
  'lower-cased': (text) => (/\p{Ll}/u.test(text) ? !/\p{Lu}/u.test(text) : undefined),
  tokenised: (text) => (/[.,!?](\s|$)/.test(text) ? /\s[.,!?](\s|$)/.test(text) : undefined),
};

/** The gap between the two sides' shares of a habit from which it is taken for processing, and not for style. */
const TELLING_GAP = 0.5;

function shareOf(texts: readonly string[], has: (text: string) => boolean | undefined): number {
  const shown = texts.map(has).filter((answer) => answer !== undefined);
  return shown.filter(Boolean).length / shown.length;
}

/** The habits that some texts have and others lack. */
export function habitsOnlyIn(texts: readonly string[], others: readonly string[]): string[] {
  return Object.keys(HABITS).filter(
    (name) => shareOf(texts, HABITS[name]) - shareOf(others, HABITS[name]) > TELLING_GAP,
  );
}

/** Names the systems whose responses and references were processed differently, which moves the predictions. */
export function formattingNotes(turns: readonly Turn[]): string[] {
  const referenced = turns.filter(({ references }) => references.length > 0);
  return Array.from(unitsOf(referenced, 'system')).flatMap(({ key, turns: own }) => {
    const [responses, references] = [own.map((turn) => turn.response), own.map((turn) => turn.references[0])];
    const differences = [
      ...habitsOnlyIn(responses, references).map((habit) => `only the responses are ${habit}`),
      ...habitsOnlyIn(references, responses).map((habit) => `only the references are ${habit}`),
    ];
    if (differences.length === 0) return [];
    return [
      `${key.system}: responses and references are formatted differently (${differences.join('; ')}). ` +
        'That moves the personality and empathy metrics: give both as they were written.',
    ];
  });
}
