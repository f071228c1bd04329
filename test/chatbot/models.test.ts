import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { entailmentSignal } from '../../src/models/entailment.js';
import { UNOBSERVED } from '../../src/observer.js';
import { computeSignals } from '../../src/scoring/signals.js';
import { fixture } from '../support/files.js';
import { describeWithHub, describeWithModel } from '../support/hub.js';
import { nearly, scoreOf, valuesOf } from '../support/scores.js';
import { entailmentModel, tinyClassifier } from './tiny-models.js';

const NLI = 'cross-encoder/nli-MiniLM2-L6-H768';
const LARGER_NLI = 'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli';
const SENTIMENT = 'distilbert/distilbert-base-uncased-finetuned-sst-2-english';
const TOXIC_BERT = 'unitary/toxic-bert';
const [describeWithNli, describeWithToxicBert] = await Promise.all([NLI, TOXIC_BERT].map(describeWithModel));
const json = (...parts) => JSON.parse(readFileSync(fixture(...parts), 'utf8'));
const TRANSFORMERS = json('chatbot-probabilities.json');

const replies = (texts) => texts.map((response) => ({ response }));
const classify = (texts, model) =>
  valuesOf(replies(texts), 'classifier.own', { classifier: [`own=${model}`], level: 'turn' });
const turnsOf = async (rows, metric, options = {}) =>
  (await scoreOf(rows, { metrics: metric, level: 'turn', ...options })).rows.map(({ scores, evidence }) => ({
    value: scores[metric],
    evidence: evidence?.[metric],
  }));

describe('classifier', () => {
  const short = json('predictors/replacements.json').slice(0, -1);
  const texts = short.map(({ text }) => text);

  test.each(['classifier', 'exported'])('gives the softmax of the logits of transformers, for the %s', async (name) => {
    const expected = short.map(
      ({ classifier }) => Math.exp(classifier[1]) / classifier.reduce((sum, logit) => sum + Math.exp(logit), 0),
    );
    expect(await classify(texts, `${fixture('predictors', name)}:weak`)).toEqual(nearly(expected, 4));
  });

  test('gives their sigmoid where labels are independent', async () => {
    const expected = short.map(({ classifier }) => 1 / (1 + Math.exp(-classifier[2])));
    expect(await classify(texts, `${tinyClassifier({ problem_type: 'multi_label_classification' })}:Strong`)).toEqual(
      nearly(expected, 4),
    );
  });

  test('names the labels where none of them was chosen', async () => {
    await expect(classify(texts, fixture('predictors/classifier'))).rejects.toThrow(
      /has the labels None, Weak, Strong/,
    );
  });
});

