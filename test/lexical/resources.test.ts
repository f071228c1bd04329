import { describe, expect, test } from '@jest/globals';
import { write } from '../support/files.js';
import { EMOTION_ROWS, ROWS, score, table } from './sample.js';

const cells = EMOTION_ROWS.map((row) => row.split(','));
const own = (content, response, ...set) =>
  score([{ response }], { metrics: 'lexicon.x', lexicon: [`x=${write('x.txt', content)}`], set });
const valueOf = async (...given) => (await own(...given)).rows[0].scores['lexicon.x'];

describe('an emotion lexicon', () => {
  const scored = (content) =>
    score(ROWS, { metrics: 'emotional_entropy', level: 'dialog', emotionLexicon: write('lexicon.txt', content) });
  const terms = 'Terms of use\n1.\tCite the paper, café.\n\n.........\n';

  test.each([
    [
      'NRC Hashtag',
      terms + cells.map(([term, emotion, weight]) => `${emotion}\t${term}\t${weight}\n`).join('') + 'fear\t#sad\t9\n',
    ],
    ['EmoLex', `\n${cells.map((row) => row.join('\t')).join('\n')}\nglad\tpositive\t1\nglad\tfear\t0\n`],
    [
      'a quoted table with an id',
      `"id","term","category","weight"\n${cells.map((row) => `1,"${row.join('","')}"`).join('\n')}`,
    ],
    [
      'a European spreadsheet',
      `\ufeffTerm;Category;Weight\r\n${cells.map((row) => `${row.join(';').toUpperCase()},0`).join('\r\n')}\r\n;;`,
    ],
    ['UTF-16 with tabs', Buffer.from(`\ufeff${table(...EMOTION_ROWS).replaceAll(',', '\t')}`, 'utf16le')],
    ['Windows-1252', Buffer.from(terms + cells.map((row) => row.join('\t')).join('\r\n'), 'latin1')],
  ])('as %s', async (_, content) => {
    expect((await scored(content)).rows[0].scores.emotional_entropy).toBe(1.5);
  });

  test('is signed by its entries, and not by its path', async () => {
    const signature = async (content) => (await scored(content)).signatures.emotional_entropy;
    const first = await signature(table(...EMOTION_ROWS));
    expect(first).toMatch(/lexicon:[0-9a-f]{16}$/);
    expect(await signature(table(...EMOTION_ROWS).replaceAll('\n', '\r\n'))).toBe(first);
    expect(await signature(table(...EMOTION_ROWS, 'ugh,disgust,1'))).not.toBe(first);
  });

  test('needs all eight emotions', async () => {
    await expect(scored(table(...EMOTION_ROWS.slice(0, -1)))).rejects.toThrow(/lacks surprise$/);
  });
});

describe('a LIWC dictionary', () => {
  const names = [
    'ppron (Personal Pronouns)',
    'ipron',
    'article',
    'conj',
    'preps',
    'auxverb',
    'adverb',
    'negate',
    'quant',
    'other',
  ];
  const header = `%\n${names.map((name, place) => `${place + 1}\t${name}\n`).join('')}%\n`;
  const dictionary = `${header}zog\t1\t6\t\nbli*\t3\nblin*\t4\nblip\t10\nlike\t(02 134)5/7\t9\n`;

  test('gives the classes of style matching', async () => {
    const rows = [{ context: 'zog blix', response: 'zog blinx blip the' }];
    const result = await score(rows, { metrics: 'style_matching', functionWords: write('own.dic', dictionary) });
    // Pronouns and auxiliaries 25 against 50; articles and conjunctions on one side only; five classes unused.
    expect(result.rows[0].scores.style_matching).toBeCloseTo((2 / 3 + 2 / 3 + 5) / 9, 5);
    expect(result.notes).toEqual([expect.stringContaining('own.dic:17: a rule on neighbouring words is not applied')]);
  });

  test('gives the share of one category', async () => {
    expect(await valueOf(dictionary, 'bli blix blip blinx', 'lexicon.x.category=article')).toBe(0.5);
  });
});

describe('a weighted lexicon', () => {
  test('matches words, phrases, stems and punctuation', async () => {
    const lexicon = table('_intercept,a,10', 'Don’t,a,1', 'thank you,a,2', 'thank*,a,4', ':),a,8', '",",a,16');
    expect(await valueOf(lexicon, "do n't thank you , thankful :)")).toBe(10 + (1 + 2 + 4 + 4 + 8 + 16) / 4);
  });

  test('keeps its own weight for a chat spelling', async () => {
    expect(await valueOf(table('u,a,1', 'you,a,2', "don't,a,4"), 'u you dont')).toBe(7 / 3);
  });

  test('may weigh topics', async () => {
    const topics = write('topics.csv', table('cat,0,0.5', 'cat,1,0.25', 'dog,1,1', 'fish,2,1'));
    const result = await own(
      table('_intercept,a,1', '0,a,8', '1,a,-2', 'dog,a,3'),
      'cat dog fish 0',
      `lexicon.x.topics=${topics}`,
    );
    expect(result.rows[0].scores['lexicon.x']).toBe(1 + (8 * 0.5 - 2 * 1.25 + 3) / 4);
    expect(result.signatures['lexicon.x']).toMatch(/topics:[0-9a-f]{16}/);
    await expect(own(table('dog,a,3'), 'dog', `lexicon.x.topics=${topics}`)).rejects.toThrow(
      'names one of these topics',
    );
  });

  test('keeps the first of two weights for a term, with a note', async () => {
    const result = await own(table('cat,a,1', 'Cat,a,2', 'cat,a,1'), 'cat');
    expect(result.rows[0].scores['lexicon.x']).toBe(1);
    expect(result.notes).toEqual([expect.stringMatching(/left out 1 of 3 entries.*"Cat" on line 3/)]);
  });

  test.each([
    [table('cat,a,1', 'dog,a,high'), /x\.txt:3: the weight "high" must be a number/],
    [table('cat,a,1', 'a,b,c,1'), /x\.txt:3: .*double quotes/],
    [table('cat,a,1', 'dog,b,1'), /--set lexicon\.x\.category=NAME with one of a, b/],
    ['term,category,score\ncat,a,1\n', /found term, category, score/],
    [table(), /has no terms/],
    ['cat\ndog\n', /not a lexicon/],
    ['%\n1\tpets\n%\ncat\t2\n', /x\.txt:4: category 2 is not listed/],
    ['joy\tcat\t1\njoy dog 1\n', /x\.txt:2: expected three columns/],
  ])('refuses %j', async (content, message) => {
    await expect(own(content, 'cat')).rejects.toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  });

  test('needs its file', async () => {
    await expect(score(ROWS, { metrics: 'lexicon.x' })).rejects.toThrow('add --lexicon x=FILE');
    await expect(score(ROWS, { metrics: 'lexicon.x', lexicon: ['x=absent.csv'] })).rejects.toThrow(
      'absent.csv: cannot read',
    );
  });
});

test('a term with a wildcard that is not read as one gets a note', async () => {
  const lexicon = [`x=${write('x.csv', table('happi*,a,1', '*@*,a,1'))}`];
  const { notes } = await score([{ response: 'me@example.com' }], { metrics: 'lexicon.x', lexicon });
  expect(notes).toEqual([expect.stringMatching(/1 of 2 entries may never match, such as "\*@\*" on line 3/)]);
});
