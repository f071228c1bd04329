import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { write } from '../support/files.js';
import { chat, EMOTION_ROWS, FIVE, ROWS, score, table, tinyLexicons } from './sample.js';

const closeTo = (values, digits = 9) => values.map((value) => (value === null ? null : expect.closeTo(value, digits)));
const five = ({ scores }) => FIVE.map((id) => scores[id]);
const rowsOf = async (rows, options) => (await score(rows, options)).rows;

/** Style matching from hand counts: `[agent, prompt]` for each class that either side uses. The others score 1. */
function style(agentWords, promptWords, ...classes) {
  const misses = classes.map(([agent, prompt]) => {
    const [a, b] = [(100 * agent) / agentWords, (100 * prompt) / promptWords];
    return Math.abs(a - b) / (a + b + 0.0001);
  });
  return 1 - misses.reduce((sum, miss) => sum + miss) / 9;
}

describe('values worked out by hand', () => {
  // Emotion matching is the product of the centred ranks over the root of their two sums of squares.
  // The classes are in the order pronoun, auxiliary, article, negation, conjunction, adverb; "so" is both of the last two.
  test.each([
    ['turn', [Math.log2(3) - 2 / 3, 1, -4 / Math.sqrt(24.5 * 14), 3 + 7.5 / 3, 1]],
    ['dialog', [1.5, style(7, 7, [1, 2], [2, 2], [1, 0], [0, 1]), 2 / Math.sqrt(31.5 * 24), 3 + 3.5 / 7, 1 + 2 / 7]],
    [
      'agent',
      [Math.log2(5) - 0.4, style(9, 9, [1, 2], [2, 2], [1, 0], [1, 1], [0, 1], [0, 1]), 1, 3 + 3.5 / 9, 1 + 7 / 9],
    ],
    [
      'system',
      [
        Math.log2(9) - 12 / 9,
        style(12, 12, [1, 2], [2, 2], [1, 0], [1, 1], [1, 2], [0, 1]),
        32 / Math.sqrt(36.5 * 35),
        3 + 5.5 / 12,
        1 + 9 / 12,
      ],
    ],
  ])('the first %s', async (level, expected) => {
    const [first] = await rowsOf(ROWS, { ...tinyLexicons(), level });
    expect(five(first)).toEqual(closeTo(expected));
  });

  test('style matching is in percent of words, without punctuation', async () => {
    // Articles 25 and 50, auxiliaries 25 and 0: (7 + 2/3 + 0) / 9.
    const [row] = await rowsOf([{ context: 'A dog...', response: 'The cat is grey!' }], { metrics: 'style_matching' });
    expect(row.scores.style_matching).toBeCloseTo(0.851852, 5);
  });

  test('pooling=mean averages the turns', async () => {
    const [row] = await rowsOf(ROWS, { ...tinyLexicons(...FIVE.map((id) => `${id}.pooling=mean`)), level: 'dialog' });
    const second = style(4, 4, [0, 1], [1, 1], [1, 0], [0, 1]);
    const matching = (-4 / Math.sqrt(24.5 * 14) - 1 / 7) / 2;
    expect(five(row)).toEqual(closeTo([(Math.log2(3) - 2 / 3) / 2, (1 + second) / 2, matching, (5.5 + 2) / 2, 1.25]));
    expect(row.details.empathy).toEqual({ words: 7 });
  });

  test('prompt=context changes turn values and their mean, and no pooled value', async () => {
    const context = ['style_matching.prompt=context', 'emotion_matching.prompt=context'];
    const turns = await rowsOf(ROWS, { ...tinyLexicons(...context), level: 'turn' });
    const second = style(4, 10, [0, 3], [1, 3], [1, 0], [0, 1]);
    expect(five(turns[1]).slice(1, 3)).toEqual(closeTo([second, 6 / Math.sqrt(14 * 35)]));
    expect(turns[2].scores.style_matching).toBeCloseTo(style(2, 2, [1, 0], [0, 1], [0, 1]), 9);

    const dialogs = (...set) => rowsOf(ROWS, { ...tinyLexicons(...set), level: 'dialog' });
    expect((await dialogs(...context)).map(five)).toEqual((await dialogs()).map(five));
    const [mean] = await dialogs(...context, 'style_matching.pooling=mean');
    expect(mean.scores.style_matching).toBeCloseTo((1 + second) / 2, 9);
  });

  test('an opening turn has no value of its own, but its words are pooled', async () => {
    const messages = [{ role: 'assistant', content: 'The cat' }, ...chat('a', 'd', 'I am', 'I am').messages];
    const at = (level) => rowsOf([{ messages }], { metrics: 'style_matching', level });
    expect((await at('turn'))[0].undefined.style_matching).toEqual({ no_prompt: 1 });
    expect((await at('dialog'))[0].scores.style_matching).toBeCloseTo(style(4, 2, [1, 1], [1, 1], [1, 0]), 9);
  });
});

