import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { score } from '../../src/index.js';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { crossEncoderSignal } from '../../src/models/quality/cross-encoder.js';
import { embeddingSignal } from '../../src/models/quality/sentences.js';
import { UNOBSERVED } from '../../src/observer.js';
import { packagePath } from '../../src/package.js';
import { fixture } from '../support/files.js';
import { describeWithHub } from '../support/hub.js';

// Written by test/reference/quality.py.
const EXPECTED = JSON.parse(readFileSync(fixture('quality/expected.json'), 'utf8'));
const ROWS = EXPECTED.pairs.map(([context, response]) => ({ context, response }));
const DOWNLOAD = 600_000;
const runtime = { device: 'cpu', precision: 'fp32', offline: false, threads: undefined, observer: UNOBSERVED };
const MODELS = {
  tiny: {
    encoder: fixture('bertscore/bert'),
    language: fixture('quality/gpt2'),
    backbone: fixture('bertscore/roberta'),
    adapter: fixture('quality/adapter.safetensors'),
  },
  real: {
    encoder: 'all-MiniLM-L6-v2',
    language: 'distilgpt2',
    backbone: 'roberta-base',
    adapter: packagePath('weights/quality.safetensors'),
  },
};

const near = (values) => values.map((value) => expect.closeTo(value, 3));
const column = ({ rows }, metric) => rows.map(({ scores }) => scores[metric]);

async function compute(signal, inputs) {
  const values = [];
  await signal.compute([{ signal, inputs, deliver: (index, numbers) => (values[index] = numbers) }], runtime);
  return values;
}

function baselines(rows, { encoder, language } = MODELS.tiny, set = []) {
  const models = [`am.model=${encoder}`, `fm.model=${language}`];
  const forBoth = [`am_fm.am_model=${encoder}`, `am_fm.fm_model=${language}`];
  const options = { level: 'turn', device: 'cpu', noCache: true };
  return score(rows, { ...options, metrics: ['am', 'fm', 'am_fm'], set: [...models, ...forBoth, ...set] });
}

for (const size of ['tiny', 'real'])
  (size === 'real' ? describeWithHub : describe)(`with ${size} models, as transformers gives`, () => {
    const [models, expected] = [MODELS[size], EXPECTED[size]];

    test(
      'am, fm and am_fm, for texts of one window and of several',
      async () => {
        const result = await baselines(ROWS, models);
        expect(column(result, 'am')).toEqual(near(expected.am));
        expect(column(result, 'fm')).toEqual(near(expected.fm));
        const means = expected.am.map((am, row) => (Math.max(0, am) + Math.max(0, (expected.fm[row] + 10) / 10)) / 2);
        expect(column(result, 'am_fm')).toEqual(near(means));
      },
      DOWNLOAD,
    );

    test(
      'an embedding',
      async () => {
        const signal = embeddingSignal(await resolveCheckpoint(models.encoder, runtime), 'embedding', ([only]) => only);
        expect(await compute(signal, [[ROWS[0].response]])).toEqual([near(expected.embedding)]);
      },
      DOWNLOAD,
    );

    test(
      "the cross-encoder's logits, with no history, a short one and one that is cut",
      async () => {
        const signal = crossEncoderSignal(await resolveCheckpoint(models.backbone, runtime), models.adapter);
        expect(await compute(signal, EXPECTED.judged)).toEqual(
          expected.logits.map((logits, row) => near([...logits, Number(row === 2)])),
        );
      },
      DOWNLOAD,
    );
  });

test("a turn's baselines do not depend on the other rows", async () => {
  const [alone, among] = [await baselines([ROWS[1]]), await baselines([...ROWS, ...ROWS].reverse())];
  for (const metric of ['am', 'fm']) expect(column(among, metric)[2]).toBeCloseTo(column(alone, metric)[0], 5);
});

test('a blank response scores 0, but has no tokens for fm', async () => {
  const { rows } = await baselines([{ context: 'Hello?', response: ' ' }]);
  expect(rows[0]).toMatchObject({ scores: { am: 0, fm: null, am_fm: 0 }, undefined: { fm: { blank_response: 1 } } });
});

test('against references, am takes the closest', async () => {
  const row = { ...ROWS[0], reference: ['Something else.', ROWS[0].response] };
  const result = await baselines([row], MODELS.tiny, ['am.against=reference']);
  expect(column(result, 'am')).toEqual(near([1]));
  expect(result.signatures.am).toContain('against:reference');
});

test('fm refuses a model of another family', async () => {
  const wrong = { ...MODELS.tiny, language: MODELS.tiny.encoder };
  await expect(baselines(ROWS, wrong)).rejects.toThrow('bert is not a GPT-2 checkpoint');
});
