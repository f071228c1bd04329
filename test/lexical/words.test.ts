import { describe, expect, test } from '@jest/globals';
import { wordsOf } from '../../src/text/words.js';

const split = (text) => wordsOf(text).tokens.join(' ');

describe('words', () => {
  test.each([
    ['Well, hello!', 'well , hello !', 2],
    ["I don't know... It's a well-known fact.", "i don't know . . . it's a well - known fact .", 8],
    ["She said 'no' to James' plan", "she said ' no ' to james ' plan", 6],
    ["the letter 's' and a t-shirt", "the letter ' s ' and a t - shirt", 7],
    ['#Angry in the U.S. on r/cats', '#angry in the u . s . on r / cats', 8],
    ['Café 😀 naïve', 'café 😀 naïve', 2],
    ["we were ill, well, it's its id", "we were ill , well , it's its id", 7],
    ['?!', '? !', 0],
    [' \n', '', 0],
  ])('%j', (text, tokens, count) => {
    expect([split(text), wordsOf(text).count]).toEqual([tokens, count]);
  });

  test.each([
    [
      "I'm sure you don't.",
      ['I’m sure you don’t.', "i 'm sure you do n't .", "i ' m sure you don ' t .", 'Im sure u dont.'],
    ],
    [
      "I'm sure you don't",
      ['I ’ m sure you do n ’ t', 'i m sure you don t', 'I`m  sure\tyou do nt', 'I´m\u00a0sure you donʼt'],
    ],
    ["I can't, won't, cannot", ["I ca n't , wo n't , can not", 'i cant, wont, cannot']],
    ["We're gonna go at five o'clock", ["we 're gon na go at five o ' clock", 'we re gonna go at five o’clock']],
    ['Are you so sad because your people left?', ['r u sooo sad cuz ur ppl left ?']],
    ['café', ['cafe\u0301', '\ufeffCAFÉ', 'ca\u00adfé']],
  ])('other ways to type %j give its words', (clean, variants) => {
    expect(variants.map(split)).toEqual(variants.map(() => split(clean)));
  });
});