describe('undefined values', () => {
  test.each([
    ['?!', Object.fromEntries(FIVE.map((id) => [id, { no_words: 1 }]))],
    ['the cat', { emotional_entropy: { no_emotion_word: 1 }, emotion_matching: { constant: 1 } }],
  ])('%j', async (response, reasons) => {
    const [row] = await rowsOf([{ context: 'sad', response }], tinyLexicons());
    expect(row.undefined).toEqual(reasons);
  });

  test('a negative emotion score has no entropy', async () => {
    const emotionLexicon = write('e.csv', table(...EMOTION_ROWS, 'calm,fear,-1'));
    const [row] = await rowsOf([{ response: 'glad calm' }], { metrics: 'emotional_entropy', emotionLexicon });
    expect(row.undefined).toEqual({ emotional_entropy: { negative_score: 1 } });
  });
});

test('scores that are equal but for rounding tie', async () => {
  const emotionLexicon = write('e.csv', table(...EMOTION_ROWS, 'x,joy,0.1', 'y,joy,0.2', 'z,fear,0.3', 'w,joy,0.3'));
  const [row] = await rowsOf([{ context: 'w z', response: 'x y z' }], { metrics: 'emotion_matching', emotionLexicon });
  expect(row.scores.emotion_matching).toBe(1);
});

test('a trait reports its words, and says when they are too few', async () => {
  const say = (words) => score([{ response: 'I hope you are well. '.repeat(words / 5) }], { metrics: 'agreeableness' });
  const [few, enough] = [await say(195), await say(200)];
  expect(few.rows[0].details.agreeableness).toEqual({ words: 195 });
  expect(JSON.stringify(few)).toContain('too few to estimate a disposition');
  expect(JSON.stringify(enough)).not.toContain('too few');
});

test('only the systems that do not write English are noted', async () => {
  const responses = {
    english: ['Sorry to hear that.', 'What happened next?', 'Playing Terraria. What about you?'],
    terse: ['Great!', 'Nice job'],
    spanish: ['Lo siento mucho.', '¿Qué pasó después?', 'No me gusta ir a la playa.'],
    german: ['Das tut mir leid.', 'Was ist dann in der Stadt passiert?', 'Ich bin so müde.'],
    chinese: ['听到这个消息我很难过，后来发生了什么事？', '我希望你很快就能找到一份新的工作。'],
  };
  const rows = Object.entries(responses).flatMap(([system, texts]) => texts.map((response) => ({ system, response })));
  const { notes } = await score(rows, { metrics: ['emotional_entropy', 'empathy'] });
  const noted = notes.flatMap((note) => /of (\w+) do not look like English/.exec(note)?.[1] ?? []);
  expect(noted).toEqual(['spanish', 'german', 'chinese']);
});

describe('with the shipped lexicons', () => {
  const vocabulary = "i you it the and of is not very all don't happy sad angry afraid trust thank sorry children , !";
  const text = fc
    .array(fc.constantFrom(...vocabulary.split(' ')), { minLength: 1, maxLength: 8 })
    .map((words) => words.join(' '));
  const dialogs = fc.array(fc.array(fc.tuple(text, text), { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 5,
  });
  const settings = fc.record({
    level: fc.constantFrom('turn', 'dialog', 'agent', 'system'),
    preset: fc.constantFrom('lexical', 'human-centered'),
    set: fc.subarray(FIVE.map((id) => `${id}.pooling=mean`)),
  });
  const asChats = (all) => all.map((pairs, n) => chat(`a${n % 2}`, `d${n}`, ...pairs.flat()));
  const asTurns = (all) =>
    all.flatMap((pairs, n) =>
      pairs.map(([, response], turn) => {
        const context = pairs.flat().slice(0, 2 * turn + 1);
        return { system: 's', agent: `a${n % 2}`, dialog: `d${n}`, turn: turn + 1, context, response };
      }),
    );
  const byUnit = async (rows, options, read = five) =>
    Object.fromEntries((await rowsOf(rows, options)).map((row) => [[row.agent, row.dialog, row.turn], read(row)]));

  test.each([
    ['the order of dialogs', (all) => fc.shuffledSubarray(asChats(all), { minLength: all.length })],
    ['the shape and order of rows', (all) => fc.shuffledSubarray(asTurns(all), { minLength: asTurns(all).length })],
  ])('%s changes no value', async (_, rearrange) => {
    const cases = dialogs.chain((all) => fc.tuple(fc.constant(asChats(all)), rearrange(all)));
    const property = fc.asyncProperty(cases, settings, async ([rows, other], options) => {
      expect(await byUnit(other, options)).toEqual(await byUnit(rows, options, (row) => closeTo(five(row))));
    });
    await fc.assert(property, { seed: 5, numRuns: 30 });
  });
});
