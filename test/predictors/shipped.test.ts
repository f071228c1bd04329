import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { rerank } from '../../src/commands/rerank.js';
import { score } from '../../src/commands/score.js';
import { readoutSignal } from '../../src/models/encoder/readout.js';
import { LABELS } from '../../src/models/predictors/labels.js';
import { shippedReadout } from '../../src/models/predictors/shipped.js';
import { UNOBSERVED } from '../../src/observer.js';
import { rerankOutput } from '../../src/reports/views/rerank.js';
import { fixture, ROOT, scratch, write } from '../support/files.js';
import { testWithHub } from '../support/hub.js';

jest.setTimeout(300_000);

const CASES = JSON.parse(readFileSync(fixture('predictors/shipped.json'), 'utf8'));
const texts = CASES.map(({ text }) => text);
const traitsOf = (index) => CASES[index].outputs.slice(-3);

test('the weights are at most 15 MB', () => {
  expect(statSync(`${ROOT}/weights/predictors.safetensors`).size).toBeLessThanOrEqual(15e6);
});

testWithHub("all 47 outputs are within 1e-3 of the training code's", async () => {
  const runtime = { device: 'cpu', precision: 'fp32', offline: false, threads: undefined, observer: UNOBSERVED };
  const signal = readoutSignal(await shippedReadout(runtime));
  const outputs = [];
  const deliver = (index, values) => (outputs[index] = values);
  await signal.compute([{ signal, inputs: texts.map((text) => [text]), deliver }], runtime);
  expect(outputs).toEqual(CASES.map(({ outputs }) => outputs.map((value) => expect.closeTo(value, 3))));
});

testWithHub.each(['fp32', 'int8'])(
  "a text's predictions in %s are the same to the bit in any batch",
  async (precision) => {
    const predict = async (responses) => {
      const rows = responses.map((response) => ({ response }));
      const result = await score(rows, { metrics: 'er', level: 'turn', precision, device: 'cpu', noCache: true });
      return result.rows.map(({ signals }) => signals);
    };
    const some = [texts[6], texts[2], texts[5]];
    const among = await predict([...texts.slice(0, 2), 'Well, then. '.repeat(70), ...some]);
    expect(among.slice(3)).toEqual(await predict(some));
  },
);

testWithHub('turns get all eight predictions from the pass that BERTScore makes', async () => {
  const passes = [];
  const onProgress = ({ label, done }) => done === 0 && passes.push(label);
  const rows = [{ response: texts[0], reference: texts[1] }, ...texts.slice(2, 7).map((response) => ({ response }))];
  const result = await score(rows, { metrics: 'ex,bertscore,intent,eacc', level: 'turn', onProgress });
  const [sorry, question, luck, advice, fright, shared] = result.rows;

  const emotionLogits = CASES[0].outputs.slice(0, 32);
  const emotion = LABELS.emotion[emotionLogits.indexOf(Math.max(...emotionLogits))];
  const labels = { emotion, intent: 'sympathizing', er: 1, ip: 0, ex: 0 };
  const [extraversion, introversion, thinking] = traitsOf(0).map((value) => expect.closeTo(value, 3));
  expect(sorry.signals).toEqual({ ...labels, extraversion, introversion, thinking });
  expect(sorry.reference_signals).toMatchObject(labels);
  expect(sorry.scores).toMatchObject({ intent: 1, eacc: 1 });
  expect(question).toMatchObject({ scores: { ex: 1, intent: null }, signals: { intent: 'questioning' } });
  expect([luck, advice].map(({ signals }) => signals.intent)).toEqual(['wishing', 'suggesting']);
  expect(['afraid', 'terrified']).toContain(fright.signals.emotion);
  expect(shared.signals.ip).toBe(1);
  expect(passes.filter((label) => label === 'roberta-base')).toHaveLength(1);
  expect(result.notes.filter((note) => note.includes('non-commercial'))).toHaveLength(1);
});

testWithHub('rerank orders candidates by their squared distance from the mean of the history', async () => {
  const speaker = traitsOf(0).map((value, trait) => (value + traitsOf(3)[trait]) / 2);
  const expected = [2, 4, 5, 6]
    .map((text, index) => {
      const margin = traitsOf(text).reduce((sum, value, trait) => sum + (value - speaker[trait]) ** 2, 0);
      return { index, response: texts[text], margin };
    })
    .sort((a, b) => a.margin - b.margin);
  const row = { id: 'a', history: [texts[0], texts[3]], candidates: [2, 4, 5, 6].map((text) => texts[text]) };
  const { tables } = rerankOutput(await rerank(write('sets.jsonl', [row]), {}));
  expect([...tables[0].rows()]).toEqual(
    expected.map(({ index, response, margin }, place) => ['a', place + 1, index, expect.closeTo(margin, 3), response]),
  );
});

testWithHub('rerank leaves blank past responses out, and notes them and a repeated id', async () => {
  const notes = [];
  const onNote = (note) => notes.push(note);
  const rows = [[texts[0]], ['', texts[0], ' ']].map((history) => ({ id: 'a', history, candidates: [texts[2]] }));
  const [clean, gappy] = (await rerank(write('sets.jsonl', rows), { onNote })).rows;
  expect(gappy).toEqual(clean);
  expect(notes.join()).toMatch(/repeat an id.*line 2.*blank past responses, which are left out: 2/);
  await expect(rerank(write('blank.jsonl', [{ history: [''], candidates: ['a'] }]), {})).rejects.toThrow(/only blank/);
});

testWithHub("a saved run keeps its references' predictions when a metric of responses is added", async () => {
  const out = join(scratch(), 'run');
  await score([{ response: texts[2], reference: texts[0] }], { metrics: 'intent', out });
  const [row] = (await score(out, { metrics: 'intent,er', level: 'turn' })).rows;
  expect([row.signals.intent, row.reference_signals.intent]).toEqual(['questioning', 'sympathizing']);
});
