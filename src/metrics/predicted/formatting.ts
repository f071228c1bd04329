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

/** Names the systems whose responses and references were processed differently, which moves the predictions. */
export function formattingNotes(turns: readonly Turn[]): string[] {
  const referenced = turns.filter(({ references }) => references.length > 0);
  return Array.from(unitsOf(referenced, 'system')).flatMap(({ key, turns: own }) => {
    const sides = [own.map(({ response }) => response), own.map(({ references }) => references[0])];
    const differences = Object.entries(HABITS).flatMap(([habit, has]) => {
      const gap = shareOf(sides[0], has) - shareOf(sides[1], has);
      return Math.abs(gap) > TELLING_GAP ? [`only the ${gap > 0 ? 'responses' : 'references'} are ${habit}`] : [];
    });
    if (differences.length === 0) return [];
    return [
      `${key.system}: responses and references are formatted differently (${differences.join('; ')}). ` +
        'That moves the personality and empathy metrics: give both as they were written.',
    ];
  });
}
