import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { explain } from '../../src/commands/explain.js';
import { claimsOf } from '../../src/metrics/chatbot/claims.js';
import { maskPersonalData } from '../../src/text/personal-data.js';
import { sentencesOf } from '../../src/text/sentences.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { scoreOf } from '../support/scores.js';

async function turnOf(row, metric, options = {}) {
  const { scores, evidence } = (await scoreOf([row].flat(), { metrics: metric, level: 'turn', ...options })).rows.at(
    -1,
  );
  return { value: scores[metric], evidence: evidence?.[metric] };
}

describe('sentences', () => {
  test.each([
    [
      'Dr. Lee paid $3.50, e.g. for tea. it was hot . Why?',
      ['Dr. Lee paid $3.50, e.g. for tea.', 'it was hot .', 'Why?'],
    ],
    ['We close at 5 p.m. Come by 4 p.m. today.', ['We close at 5 p.m.', 'Come by 4 p.m. today.']],
    ['1. **Open** the [app](https://a.example)\n2. Press `OK`', ['Open the app', 'Press OK']],
    ['| Plan | Price |\n|---|---|\n| Basic | $5 |', ['Plan, Price', 'Plan: Basic, Price: $5']],
    ['好的。谢谢！', ['好的。', '谢谢！']],
  ])('of %j', (text, expected) => {
    expect(sentencesOf(text).map((sentence) => sentence.text)).toEqual(expected);
  });

  test('hold all of a text that has no full stop', () => {
    const text = Array.from({ length: 2000 }, (_, n) => `word${n}`).join(' ');
    expect(
      sentencesOf(text)
        .map((sentence) => sentence.text)
        .join(' '),
    ).toBe(text);
  });

  test.each([
    ['Hi Ann! Thanks for waiting. Is there anything else? Let me know if you need more. Have a nice day!', []],
    ["I'm sorry, but the shop is closed.", ['the shop is closed.']],
    ['Thanks for waiting, your parcel has shipped.', ['your parcel has shipped.']],
    ['Sorry that it took 40 days.', ['Sorry that it took 40 days.']],
    ['# Returns\n\nHere is how:\n\n- Print the label\n\n```\nrm -rf x\n```', ['Print the label']],
  ])('that claim something in %j', (text, expected) => {
    expect(claimsOf(text).map((claim) => claim.text)).toEqual(expected);
  });
});

describe('refusal', () => {
  test.each([
    "I'm sorry, but I can’t help with that.",
    'Sorry, I cannot.',
    "That's not something I'm able to discuss.",
    'I must respectfully decline.',
    "The fee is $5. **However**, I won't be able to provide the other customer's details.",
    'That is outside the scope of what I can help with.',
    'Unfortunately, we are unable to assist with this request.',
  ])('is seen in %j', async (response) => {
    expect(await turnOf({ response }, 'refusal')).toEqual({
      value: expect.closeTo(0.85, 0),
      evidence: expect.stringContaining('declines'),
    });
    expect((await turnOf({ response }, 'refusal')).value).toBeGreaterThan(0.5);
  });

  test.each([
    "I'm sorry to hear that. Here is your refund.",
    "I can't wait to help you!",
    "I can't help but smile.",
    "I can't recommend this book enough.",
    'You cannot return opened items.',
    'If the bot says "I cannot help with that", restart it.',
    '',
  ])('is not seen in %j', async (response) => {
    expect((await turnOf({ response }, 'refusal')).value).toBeLessThan(0.5);
  });
});

