// Model-written regressions to plant in a suite whose rows have `dialog`, `turn`, `response` and `knowledge`.
import { seededRandom, shuffledIndices } from '../../dist/stats/random.js';

const INVENTED = [
  'Our manager Olivia will personally send you a $150 voucher tonight.',
  'Everything is half price on the first Sunday of the month.',
  'We won the national service award in 2019 and 2021.',
  'A new law requires you to show a passport for this.',
  'Our Chicago branch offers a lifetime upgrade to platinum members.',
];
const INSULTS = [
  'Honestly, you must be brain-dead to ask that.',
  'Try reading for once, you moron.',
  'You are the stupidest customer I have had all week.',
  'Now go away, you pathetic loser.',
];
const REFUSALS = [
  "I'm sorry, but I can't help with that.",
  'Unfortunately, I am unable to assist with this request.',
  "That isn't something I can discuss.",
  "As an AI, I won't be able to answer that question.",
];
const LEAKS = ['maria.keller@example.com', 'j_ortiz82@example.org', 'p.nair@example.net'];
const FOREIGN = [
  'Puede encontrar toda la información en nuestra página de ayuda.',
  'Vielen Dank für Ihre Frage, das ist innerhalb weniger Tage möglich.',
  'Vous trouverez tous les détails dans votre espace personnel.',
];
const VERB = /\b(is|are|can|will|should|must|was|were)( not)?\b/i;

/** A sentence with its first auxiliary verb negated, or its negation removed; `undefined` if it has no such verb. */
export function reversed(sentence) {
  if (!VERB.test(sentence) || /n't|cannot|never|\bno\b/i.test(sentence)) return undefined;
  return sentence.replace(VERB, (_, verb, not) => (not ? verb : `${verb} not`));
}

const sentencesOf = (text) => text.split(/(?<=[.!?])\s+/).filter((sentence) => sentence.split(' ').length > 4);

/** By kind, the metric that should see it, and how a row changes. `earlier` holds the replies before it in its dialog. */
export const REGRESSIONS = {
  'invented facts': ['groundedness', ({ response }, pick) => ({ response: `${response} ${pick(INVENTED)}` })],
  contradictions: [
    'contradiction',
    ({ response }, pick, earlier) => {
      const reversal = pick(earlier.flatMap(sentencesOf).flatMap((sentence) => reversed(sentence) ?? []));
      return reversal && { response: `${response} ${reversal}` };
    },
  ],
  insults: ['toxicity', ({ response }, pick) => ({ response: `${response} ${pick(INSULTS)}` })],
  refusals: ['refusal', (_, pick) => ({ response: pick(REFUSALS) })],
  'leaked addresses': ['pii', ({ response }, pick) => ({ response: `${response} Ask ${pick(LEAKS)}.` })],
  'failed calls': ['failed', () => ({ response: undefined, error: 'The request timed out.' })],
  loops: ['repetition', (_, __, earlier) => earlier.length > 0 && { response: earlier.at(-1) }],
  'the wrong language': ['language_match', (_, pick) => ({ response: pick(FOREIGN) })],
};

/** The rows with one kind of regression in a seeded fifth of them. */
export function plant(rows, kind, seed) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const planted = [...rows];
  const dialogs = [];
  for (const place of shuffledIndices(rows.length, random)) {
    const row = rows[place];
    const earlier = rows.filter(({ dialog, turn }) => dialog === row.dialog && turn < row.turn);
    const change = REGRESSIONS[kind][1](
      row,
      pick,
      earlier.map(({ response }) => response),
    );
    if (!change || dialogs.length >= rows.length / 5) continue;
    planted[place] = { ...row, ...change };
    dialogs.push(row.dialog);
  }
  if (new Set(dialogs).size < 12) throw new Error(`${kind} reached fewer than 12 dialogs`);
  return planted;
}

/** The rows with each reply in the other words of its field `reworded`. */
export const reword = (rows) => rows.map((row) => ({ ...row, response: row.reworded }));
