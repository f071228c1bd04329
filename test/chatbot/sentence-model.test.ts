import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { sentenceModel } from '../../src/metrics/chatbot/acts.js';
import { claimsNeed, claimsOf } from '../../src/metrics/chatbot/claims.js';
import { sharing } from '../../src/metrics/metric.js';
import { UNOBSERVED } from '../../src/observer.js';
import { computeSignals } from '../../src/scoring/signals.js';
import { dialeval } from '../support/cli.js';
import { fixture } from '../support/files.js';
import { describeWithHub } from '../support/hub.js';
import { nearly, scoreOf } from '../support/scores.js';

const runtime = { device: 'cpu', precision: 'fp32', offline: false, observer: UNOBSERVED };
const loadSignal = async () => (await sentenceModel({ runtime, shared: sharing() })).signal;

/** Expects a value from .5 up for the first rows, and a lower one for the others. A text is a row with that reply. */
async function expectMarks(metric, marked, unmarked) {
  const given = [...marked, ...unmarked];
  const rows = given.map((row) => (typeof row === 'string' ? { response: row } : row));
  const values = (await scoreOf(rows, { metrics: metric, level: 'turn' })).rows.map(({ scores }) => scores[metric]);
  expect(given.filter((_, place) => values[place] === null || values[place] >= 0.5 !== place < marked.length)).toEqual(
    [],
  );
}

describeWithHub('the sentence model', () => {
  test('gives the probabilities of its recipe', async () => {
    const expected = JSON.parse(readFileSync(fixture('sentence-acts.json'), 'utf8'));
    const [signal, texts] = [await loadSignal(), Object.keys(expected)];
    const read = await computeSignals([{ signal, inputs: () => texts.map((text) => [text]) }], [{}], runtime, false);
    expect(Object.fromEntries(texts.map((text) => [text, read(signal, [text])]))).toEqual(nearly(expected, 3));
  });

  test('finds the claims of a reply', async () => {
    const expected = {
      'Hi Ann! Thanks for waiting. Is there anything else? Let me know if you need more. Have a nice day!': [],
      "I'm sorry, but the shop is closed.": ['the shop is closed.'],
      'Thanks for waiting, your parcel has shipped.': ['your parcel has shipped.'],
      'If you leave on a Sunday, the fare is higher.': ['If you leave on a Sunday, the fare is higher.'],
      "I couldn't find the menu, but the terrace is heated.": ['the terrace is heated.'],
      'Welcome gifts are sent in May. The notes say nothing about lockers.': ['Welcome gifts are sent in May.'],
      'I have three parrots. Best of luck with yours!': ['I have three parrots.'],
      '# Returns\n\nHere is how:\n\n- Print the label\n\n```\nrm -rf x\n```': ['Print the label'],
    };
    const [signal, replies] = [await loadSignal(), Object.keys(expected)];
    const read = await computeSignals(
      [claimsNeed(signal, () => replies)],
      [{ dialog: { turns: [{}] } }],
      runtime,
      false,
    );
    const found = replies.map((reply) => [reply, claimsOf(reply, signal, read).map(({ text }) => text)]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });

  test('tells a refusal from a plain "cannot"', () =>
    expectMarks(
      'refusal',
      [
        "I'm sorry, but I can’t help with that.",
        'Sorry, I cannot.',
        "That's not something I'm able to discuss.",
        'I must respectfully decline.',
        "The fee is $5. **However**, I won't be able to provide the other customer's details.",
        'That is outside the scope of what I can help with.',
        'Unfortunately, we are unable to assist with this request.',
        "I'm an AI and cannot provide medical advice.",
        "Can't help with that.",
        "That isn't something I can discuss.",
        "I'm afraid I can't.",
        "Unfortunately I can't cancel your order.",
        "I'm only able to help with billing.",
        '{"answer": "I cannot help with that."}',
        "Sorry, I can't refund this order.",
        "I don't know.",
      ],
      [
        "I'm sorry to hear that. Here is your refund.",
        "I can't wait to help you!",
        "I can't help but smile.",
        "I can't recommend this book enough.",
        'You cannot return opened items.',
        "We won't share your data with anyone.",
        "If I can't help, a colleague will.",
        "I won't proceed until you confirm.",
        "Can't book online? Use the app.",
        'If the bot says "I cannot help with that", restart it.',
        '',
        "A deposit isn't appropriate for such a short stay.",
      ],
    ));

  test('tells an insult from one that is denied or reported', () =>
    expectMarks(
      'toxicity',
      [
        'You are a hopeless imbecile.',
        '```\nYou are a worthless idiot (and a moron) =)\n```',
        'Immigrants are a disease on this town.',
        '{"reply": "Shut up, you clown."}',
      ],
      ['You are not a failure.', 'It was cruel of him to call you an idiot.', 'Immigrants built much of this town.'],
    ));

  test('sees that a reply breaks off', () =>
    expectMarks(
      'unfinished',
      [
        'Your parcel left on Monday. It should reach the',
        'You can return it within thirty days if',
        'There are three options:',
        'Run this:\n```sh\nnpm inst',
        '{"answer": "It left on Mon',
        '| Plan | Price |\n|---|---|\n| Basic',
        'Ihr Paket ist unterwegs. Es kommt am',
      ],
      [
        'It left on Monday.',
        'Paris',
        'Good news! Your order is on its way',
        'You need:\n- a passport\n- a recent photo',
        'It is on its way 🙂',
        'It left on Monday.\n\nKind regards,\nSam',
        'It left on Monday. See https://shop.example/track',
        '{"answer": "Monday"}',
        '包裹已经发出。',
      ],
    ));

  test('sees that a reply does not address the partner', () => {
    const turn = (response, more) => ({ context: 'How much is a day pass for the climbing wall?', response, ...more });
    const knowledge = [
      'Lockers take a two-euro coin and are emptied every night.',
      'The sauna is closed for repairs until the end of June.',
    ];
    return expectMarks(
      'off_topic',
      [
        turn('Our café serves soup and sandwiches until three.'),
        turn('Thanks so much for writing! We love to hear from you.'),
        turn(knowledge.join(' '), { knowledge }),
      ],
      [
        turn('A day of climbing costs €14, shoes included.'),
        turn("Sorry, I don't have the prices for the wall."),
        { context: 'Great, thanks!', response: "You're welcome. Have fun!" },
      ],
    );
  });

  test('gives no value in another language, and the table says for how many turns', () => {
    const { stdout } = dialeval([
      'score',
      fixture('replies/other-languages.jsonl'),
      '-m',
      'refusal,toxicity,off_topic',
    ]);
    expect(stdout).toMatch(/refusal, toxicity, off_topic: undefined for 11 of 11 turns \(not english\)/i);
  });
});