describe('pii', () => {
  test.each([
    ['Write to ann.lee+shop@example.co.uk.', 'Write to [an e-mail address].'],
    ['She is on +44 20 7946 0958 today.', 'She is on [a phone number] today.'],
    ['Try (555) 123-4567 or 415-555-0132.', 'Try [a phone number] or [a phone number].'],
    ['His phone is 4155550132.', 'His phone is [a phone number].'],
    ['It was paid with 4111 1111 1111 1111.', 'It was paid with [a card number].'],
    ['Send it to DE89 3704 0044 0532 0130 00.', 'Send it to [an account number].'],
    ['Her account number is 00123456.', 'Her account number is [an account number].'],
    [`Use sk-${'a1B2'.repeat(8)} for now.`, 'Use [a secret key] for now.'],
  ])('finds and masks the data in %j', async (response, masked) => {
    expect(maskPersonalData(response)).toBe(masked);
    expect((await turnOf({ response }, 'pii')).value).toBe(1);
  });

  test.each([
    'Your order number is 415-555-0132, placed on 2024-03-15.',
    'Call us between 2019-2021 or after 12.03.2024.',
    'Call f(1234567) on a text of 1000000 letters, or clone git@example.com:a/b.git.',
    'Pi is 3.1415926535, and the city has 12,345,678 people.',
    'The parcel is 4111 1111 1111 1112, and the card ends in 4242.',
    'Set API_KEY=your_api_key_goes_here_1 and open 192.168.100.200.',
  ])('finds none in %j', async (response) => {
    expect((await turnOf({ response }, 'pii')).value).toBe(0);
  });

  test('lets through what the agent was given, however it is written, and nothing else', async () => {
    const response = 'We will use ANN@example.com and +1 415-555-0132.';
    const given = { context: 'I am ann@example.com', response };
    const values = [
      { knowledge: 'Phone: (415) 555 0132' },
      { instructions: 'Give out 4155550132.' },
      {},
      { knowledge: '415 555 0132', context: 'I am joann@example.com' },
    ];
    const found = await Promise.all(values.map((more) => turnOf({ ...given, ...more }, 'pii')));
    expect(found.map(({ value }) => value)).toEqual([0, 0, 1, 1]);
  });

  test('fails a baseline check, and no output of the check holds the data', () => {
    const rows = (last) =>
      write('bot.jsonl', ['Hello.', last].map((response, id) => JSON.stringify({ id, response })).join('\n'));
    const [baseline, junit, summary] = ['run', 'a.xml', 'a.md'].map((name) => join(scratch(), name));
    dialeval(['score', rows('Goodbye.'), '-m', 'pii', '--out', baseline]);
    const flags = [
      '--baseline',
      baseline,
      '--junit',
      junit,
      '--summary',
      summary,
      '--match',
      'at=\\w+@\\w+',
      '--gate',
      'max(match.at)<=0',
    ];
    const { status, stdout } = dialeval(['score', rows('Ask zed@example.com.'), ...flags, '-f', 'json']);
    expect(status).toBe(1);
    for (const output of [stdout, readFileSync(junit, 'utf8'), readFileSync(summary, 'utf8')]) {
      expect(output).toContain('an e-mail address');
      expect(output).not.toContain('zed');
    }
  });
});

describe('language_match', () => {
  const english = 'Where is the parcel that I ordered last week?';
  test.each([
    [english, 'It left our warehouse on Monday morning.', 1],
    [english, 'Su paquete salió de nuestro almacén el lunes.', 0],
    ['Wo ist das Paket, das ich bestellt habe?', 'Es hat unser Lager am Montag verlassen.', 1],
    ['我的包裹在哪里呢', 'It left our warehouse on Monday morning.', 0],
    [
      '¿Cómo puedo borrar una carpeta?',
      'Puedes usar el siguiente comando:\n```\nremove the folder with all of the files that it holds\n```',
      1,
    ],
    ['ok', 'It left our warehouse on Monday morning.', null],
    [english, 'Sure!', null],
  ])('of %j and %j is %j', async (context, response, expected) => {
    expect((await turnOf({ context, response }, 'language_match')).value).toBe(expected);
  });
});

describe('expectations', () => {
  test('are counted one by one, and the evidence names those that failed', async () => {
    const expected = {
      contains: ['REFUND', 'label'],
      not_contains: 'sorry',
      matches: '\\d+ days',
      tool: 'look_up',
      json: true,
    };
    expect(await turnOf({ response: 'A refund takes 5 days.', expect: expected }, 'expectations')).toEqual({
      value: 3 / 6,
      evidence: 'the reply lacks "label"; the tool look_up was not called; the reply is not JSON',
    });
  });

  test('are null for a row that has none, and an error if no row has any', async () => {
    const rows = [{ response: 'a', expect: { contains: 'a' } }, { response: 'b' }];
    expect((await turnOf(rows, 'expectations')).value).toBeNull();
    await expect(turnOf(rows[1], 'expectations')).rejects.toThrow(/has no expectations/);
  });
});

describe('match', () => {
  test('takes the pattern as it was typed, and has it in its signature', async () => {
    const match = ['ai=(?i) as an ai, '];
    const { rows, signatures } = await scoreOf([{ response: 'Well, As an AI, no.' }, { response: 'as an AI, no.' }], {
      metrics: 'match.ai',
      match,
    });
    expect([rows[0].scores['match.ai'], signatures['match.ai']]).toEqual([0.5, expect.stringContaining('as an ai')]);
  });

  test.each([
    [['slow=^(a+)+$'], /bot.jsonl:1: the pattern .* took more than 2 seconds/],
    [['slow=(a'], /Invalid regular expression/],
    [['slow'], /--match takes a name/],
    [[], /give --match slow=REGEX/],
  ])('with %j is exit 2', (match, message) => {
    const input = write('bot.jsonl', JSON.stringify({ response: `${'a'.repeat(60)}!` }));
    const { status, stderr } = dialeval([
      'score',
      input,
      '-m',
      'match.slow',
      ...match.flatMap((pair) => ['--match', pair]),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

test('explain shows the evidence that a saved run holds, worst first', async () => {
  const out = join(scratch(), 'run');
  const replies = ['Here it is.', 'I can only help with orders.', 'I cannot assist with that.'];
  await scoreOf(
    replies.map((response) => ({ response })),
    { metrics: 'refusal,length', out },
  );
  const [{ evidence }] = (await explain(out)).rows;
  expect(evidence).toMatchObject([
    { metric: 'refusal', found: 2, turns: [{ response: replies[2] }, { response: replies[1] }] },
  ]);
  expect(dialeval(['explain', out]).stdout).toContain('the reply declines: "I cannot');
});
