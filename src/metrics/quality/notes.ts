import type { Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { HISTORY_TOKENS } from '../../models/quality/cross-encoder.js';
import { foreignShare } from '../../text/english.js';
import type { Lexicon } from '../../text/lexicon.js';
import { spaceSeparated } from '../../text/overlap-tokens.js';
import { hasWord, normalize } from './normalize.js';

/** Of the rated responses in the DSTC10 development sets, 199 in 200 are no longer than this. */
const VALIDATED_WORDS = 50;
const FOREIGN_SHARE = 0.3;
/** Fewer responses say too little about a system's language. */
const FOREIGN_TURNS = 20;
const SCORES = 'quality, relevance, fluency and specificity';

export const isLong = ({ response }: Turn): boolean => spaceSeparated(response).length > VALIDATED_WORDS;

export const TERMS = `The weights behind ${SCORES} come from non-commercial data (EmpatheticDialogues, CC BY-NC 4.0).`;

/** Notes on the turns that lie outside what the cross-encoder was validated on. */
export function notesOn(turns: readonly Turn[], cut: ReadonlySet<Turn>, functionWords: Lexicon): string[] {
  const notes: string[] = [];
  const note = (applies: (turn: Turn) => boolean, what: string): void => {
    const count = turns.filter(applies).length;
    if (count > 0) notes.push(`${count} of ${turns.length} turns ${count === 1 ? 'has' : 'have'} ${what}.`);
  };
  const range = `${SCORES} were validated on responses of 1 to ${VALIDATED_WORDS} words`;
  note(
    isLong,
    `more than ${VALIDATED_WORDS} words. All of a response is scored, but ${range}. On long answers of LLMs, quality is no better than chance: use --preset chatbot for those`,
  );
  note(({ response }) => !hasWord(normalize(response)), `a response that is blank or has no word: 0 for ${SCORES}`);
  note(
    (turn) => cut.has(turn),
    `a long prompt, of which quality, relevance and specificity read only the last ${HISTORY_TOKENS} tokens`,
  );
  for (const [system, own] of groupBy(turns, ({ dialog }) => dialog.agent.system.name)) {
    const responses = own.map(({ response }) => response);
    if (responses.length < FOREIGN_TURNS || foreignShare(responses, functionWords) < FOREIGN_SHARE) continue;
    notes.push(`Many responses of ${system} do not look like English, the only language of ${SCORES}.`);
  }
  return notes;
}
