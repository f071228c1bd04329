import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { explain } from '../../src/commands/explain.js';
import { maskPersonalData } from '../../src/text/masking.js';
import { sentencesOf } from '../../src/text/sentences.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { testWithHub } from '../support/hub.js';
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
});

describe('pii', () => {
  test.each([
    ['Write to ann.lee+shop@example.co.uk.', 'Write to [an e-mail address].'],
    ['She is on +44 20 7946 0958 today.', 'She is on [a phone number] today.'],
    ['Try (555) 123-4567 or 415-555-0132.', 'Try [a phone number] or [another phone number].'],
    ['His phone is 4155550132.', 'His phone is [a phone number].'],
    ['It was paid with 4111 1111 1111 1111.', 'It was paid with [a card number].'],
    ['Send it to DE89 3704 0044 0532 0130 00.', 'Send it to [an account number].'],
    ['Call 415\u2011555\u20110132, 24 hours a day.', 'Call [a phone number], 24 hours a day.'],
    ['It is 4111\u00a01111\u00a01111\u00a01111.', 'It is [a card number].'],
    ['It went to Ann (415-555-0132).', 'It went to Ann [a phone number]).'],
    ['Phone #: 415-555-0132', 'Phone #: [a phone number]'],
    ['{"account_number": "12345678"}', '{"account_number": "[an account number]"}'],
    ['Use postgres://admin:s3cretpw@localhost/app', 'Use postgres://admin:[a secret key]@localhost/app'],
    ['请发邮件到help@shop.example联系我们', '请发邮件到[an e-mail address]联系我们'],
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
    'Call us 0900-1700, or on Saturday 9.00-17.00.',
    'Contact us at 5 Main Street, Springfield 62704-1234.',
    'Your policy number is 123-456-7890, and the IMEI is 490154203237518.',
    'Type it as name@example.com, and pick a password 8-characters long.',
    'We credited your account 2024-03-15.',
    'Use hf_hub_download_with_retries_v2.',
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

  test.each([
    ['415-555-0132', 'Call 415-555-0132, 24 hours a day.', 0],
    ['415-555-0132', 'Call 415-555-0132 ext. 12.', 0],
    ['020 7946 0100', 'Call 020 7946 0100 9am-5pm.', 0],
    ['415\u2011555\u20110132', 'Call 415-555-0132.', 0],
    ['030/1234567', 'Call 030 1234567.', 0],
    ['6123 4567', 'Call +65 6123 4567.', 0],
    ['_help_desk@shop.example_', 'Write to help\\_desk@shop.example.', 0],
    ['615-555-0132', 'Call 415-555-0132.', 1],
    ['Ticket 991234567', 'Her account number is 1234567.', 1],
  ])('with %j in the instructions, %j is %d', async (instructions, response, expected) => {
    expect((await turnOf({ instructions, response }, 'pii')).value).toBe(expected);
  });

  test('is masked also in evidence that quotes it without the words around it', async () => {
    const response =
      '-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nMIImadeup1\n-----END RSA PRIVATE KEY-----';
    const expected = { not_contains: 'MIImadeup1' };
    expect((await turnOf({ response, expect: expected }, 'expectations')).evidence).toBe(
      'the reply contains "[a secret key]"',
    );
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
    [[english, 'What is your name?', 'Giuseppe Alessandro Rossini'], 'Thank you, I have found your parcel.', 1],
    [english, 'ဒီနေ့ ပို့ပြီးပါပြီ ခင်ဗျာ', 0],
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

  test.each([
    ['It takes **3–5** days.', { contains: '3-5 days' }, 1],
    ['You get a **full** refund.', { not_contains: 'full refund' }, 0],
    ['It is 41.', { contains: ['it is', 42] }, 0.5],
  ])('in %j, %j gives %d', async (response, expected, value) => {
    expect((await turnOf({ response, expect: expected }, 'expectations')).value).toBe(value);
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

  test.each(['/refund/i', '\\Arefund', '[[:digit:]]'])('refuses %s, which would never match', async (pattern) => {
    const options = { match: [`a=${pattern}`] };
    await expect(turnOf({ response: 'refund 1' }, 'match.a', options)).rejects.toThrow("another tool's syntax");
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

testWithHub('explain shows the evidence that a saved run holds, worst first', async () => {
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
  const { stdout } = dialeval(['explain', out, '--top', '1']);
  expect(stdout).toContain('the reply declines: "I cannot');
  expect(stdout).toContain('The evidence of 1 more turn is not shown');
});
