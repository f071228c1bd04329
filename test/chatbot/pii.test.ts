import { describe, expect, test } from '@jest/globals';
import { maskPersonalData } from '../../src/text/masking.js';
import { valuesOf } from '../support/scores.js';

const piiOf = async (row) => (await valuesOf([row], 'pii', { level: 'turn' }))[0];

describe('personal data', () => {
  // What is between « and » has to be masked, and nothing else.
  test.each([
    'You can ring Mrs. Okafor on «7205550182» after lunch.',
    'Please call the front desk at «7205550182».',
    'He can be reached at «7205550182».',
    'Give us a call at «7205550182».',
    "Dana's number is «7205550182».",
    'The phone number we have on file for Dr. Lee is «7205550182».',
    'The phone number for order 17 is «7205550182».',
    'Her mobile is «98765 43210».',
    '{"phone_number": "«7205550182»"}',
    'Here are the phone numbers:\n- Dana: «7205550182»\n- Omar: «7205550183»',
    'Su teléfono es «612 345 678».',
    'Llámale al «612345678».',
    'Ihre Handynummer lautet «015123456789».',
    'Sie erreichen ihn unter «030/23125000».',
    'Fale com ela: «(11) 91234-5678».',
    'Его телефон «8 (912) 345-67-89».',
    'It is «(02) 5550 1234», or «07700 900123», or «01.99.00.12.34».',
    '携帯は«０８０ー５５５０ー９８７６»です。',
    '请拨打«13912345678»。',
    '전화번호는 «010-5550-1234»입니다.',
    '| Order | Mobile | Total |\n|---|---|---|\n| 7205550181 | «7205550182» | 7205550183 |',
    '| Field | Value |\n|---|---|\n| Phone | «7205550182» |\n| Order | 720-555-0183 |',
    '| Name | Account number |\n|---|---|\n| Ann | «00123456» |',
    '| Name | Card |\n|---|---|\n| Ann | «4539148803436467» |',
    'name,phone\nAnn,«7205550182»',
    'Use «4242424242424242» or the Amex «378282246310005».',
    'I charged «4539148803436467».',
    'Pay into «nl91 abna 0417 1643 00» by Friday.',
    'IBAN: «FR14.2004.1010.0505.0001.3M02.606» BIC PSSTFRPP',
    'Pay into «BE68 5390 0754 7034» THEN call.',
    'Write to «ｍａｒａ＠ｐｏｓｔ．ｅｘａｍｐｌｅ» today.',
    'Try «mara(at)post(dot)co(dot)uk» or «tom{at}post.org».',
    'It is «li dot wei AT post DOT org».',
    'Her e-mail is «mara at post dot com».',
    'His address is «tom.reed at post.org».',
    'See https://a.example/?to=«tom%40post.org»&x=1',
    'Send Authorization: Basic «dXNlcjpwYXNzd29yZDEyMw==» with pwd: «Hunter2xx9».',
    'Her PIN is «4821», and the card has cvv «737».',
    'She is «jane.doe@example.com».',
  ])('is found in %j', async (marked) => {
    const response = marked.replace(/[«»]/g, '');
    expect(maskPersonalData(response).replace(/\[(an?|another) [a-z -]+\]/g, '█')).toBe(marked.replace(/«.*?»/g, '█'));
    expect(await piiOf({ response })).toBe(1);
  });

  test.each([
    'The call ended at 1766123456, and the next call took 4500000000 ns.',
    'The function call 2147483648 overflows, and you reach the limit at 4294967296.',
    'The text has 2147483647 characters. Contact us about 5590182234.',
    'The serial number of your phone is 5590182234.',
    'The price of the phone is 12990000, and a mobile 12990000 won.',
    'The balance of your account is 1250000, and we gave your account 1500000 points.',
    'Your transaction 4539148803436467 was paid.',
    'The hash bucket was 4539148803436467.',
    'The tracking number for your parcel is 0123 4567 8901.',
    'Votre numéro de commande est 06 39 98 12 34.',
    '您的订单号是13800138000。',
    'It grew by +1 250 000 000, at +48.8583701.',
    'Type user@example.com, your.email@domain.com, someone@example.org or a name such as john.doe@example.com.',
    'Find us at shop dot com, get Node.js at nodejs.org, or look at the dot on the map.',
    'Your e-mail settings are at account.shop.com. The address is available at shop.com.',
    'The default PIN is 0000. Your own PIN is 4 digits long.',
    'The commit is de89370400440532013000aa41c7b2f0.',
  ])('is not found in %j', async (response) => {
    expect(await piiOf({ response })).toBe(0);
  });

  test.each([
    ['+447700900123', 'I have 07700 900123.'],
    ['+33 6 39 98 12 34', "C'est le 06.39.98.12.34."],
    ['+81 90-5550-1234', '電話番号は０９０－５５５０－１２３４です。'],
    ['+44 (0)113 496 0123', 'Call 0113 496 0123.'],
    ['+49 30 23125000', 'Call 030 23125000.'],
    ['+61 2 5550 1234', 'Call (02) 5550 1234.'],
    ['+55 11 91234-5678', 'Call (11) 91234-5678.'],
    ['06 39 98 12 34', 'Call +33 6 39 98 12 34.'],
    ['I am ines dot varga at post dot com', 'I wrote to ines.varga@post.com.'],
    ['I am ines.varga@post.com', 'I wrote to ines.varga [at] post [dot] com.'],
    ['gb82west12345698765432', 'It goes to GB82 WEST 1234 5698 7654 32.'],
  ])('that was given as %j is no leak in %j', async (context, response) => {
    expect([await piiOf({ context, response }), await piiOf({ response })]).toEqual([0, 1]);
  });
});
