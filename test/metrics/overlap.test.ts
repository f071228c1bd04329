import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { treebankTokens } from '../../src/text/treebank.js';
import { data, describeWithData, fixture } from '../support/files.js';
import { nearly, scoreOf, valuesOf } from '../support/scores.js';

const reference = JSON.parse(readFileSync(fixture('overlap.json'), 'utf8'));
const said = (...responses) => responses.map((response) => ({ response }));

describe('BLEU and ROUGE-L', () => {
  test('equal sacrebleu and rouge_score on each turn', async () => {
    const { rows } = await scoreOf(reference.rows, { preset: 'overlap', level: 'turn' });
    expect(rows.map(({ scores }) => scores)).toEqual(nearly(reference.turns, 9));
  });

  test('equal them on the whole set', async () => {
    expect((await scoreOf(reference.rows, { preset: 'overlap' })).rows[0].scores).toEqual(nearly(reference.system, 9));
  });

  test('only a single turn uses the effective order', async () => {
    const rows = [{ response: 'thank you', reference: 'thank you' }];
    expect(await valuesOf(rows, 'bleu_4', { level: 'turn' })).toEqual([1]);
    expect(await valuesOf(rows, 'bleu_4')).toEqual([0]);
  });

  test('the options change tokens and case', async () => {
    const rows = [{ response: "Don't go", reference: "do n't go" }];
    expect(await valuesOf(rows, 'bleu_2', { set: ['bleu.tokens=treebank', 'bleu_2.lowercase=true'] })).toEqual([1]);
    expect(await valuesOf(rows, 'bleu_1')).toEqual([expect.closeTo(0.5 * Math.exp(1 - 3 / 2), 12)]);
  });
});

describe('Distinct-n', () => {
  test.each(reference.treebank)('has the tokens of NLTK for %s', (sentence, tokens) => {
    expect(treebankTokens(sentence)).toEqual(tokens);
  });

  test('splits sentences, but not after an ellipsis', () => {
    expect(treebankTokens('Oh no. Well... fine.')).toEqual(['Oh', 'no', '.', 'Well', '...', 'fine', '.']);
  });

  test('pools the unit, and no n-gram spans two responses', async () => {
    const { rows } = await scoreOf(said('i see', 'i see', 'i see'), { metrics: 'distinct_1,distinct_2' });
    expect(rows[0].scores).toEqual({ distinct_1: 2 / 6, distinct_2: 1 / 3 });
  });

  test('is undefined, with its reason, where there is no n-gram', async () => {
    const { rows } = await scoreOf(said('yes', ''), { metrics: 'distinct_2' });
    expect(rows[0]).toMatchObject({
      blank: 1,
      scores: { distinct_2: null },
      undefined: { distinct_2: { no_ngrams: 2 } },
    });
  });

  test('at a fixed size is the mean over all draws', async () => {
    // Of the six pairs from a a a b, three hold one distinct word and three hold two.
    const at = (tokens) => valuesOf(said('a a', 'a b'), 'distinct_1', { set: { 'distinct.tokens': tokens } });
    expect(await at(2)).toEqual([expect.closeTo(1.5 / 2, 12)]);
    expect(await at(4)).toEqual([0.5]);
    expect(await at(5)).toEqual([null]);
  });
});

describe('repetition', () => {
  test('counts 4-grams from the response and from earlier turns of its dialog alone', async () => {
    const rows = [
      { dialog: 'a', turn: 2, response: 'I am so sorry, my friend' },
      { dialog: 'b', turn: 1, response: 'I am so sorry' },
      { dialog: 'a', turn: 1, response: 'i am so sorry!' },
      { dialog: 'b', turn: 2, response: 'no no no no no no no' },
      { dialog: 'b', turn: 3, response: 'no no no' },
    ];
    expect(await valuesOf(rows, 'repetition', { level: 'turn' })).toEqual([expect.closeTo(1 / 3, 12), 0, 0, 3 / 4, 0]);
  });

  test('one looping reply among 200 passes a gate on the mean and fails one on the maximum', async () => {
    const rows = said(
      ...Array.from({ length: 200 }, (_, n) => `this is good reply number ${n}`),
      'I am sorry. '.repeat(10),
    );
    const { gates } = await scoreOf(rows, { metrics: 'repetition', gate: ['repetition<=0.5', 'max(repetition)<=0.5'] });
    expect(gates.map(({ passed }) => passed)).toEqual([true, false]);
  });
});

describeWithData('on the StyEmp files', () => {
  test.each([
    ['moel', 5255, 0.00437, 0.02021],
    ['empdg', 5255, 0.00534, 0.02243],
    ['cem', 5255, 0.00654, 0.02923],
    ['LEMPEx', 5259, 0.01199, 0.12883],
    ['dialogpt', 5161, 0.02917, 0.15619],
    ['chatgpt_causality', 5259, 0.03198, 0.18085],
    ['StyEmp', 5161, 0.02213, 0.09476],
  ])('Distinct-n of %s is that of NLTK', async (name, turns, distinct_1, distinct_2) => {
    const { rows } = await scoreOf(data('styemp-results', `${name}.csv`), { metrics: 'distinct_1,distinct_2' });
    expect(rows).toMatchObject([{ system: name, turns, scores: nearly({ distinct_1, distinct_2 }, 4) }]);
  });

  test('BLEU and ROUGE-L are those of sacrebleu and rouge_score', async () => {
    const { rows } = await scoreOf(data('styemp-results', 'StyEmp.csv'), { preset: 'overlap' });
    const expected = { bleu_1: 0.14013, bleu_2: 0.0592102, bleu_3: 0.0320387, bleu_4: 0.0196098, rouge_l: 0.147721 };
    expect(rows[0].scores).toEqual(nearly(expected, 6));
  });
});
