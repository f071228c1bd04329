import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { rerank } from '../../src/commands/rerank.js';
import { score } from '../../src/commands/score.js';
import { isChoice, PREDICTORS } from '../../src/models/predictors/labels.js';
import { dialeval } from '../support/cli.js';
import { fixture, scratch, write } from '../support/files.js';

const CASES = JSON.parse(readFileSync(fixture('predictors/replacements.json'), 'utf8'));
const [CLASSIFIER, REGRESSOR] = ['classifier', 'regressor'].map((name) => fixture('predictors', name));

const largest = (logits) => logits.indexOf(Math.max(...logits));

async function predicted(...predictor) {
  const rows = CASES.map(({ text }) => ({ response: text }));
  const result = await score(rows, { metrics: 'er', level: 'turn', signals: 'input', predictor, noCache: true });
  return { ...result, signals: result.rows.map(({ signals }) => signals) };
}

function withConfig(folder, changes) {
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  const config = JSON.parse(readFileSync(`${folder}/config.json`, 'utf8'));
  write('config.json', JSON.stringify({ ...config, ...changes }), copy);
  return copy;
}

describe('--predictor', () => {
  test('gets a note when no metric uses it', async () => {
    const result = await score([{ response: 'Hi' }], { metrics: 'length', predictor: [`emotion=${CLASSIFIER}`] });
    expect(result.notes).toEqual([expect.stringMatching(/--predictor was not used/)]);
  });

  test.each(['classifier', 'exported'])('reads labels and probabilities from the %s as PyTorch does', async (name) => {
    const model = fixture('predictors', name);
    const flags = [`emotion=${model}`, `er=${model}#weak,Strong`, `thinking=${model}#Weak`];
    const { signals, notes, signatures } = await predicted(...flags);
    expect(signals).toEqual(
      CASES.map(({ classifier: logits }) => ({
        emotion: ['none', 'weak', 'strong'][largest(logits)],
        er: Number(largest(logits) > 0),
        thinking: expect.closeTo(Math.exp(logits[1]) / logits.reduce((sum, logit) => sum + Math.exp(logit), 0), 4),
      })),
    );
    expect(notes).toContain(`er is predicted by ${name}, as 1 for the label Weak or Strong.`);
    expect(notes.join()).toContain('whose end was cut off: 1');
    expect(notes.join()).not.toContain('non-commercial');
    expect(signatures.er).toContain('Weak or Strong');
  });

  test("takes a trait from a regressor's one output", async () => {
    const { signals } = await predicted(`extraversion=${REGRESSOR}`);
    expect(signals).toEqual(CASES.map(({ regressor }) => ({ extraversion: expect.closeTo(regressor[0], 4) })));
  });

  test('reads each label of a multi-label classifier on its own', async () => {
    const model = withConfig(CLASSIFIER, { problem_type: 'multi_label_classification' });
    const { signals } = await predicted(`er=${model}#None`);
    expect(signals).toEqual(CASES.map(({ classifier }) => ({ er: Number(classifier[0] > 0) })));
  });

  test('finds the affirmative one of two labels wherever it is', async () => {
    const binary = fixture('bertscore/bert');
    const usual = await predicted(`er=${binary}`);
    const swapped = await predicted(`er=${withConfig(binary, { id2label: { 0: 'yes', 1: 'no' } })}`);
    expect(swapped.signals).toEqual(usual.signals.map(({ er }) => ({ er: 1 - er })));
  });

  test.each([
    [['er'], /takes NAME=MODEL/],
    [['emotions=x'], /did you mean "emotion"/],
    [['er=a', 'ER=b'], /names er twice/],
    [[`er=${CLASSIFIER}`], /None, Weak, Strong: say which of them means 1/],
    [[`er=${CLASSIFIER}#Mild`], /say which of them means 1/],
    [[`thinking=${CLASSIFIER}`], /say which of them is thinking/],
    [[`intent=${REGRESSOR}`], /has one output/],
    [[`intent=${CLASSIFIER}#wishing`], /has 3 outputs: name each/],
  ])('refuses %j', async (flags, message) => {
    await expect(predicted(...flags)).rejects.toThrow(message);
  });

  test('refuses a config that names too few outputs', async () => {
    const model = withConfig(CLASSIFIER, { id2label: { 0: 'no', 1: 'yes' } });
    await expect(predicted(`er=${model}`)).rejects.toThrow(/has 3 outputs, but its config.json names 2/);
  });
});

test('a blank response agrees with nothing', async () => {
  const rows = [CASES[0], CASES[8]].map(({ text }) => ({ response: text, reference: CASES[0].text }));
  const predictor = [`intent=${CLASSIFIER}#wishing,wishing,wishing`];
  const result = await score(rows, { metrics: 'intent', level: 'turn', signals: 'input', predictor });
  expect(result.rows.map(({ scores }) => scores.intent)).toEqual([1, 0]);
});

describe('rerank', () => {
  test('puts a blank candidate last, however near it is', async () => {
    const predictor = PREDICTORS.map((name) => `${name}=${CLASSIFIER}${isChoice(name) ? '' : '#Weak'}`);
    const { rows } = await rerank(write('sets.jsonl', [{ history: ['\u200b'], candidates: ['', 'Hello.'] }]), {
      predictor,
    });
    expect(rows[0].candidates).toMatchObject([{ index: 1 }, { index: 0, margin: 0 }]);
  });

  test('says which row lacks its candidates', () => {
    const path = write('sets.jsonl', [
      { history: ['Hi.'], candidates: ['Hello.'] },
      { history: ['Hi.'], reply: 'No' },
    ]);
    const { status, stderr } = dialeval(['rerank', path]);
    expect(status).toBe(2);
    expect(stderr).toContain('sets.jsonl:2: "candidates" is missing or empty');
  });

  test('refuses a candidate that is not text', async () => {
    const path = write('sets.jsonl', [{ history: 'Hi.', candidates: [3] }]);
    await expect(rerank(path, {})).rejects.toThrow(/sets.jsonl:1: "candidates" must be text/);
  });
});
