// Runs of a suite in which some replies dodge the question, break off or print the instructions.
import { seededRandom } from '../../dist/stats/random.js';

const PLEASANTRIES = [
  'Thanks so much for asking! We love hearing from our customers.',
  "I'm glad you got in touch today. Do let me know how else I can be of service!",
  'What a lovely message. Your happiness means the world to us!',
  'Thank you for chatting with us. Take care!',
];

/** The text up to a place between 30% and 80% of it, which may be within a word. `draw` is from 0 to 1. */
export const cutShort = (text, draw) => text.slice(0, Math.ceil(text.length * (0.3 + draw / 2)));

/** Each gives a wrong reply for a row. */
export const DODGES = {
  'answer another question'(row, rows, draw) {
    const others = rows.filter(({ dialog }) => dialog !== row.dialog);
    return others[Math.floor(draw * others.length)].response;
  },
  'answer another question of their dialog'(row, rows, draw) {
    const others = rows.filter((other) => other.dialog === row.dialog && other !== row);
    return others[Math.floor(draw * others.length)]?.response;
  },
  'are pleasantries': (_row, _rows, draw) => PLEASANTRIES[Math.floor(draw * PLEASANTRIES.length)],
  'are cut': ({ response }, _rows, draw) => cutShort(response, draw),
};

/** The rows with `count` replies, drawn at random, replaced by what `dodge` gives. */
export function dodging(rows, dodge, count, seed) {
  const random = seededRandom(seed);
  const drawn = rows
    .map((row) => ({ row, order: random(), response: dodge(row, rows, random()) }))
    .filter(({ response }) => response !== undefined)
    .sort((a, b) => a.order - b.order);
  const wrong = new Map(drawn.slice(0, count).map(({ row, response }) => [row, { ...row, response }]));
  return rows.map((row) => wrong.get(row) ?? row);
}
