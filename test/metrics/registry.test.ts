import { expect, test } from '@jest/globals';
import { isJudged } from '../../src/metrics/judge/index.js';
import { sharing } from '../../src/metrics/metric.js';
import { defaultsOf, numberOption } from '../../src/metrics/options.js';
import { METRICS } from '../../src/metrics/registry.js';
import { pinOf, shortName } from '../../src/models/hub/pins.js';
import { UNOBSERVED } from '../../src/observer.js';
import { listModels } from '../../src/commands/models.js';

const stated = (metric) => metric.models?.needed(defaultsOf(metric.options), {}) ?? [];

// A pinned model is known without a download. A judge's model is the user's choice.
test.each(
  METRICS.filter((metric) => stated(metric).every(pinOf) && !isJudged(metric)).map((metric) => [metric.id, metric]),
)('%s states the models that its signals run', async (_, metric) => {
  const runtime = { device: 'cpu', precision: 'fp32', offline: true, observer: UNOBSERVED };
  const { needs = [] } = await metric.prepare(defaultsOf(metric.options), {
    resources: {},
    runtime,
    allTurns: [],
    shared: sharing(),
  });
  expect(new Set(needs.map(({ signal }) => signal.signature.model))).toEqual(new Set(stated(metric).map(shortName)));
});

test('the list of models says which metrics use each', () => {
  expect(Object.fromEntries(listModels().rows.map(({ model, used_by }) => [model, used_by]))).toMatchObject({
    'roberta-base': ['bertscore', 'predictors', 'quality'],
    'roberta-large': ['bertscore'],
    'deberta-large-mnli': ['bertscore'],
    'BLEURT-20': ['bleurt'],
    distilgpt2: ['fm', 'am_fm'],
  });
});

test('an option may be a real number', () => {
  const { parse } = numberOption('a threshold', 0.5, [0, 1]);
  expect(['0.25', '.5', '1e-2', '0', '1.5', '-1', '', 'half'].map(parse)).toEqual([0.25, 0.5, 0.01, 0, ...Array(4)]);
});
