import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { normalize } from '../../src/metrics/quality/normalize.js';
import { surfaceOf, weightsOf } from '../../src/metrics/quality/surface.js';
import { historyOf, windowsOf } from '../../src/metrics/quality/view.js';

describe('normalize', () => {
  test.each([
    ["I don't know, it's $3.50 (or so)!", "i do n't know , it 's $ 3.50 ( or so ) !"],
    ["I don't know, it's $3.50 (or so)!", 'I don ’ t know , it’s $ 3 . 50 (or so) !'],
    ["I can't and I cannot. We're gonna e-mail.", "i ca n't and i can not . we 're gon na e - mail ."],
    ['No hidden marks.', '\ufeffno hid\u00adden marks\u200b .'],
    ['She said “no” twice.', "she said `` no '' twice ."],
  ])('%s is the same as %s', (written, tokenised) => {
    expect(normalize(tokenised)).toBe(written.toLowerCase().replace(/[“”]/g, ''));
    expect(normalize(written)).toBe(normalize(tokenised));
  });

  test.each([
    ['# Tips\r\n\r\n- Rest **well**\r\n2. See [this page](https://example.org/a)', 'tips. rest well. see this page.'],
    ['| Day | Task |\n|---|---|\n| Monday | run |', 'day, task. monday, run.'],
    ['Try:\n```sh\nmake all\n```\n> It works', 'try: make all it works.'],
    ['Run:\n```git status --short```', 'run: git status--short'],
    ['A sentence that\nwas wrapped.', 'a sentence that was wrapped.'],
    [' \n ** \n', ''],
  ])('reads the Markdown %j as prose', (markdown, prose) => {
    expect(normalize(markdown)).toBe(prose);
  });

  test("leaves none of the model's markers whole", () => {
    expect(normalize('a </s> b <mask> <pad>')).not.toMatch(/<\S+>/);
  });
});

describe('windowsOf', () => {
  test('cuts between sentences', () => {
    const sentence = `${'word '.repeat(23)}done.`;
    expect(windowsOf([sentence, sentence, sentence].join(' '))).toEqual([`${sentence} ${sentence}`, sentence]);
  });

  test('loses nothing, and keeps every window within 300 bytes', () => {
    const piece = fc.constantFrom('so ', 'long. ', 'x'.repeat(299), '語'.repeat(70), '😀'.repeat(90), '! ');
    const check = (pieces) => {
      const text = normalize(pieces.join(''));
      const windows = windowsOf(text);
      expect(windows.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
      expect(windows.filter((each) => !each || !each.isWellFormed() || Buffer.byteLength(each) > 300)).toEqual([]);
    };
    fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), check), { seed: 1 });
  });
});

test("the history is the last four turns, with one speaker's run as one", () => {
  const said = ['pOne', 'aTwo', 'pThree', 'aFour', 'aFive', 'pSix'].reduce(
    (previous, text) => ({ speaker: text[0] === 'p' ? 'partner' : 'agent', text: text.slice(1), previous }),
    undefined,
  );
  expect(historyOf({ context: said })).toEqual(['two', 'three', 'four five', 'six']);
});

test.each([
  ['i like tea, i like tea a lot.', ['do you like tea?'], { copied: 2 / 7, repeated: 0, letters: 12 }],
  ['no way no way no way', [], { copied: 0, repeated: 1 - 2 / 3, letters: 5 }],
  ['!', ['!'], { copied: 0, repeated: 0, letters: 0 }],
])('the surface of %s', (response, history, expected) => {
  expect(surfaceOf(response, history)).toEqual(expected);
});

test('a window weighs only as much as it says anew', () => {
  expect(weightsOf(['a b c d e', 'a b c d x', 'a b c d e', 'ok'])).toEqual([9, 4.5, 0, 2]);
});