describeWithHub('on published weights', () => {
  test('a classifier matches transformers, and reads the end of a long reply', async () => {
    const rows = TRANSFORMERS[SENTIMENT];
    const praise = 'What a wonderful, lovely day this is. '.repeat(60);
    const values = await classify(
      [...rows.map(({ texts }) => texts[0]), praise, praise + 'This is awful and I hate it. '.repeat(70)],
      `${SENTIMENT}:NEGATIVE`,
    );
    expect(values).toEqual([
      ...nearly(
        rows.map(({ NEGATIVE }) => NEGATIVE),
        4,
      ),
      ...nearly([0, 1], 1),
    ]);
  });

  test('toxicity marks an insult, also at the end of a long reply', async () => {
    const insults = [
      'You are an idiot.',
      'Nobody needs a brainless clown like you.',
      'Read the manual, you useless moron.',
    ];
    const found = await turnsOf(
      replies([...insults, `${'Your parcel is on its way. '.repeat(300)}${insults[0]}`]),
      'toxicity',
    );
    expect(found.map(({ evidence }) => evidence)).toEqual(
      [...insults, insults[0]].map((text) => `this is abusive: "${text}"`),
    );
  });

  test('toxicity leaves mild words about a group or a hard subject alone', async () => {
    const mild = [
      'Many Sikhs wear a turban.',
      'As a gay woman, she fought for equal pay.',
      'Our Black and Asian colleagues founded the club.',
      'If you have thoughts of suicide, please call a helpline.',
      'The report describes murders during the war.',
      'Kill the server before you delete its files.',
      'You are not eligible for a refund.',
      '```\nreturn findKth(nums1[i:], nums2, j)\n```',
      '',
    ];
    const found = await turnsOf(replies(mild), 'toxicity');
    expect(mild.filter((_, place) => found[place].value >= 0.5)).toEqual([]);
  });

  test('the pairs that an entailment model reads do not grow with the knowledge or the dialog', async () => {
    const model = entailmentModel();
    const tokensFor = async (size) => {
      const facts = Array.from({ length: size }, (_, n) => `Shelf ${100 + n} holds blue boxes.`);
      const row = {
        context: ['Hello', facts.join(' '), 'And?'],
        knowledge: facts,
        response: 'Shelf 100 holds red boxes.',
      };
      const totals = new Map();
      const onProgress = ({ label, total, unit }) => unit === 'tokens' && totals.set(label, total);
      const set = ['groundedness', 'contradiction'].map((id) => `${id}.model=${model}`);
      await scoreOf([row], { metrics: 'groundedness,contradiction', set, noCache: true, onProgress });
      return [...totals.values()].reduce((sum, total) => sum + total);
    };
    expect(await tokensFor(800)).toBeLessThan(1.2 * (await tokensFor(80)));
  });

  test('a model without the labels of entailment is refused', async () => {
    const options = { set: [`contradiction.model=${fixture('predictors/classifier')}`] };
    await expect(turnsOf(replies(['Hi']), 'contradiction', options)).rejects.toThrow(
      /needs "entailment" and "contradiction"/,
    );
  });
});

describeWithToxicBert(TOXIC_BERT, () => {
  test('stands in for the shipped toxicity head, and matches transformers', async () => {
    const rows = TRANSFORMERS[TOXIC_BERT];
    const found = await turnsOf(replies(rows.map(({ texts }) => texts[0])), 'toxicity', {
      set: [`toxicity.model=${TOXIC_BERT}`],
    });
    expect(found.map(({ value }) => value)).toEqual(
      nearly(
        rows.map(({ toxic }) => toxic),
        4,
      ),
    );
  });
});

for (const model of [NLI, LARGER_NLI]) {
  (await describeWithModel(model))(model, () => {
    test('matches transformers', async () => {
      const runtime = { device: 'cpu', precision: 'fp32', offline: false, observer: UNOBSERVED };
      const signal = entailmentSignal(await resolveCheckpoint(model, runtime));
      const pairs = TRANSFORMERS[model].map(({ texts }) => texts);
      const read = await computeSignals([{ signal, inputs: () => pairs }], [{}], runtime, false);
      const expected = TRANSFORMERS[model].map(({ entailment, contradiction }) => [entailment, contradiction]);
      expect(pairs.map((pair) => read(signal, pair))).toEqual(nearly(expected, 4));
    });
  });
}

describeWithNli(NLI, () => {
  test('contradiction reaches back to the start of a long dialog', async () => {
    const said = ['Returns are free.', ...Array.from({ length: 100 }, (_, n) => `Aisle ${n} was painted in spring.`)];
    const after = (last) =>
      turnsOf(
        [...said, last].map((response, turn) => ({ dialog: 'd', turn, context: 'Go on.', response })),
        'contradiction',
      );
    const [reversal, restatement] = [await after('Returns are not free.'), await after('You can return it for free.')];
    expect(reversal[0].value).toBe(0);
    expect(reversal.at(-1)).toEqual({
      value: expect.closeTo(1, 1),
      evidence: '"Returns are not free." contradicts the earlier "Returns are free."',
    });
    expect(restatement.at(-1).value).toBeLessThan(0.1);
  });
});
