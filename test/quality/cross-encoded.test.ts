import { readFileSync } from 'node:fs';
import { beforeAll, expect } from '@jest/globals';
import { score } from '../../src/index.js';
import { packagePath } from '../../src/package.js';
import { fixture } from '../support/files.js';
import { testWithHub } from '../support/hub.js';

const METRICS = ['quality', 'relevance', 'fluency', 'specificity'];
const CONTEXT = ['You look tired.', "I didn't sleep. My neighbour's dog barked all night."];
const TRUE = "That's awful. Have you talked to your neighbour about the barking?";
const WORSE = {
  empty: '',
  wordless: '. . . !',
  copied: CONTEXT[1],
  shuffled: "your barking? Have awful. the to about you That's neighbour talked",
  other: 'Congratulations! Which university will you be going to?',
  tripled: [TRUE, TRUE, TRUE].join(' '),
};

const LONG = readFileSync(fixture('quality/long-reply.md'), 'utf8')
  .match(/\S+\s*/g)
  .slice(0, 600);
const ENDINGS = {
  long: LONG.slice(400),
  long_shuffled: LONG.slice(400).map((_, place, words) => `${words[(place * 37) % words.length].trim()} `),
  long_looped: Array(17).fill('Water your vegetable garden on the balcony every morning before you leave. '),
};

const { judged, real } = JSON.parse(readFileSync(fixture('quality/expected.json'), 'utf8'));
const ROWS = [
  ...Object.entries({ true: TRUE, generic: 'I see.', ...WORSE }).map(([id, response]) => ({
    id,
    context: CONTEXT,
    response,
  })),
  {
    id: 'tokenised',
    context: ['you look tired .', "i did n't sleep . my neighbour 's dog barked all night ."],
    response: "that 's awful . have you talked to your neighbour about the barking ?",
  },
  { id: 'opening', response: TRUE },
  { id: 'known', context: judged[1].slice(0, -1), response: judged[1].at(-1) },
  ...Object.entries(ENDINGS).map(([id, ending]) => ({
    id,
    context: 'How do I start a vegetable garden on my balcony?',
    response: [...LONG.slice(0, 400), ...ending].join(''),
  })),
];

let result;
let scores;
beforeAll(async () => {
  result = await score(ROWS, { metrics: METRICS, level: 'turn', device: 'cpu' });
  scores = Object.fromEntries(result.rows.map((row) => [row.dialog, row.scores]));
}, 600_000);

testWithHub("the scores are the documented formulas of PyTorch's logits", () => {
  const { quality, specificity } = JSON.parse(readFileSync(packagePath('weights/quality.json'), 'utf8'));
  const [[, , , fluency], [topic, relevance, fit]] = real.logits;
  const logistic = (logit) => expect.closeTo(1 / (1 + Math.exp(-logit)), 3);
  expect(scores.known).toEqual({
    quality: logistic(
      quality.topic * topic + quality.relevance * relevance + quality.fit * fit + quality.fluency * fluency,
    ),
    relevance: logistic((topic + relevance + fit) / 3),
    fluency: logistic(fluency),
    specificity: logistic(Math.log('ohnowhathappened'.length / 40) + specificity.topic * topic),
  });
});

testWithHub.each(Object.keys(WORSE))('the true response has a higher quality than the %s one', (form) => {
  expect(scores.true.quality).toBeGreaterThan(scores[form].quality + 0.2);
});

testWithHub('each part notices its own fault', () => {
  expect(scores.other.relevance).toBeLessThan(scores.true.relevance - 0.5);
  expect(scores.other.fluency).toBeGreaterThan(scores.shuffled.fluency + 0.5);
  expect(scores.generic.specificity).toBeLessThan(scores.true.specificity - 0.5);
  expect(Object.values(scores.empty)).toEqual([0, 0, 0, 0]);
});

testWithHub('case and tokenisation change nothing', () => {
  expect(scores.tokenised).toEqual(scores.true);
});

testWithHub('only fluency is defined without a prompt', () => {
  expect(scores.opening).toEqual({ quality: null, relevance: null, specificity: null, fluency: scores.true.fluency });
});

testWithHub.each(['long_shuffled', 'long_looped'])('the last third of 600 words counts: %s', (form) => {
  expect(LONG).toHaveLength(600);
  for (const metric of ['quality', 'fluency']) expect(scores[form][metric]).toBeLessThan(scores.long[metric] - 0.05);
});

testWithHub('notes give the terms of the weights and count long and blank responses', () => {
  expect(result.notes.join('\n')).toMatch(
    /non-commercial.*\n3 of 14 turns have more than 50 words.*\n2 of 14 .* blank/,
  );
  expect(result.signatures.quality).toMatch(
    /mix:\w{16}.*model:roberta-base\+quality-adapter|model:roberta-base\+quality-adapter.*mix:\w{16}/,
  );
});

testWithHub(
  'responses in another language are noted',
  async () => {
    const response = 'Das tut mir wirklich leid. Hast du schon mit deinem Nachbarn darüber gesprochen?';
    const { notes } = await score(Array(20).fill({ response }), { metrics: ['fluency'], device: 'cpu' });
    expect(notes.at(-1)).toContain('do not look like English');
    expect(result.notes.join()).not.toContain('English');
  },
  60_000,
);

testWithHub(
  'a prompt that is cut is counted',
  async () => {
    const rows = [judged[2], judged[1].slice(-2)].map(([context, response]) => ({ context, response }));
    const { notes } = await score(rows, { metrics: ['relevance'], device: 'cpu' });
    expect(notes.at(-1)).toContain('1 of 2 turns has a long prompt');
  },
  60_000,
);

testWithHub('a dialog scores the mean of its turns', async () => {
  const turns = ['true', 'other'].map((id) => ({ ...ROWS.find((row) => row.id === id), dialog: 'one' }));
  const { rows } = await score(turns, { metrics: ['quality'], level: 'dialog', device: 'cpu' });
  expect(rows[0].scores.quality).toBeCloseTo((scores.true.quality + scores.other.quality) / 2, 6);
});
