/** Finds the sentences of a reply that state something, with the sentence model. */
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import type { Acts } from '../../models/predictors/sentence-model.js';
import type { Signal } from '../../models/signal.js';
import { withoutCitations } from '../../text/citations.js';
import { sentencesOf } from '../../text/sentences.js';
import { type Stems, stemsOf } from '../../text/stems.js';
import type { ReadSignal, SignalNeed } from '../metric.js';

export interface Statement extends Stems {
  readonly text: string;
}

/** The least probability of claiming that a sentence needs. A digit makes a claim likelier, and worse to overlook. */
const CLAIMS = { inWords: 0.3, withDigits: 0.03 };
/** A sentence's opening clause is taken off if it is this surely courtesy, a refusal or an admission of not knowing. */
const ASIDE = 0.8;
const MOST = { openings: 2, wordsInOpening: 12 };
const CLAUSE_END = /[,;:] (?:but )?|\s[-–]\s| ?— ?| (?:but|because) /g;
export const QUESTION = /[?？]['"”’)]*$/;

export const statementOf = (text: string): Statement => ({ text, ...stemsOf(text) });

/** Every sentence of a text, whatever it does. */
export function statementsOf(text: string): Statement[] {
  return sentencesOf(text).map((sentence) => statementOf(sentence.text));
}

/** What `claimsOf` reads for the texts that `repliesIn` gives. Claims are found for a whole dialog at once. */
export function claimsNeed(signal: Signal<Acts>, repliesIn: (turn: Turn) => readonly string[]): SignalNeed {
  const askers = new WeakMap<Dialog, Turn>();
  return {
    signal,
    inputs(turn) {
      if (!askers.has(turn.dialog)) askers.set(turn.dialog, turn);
      if (askers.get(turn.dialog) !== turn) return [];
      const sentences = turn.dialog.turns.flatMap(repliesIn).flatMap(candidatesOf);
      return sentences.flatMap((text) => [[text], ...openingsOf(text).map(({ clause }) => [clause])]);
    },
  };
}

/** The sentences that claim something, without a courteous opening: "Sorry, but it is sold out." claims that it is sold out. */
export function claimsOf(reply: string, signal: Signal<Acts>, read: ReadSignal): Statement[] {
  const isAside = (clause: string): boolean => {
    const { courtesy, declines, unsure } = read(signal, [clause]);
    return courtesy + declines + unsure >= ASIDE;
  };
  return candidatesOf(reply)
    .filter((text) => read(signal, [text]).claims >= (/\d/.test(text) ? CLAIMS.withDigits : CLAIMS.inWords))
    .map((text) => {
      const openings = openingsOf(text);
      const lastAside = openings.findLast((_, place) =>
        openings.slice(0, place + 1).every(({ clause }) => isAside(clause)),
      );
      return statementOf(text.slice(lastAside?.end));
    })
    .filter(({ content }) => content.size > 0);
}

/** Questions, headings, code and short lead-ins to a list show by their form that they claim nothing. */
function candidatesOf(reply: string): string[] {
  return sentencesOf(withoutCitations(reply))
    .filter(({ text, kind }) => kind === 'prose' && !QUESTION.test(text) && !/^\D{0,60}:$/.test(text))
    .map(({ text }) => text);
}

/** The first clauses of a sentence, as long as they are short and have no number, each with where the rest starts. */
function openingsOf(sentence: string): { clause: string; end: number }[] {
  const openings = [];
  let start = 0;
  for (const { 0: mark, index } of sentence.matchAll(CLAUSE_END)) {
    const clause = sentence.slice(start, index);
    if (openings.length === MOST.openings || /\d/.test(clause) || clause.split(' ').length > MOST.wordsInOpening) break;
    start = index + mark.length;
    openings.push({ clause, end: start });
  }
  return openings;
}
