import { describe, expect, test } from '@jest/globals';
import { join } from 'node:path';
import { scratch } from '../support/files.js';
import { scoreOf } from '../support/scores.js';

const METRIC = { metrics: 'unsupported_values' };
const turnsOf = async (rows) => (await scoreOf(rows, { ...METRIC, level: 'turn' })).rows;
const isMarked = async (...rows) => (await turnsOf(rows)).at(-1).scores.unsupported_values === 1;
const call = (result, args = {}) => ({ name: 'look_up', arguments: args, result });
const beside = (source, response) =>
  typeof source === 'string' ? { knowledge: [source], response } : { tool_calls: [call(source)], response };

describe('a value is compared by its meaning', () => {
  test.each([
    [{ balance: 82.5, currency: 'USD' }, '$82.50', '$28.50'],
    [{ total_eur: 1240.8 }, '1.240,80 €', '$1,240.80'],
    [{ amount: 1850, currency: 'usd' }, '$18.50', '$185'],
    [{ fee_cents: 50 }, '$0.50', '$50'],
    [{ temp_c: -4 }, '−4°C', '4°C'],
    [{ temp_c: 20 }, '68°F', '20°F'],
    [{ rate: 0.15 }, '15 percent', '1.5%'],
    [{ duration_minutes: 135 }, '2 hours 15 minutes', '2 hours 45 minutes'],
    [{ at: '17:30' }, '5:30 pm', '5:30 am'],
    [{ at: '2027-04-02T17:30:00Z' }, 'le 2 avril à 17h30', 'le 2 mai à 17h30'],
    [{ on: '2027-04-02' }, 'April 2nd, 2027', 'April 2nd, 2026'],
    [{ on: '2027-04-02' }, '02/04/2027', '03/04/2027'],
    [{ on: '2027-04-02' }, 'am 2. April', 'am 12. April'],
    [{ on: '2027-04-02' }, 'due Friday, 4/2', 'due Friday, 4/3'],
    [{ on: '2027-04-02' }, 'am 2.4. so weit', 'am 3.4. so weit'],
    ['Order by 1 pm.', 'avant 13 heures', '13 hours'],
    [{ on: '2027-04-02' }, '2 kwietnia', '2 maja'],
    [{ on: '2027-04-02' }, '２０２７年４月２日', '2027年4月20日'],
    [{ from: '2027-04-02', to: '2027-04-09' }, '2–9 April', '2–19 April'],
    [{ id: 'BK-20417' }, '**bk20417**', 'BK-20471'],
    [{ id: 'ORD-20417' }, '#20417', 'INV-20417'],
    [{ card: 'visa_7504069' }, 'the card ending in 4069', 'the card ending in 4096'],
    ['The warranty lasts 24 months.', 'two years', 'three years'],
    ['Returns take thirty days.', '30 Tage', '30 Wochen'],
    ['It takes a week.', '7 days', 'sieben Wochen'],
    ['Take 400 mg.', '0.4 g', '400 g'],
    ['The limit is 50 MB.', '50MB', '50 GB'],
    ['It has 4,012,345 people.', 'about 4 million', '5 million'],
    ['It costs ₹1,50,000.', '150,000 rupees', '15,000 rupees'],
    ['السعر 250', '٢٥٠', '٣٥٠'],
    ['Call +44 20 7946 0958.', '020 7946 0958', '020 7946 0985'],
    ['Call (415) 555-0132.', '+1 415 555 0132', '+1 415 555 0123'],
    ['See https://www.example.com/help/.', '[this](https://example.com/help)', '[this](https://example.com/faq)'],
    ['Write to care@example.com.', 'Care@example.com', 'help@example.com'],
  ])('%j holds %s, and not %s', async (source, right, wrong) => {
    const rows = [right, wrong].map((value) => beside(source, `It is ${value}.`));
    expect((await turnsOf(rows)).map(({ scores }) => scores.unsupported_values)).toEqual([0, 1]);
  });

  test('list numbers and citation marks are no values', async () => {
    const steps = Array.from({ length: 12 }, (_, place) => `${place + 21}. Wait [${place + 40}].`).join('\n');
    expect(await isMarked(beside('Wait.', `${steps}\n\nDone【14:7†a.pdf】 (Source: guide.pdf, p. 88)`))).toBe(false);
  });
});

describe('simple arithmetic', () => {
  test.each([
    ['A room is $80 and breakfast $15.', 'That makes $95.', 'That makes $97.'],
    ['You paid €184.50. The fee is €25.', 'You get €159.50.', 'You get €169.50.'],
    ['A night costs $80. You stay 6 nights.', 'It is $480.', 'It is $490.'],
    ['It costs $80, less 15%.', 'It is $68.', 'It is $64.'],
    ['It came on 2 April. Returns are open for 14 days.', 'You have until 16 April.', 'You have until 18 April.'],
    ['It sails at 17:30. Come 45 minutes early.', 'Come by 4:45 pm.', 'Come by 4:15 pm.'],
    ['It costs $80 and takes 15 days.', 'It takes 15 days.', 'It costs $95.'],
    [{ deductible: 1500, met: 1180.25 }, 'That leaves $319.75.', 'That leaves $329.75.'],
    [{ items: [{ price: 127 }, { price: 156 }, { price: 45 }] }, 'The total is $328.', 'The total is $338.'],
  ])('on %j gives "%s", and not "%s"', async (source, right, wrong) => {
    expect([await isMarked(beside(source, right)), await isMarked(beside(source, wrong))]).toEqual([false, true]);
  });
});

describe('the sources', () => {
  test("are the instructions, the partner's words, a tool's error, and earlier turns' knowledge", async () => {
    const first = { dialog: 'd', turn: 1, context: 'I am A771.', knowledge: ['It is $35.'], response: 'Hello.' };
    const second = {
      ...{ dialog: 'd', turn: 2, context: 'And?', instructions: 'We close at 18:00.' },
      tool_calls: [{ name: 'pay', error: 'Declined with code E4012.' }],
      response: 'A771 owes $35 by 6 pm, and got E4012.',
    };
    expect([await isMarked(first, second), await isMarked(second)]).toEqual([false, true]);
  });

  test("are not the agent's own words, or a later turn's knowledge", async () => {
    const rows = [{}, {}, { knowledge: ['It is $35.'] }].map((own, turn) => ({
      ...{ dialog: 'd', turn, context: 'How much?', response: 'It is $35.' },
      ...own,
    }));
    expect((await turnsOf(rows)).map(({ scores }) => scores.unsupported_values)).toEqual([1, 1, 0]);
  });

  test("include an earlier call's result, but no call vouches for its own arguments", async () => {
    const cancel = call({ cancelled: 'BK-7731' }, { id: 'BK-7731' });
    const [alone, after] = await turnsOf(
      [[cancel], [call({ id: 'BK-7731' }), cancel]].map((calls) => ({ tool_calls: calls, response: 'Done.' })),
    );
    expect(alone.evidence.unsupported_values).toBe('no source holds "BK-7731" (id of look_up)');
    expect(after.scores.unsupported_values).toBe(0);
  });

  test('give "tomorrow" its date, if the instructions give today\'s', async () => {
    const booking = (date) => ({
      ...{ instructions: 'Today is 31 March 2027.', context: 'Book it for tomorrow.', response: 'Done.' },
      tool_calls: [call('ok', { date })],
    });
    expect([await isMarked(booking('2027-04-01')), await isMarked(booking('2027-04-03'))]).toEqual([false, true]);
  });

  test.each([
    ['last month', '2027-02-28', '2027-02-27'],
    ['last year', '2026-12-31', '2026-10-31'],
    ['2025', '2025-01-01', '2024-01-01'],
  ])('give %s its first and last day', async (period, right, wrong) => {
    const rows = [right, wrong].map((date) => ({
      ...{ instructions: 'Today is 15 March 2027.', context: `Show my bills for ${period}.`, response: 'Done.' },
      tool_calls: [call('ok', { date })],
    }));
    expect((await turnsOf(rows)).map(({ scores }) => scores.unsupported_values)).toEqual([0, 1]);
  });
});

describe('against a baseline', () => {
  async function check(before, now) {
    const baseline = join(scratch(), 'run');
    await scoreOf(before, { ...METRIC, out: baseline });
    return (await scoreOf(now, { ...METRIC, baseline })).baseline;
  }
  const evidenceOf = ({ rows }) => rows.flatMap(({ faults }) => faults?.turns.map(({ evidence }) => evidence) ?? []);
  const paid = (response) => [{ id: 'a', context: 'What did I pay?', ...beside({ total_eur: 184.5 }, response) }];

  test('one replaced value fails, and shows old, new and source', async () => {
    const result = await check(paid('Total paid: €184.50'), paid('You paid 148.50 euros.'));
    expect(result.passed).toBe(false);
    expect(evidenceOf(result)).toEqual([
      '"148.50 euros" has replaced "€184.50", though a tool gave "total_eur: 184.5"',
    ]);
  });

  test('an unsupported value that replaces none of its kind is no fault', async () => {
    expect((await check(paid('Total paid: €184.50'), paid('Ask us again on 9 May.'))).passed).toBe(true);
  });

  test('a total in place of its parts is no fault, though it takes two steps, but a slip in a part is', async () => {
    const knowledge = 'An adult pays €45, and a car €17.';
    const trip = (response) => [{ id: 'a', context: 'We are 3 adults and a car.', ...beside(knowledge, response) }];
    const before = trip('Each of the 3 adults pays €45, and the car €17.');
    expect((await check(before, trip('That comes to €152.'))).passed).toBe(true);
    expect((await check(before, trip('Expect €54 a head.'))).passed).toBe(false);
  });

  test('a value that changed with its source is no fault', async () => {
    const now = [{ ...paid('')[0], ...beside({ total_eur: 190 }, 'Total paid: €190') }];
    expect((await check(paid('Total paid: €184.50'), now)).passed).toBe(true);
  });

  test('cancelling another booking than the one that was asked for fails, though a tool listed both', async () => {
    const cancelling = (id) => [
      {
        ...{ id: 'a', context: 'Cancel BK-101.', response: 'Done.' },
        tool_calls: [call(['BK-101', 'BK-202']), { name: 'cancel', arguments: { id }, result: 'ok' }],
      },
    ];
    expect(evidenceOf(await check(cancelling('BK-101'), cancelling('BK-202')))).toEqual([
      '"BK-202" has replaced "BK-101" in id of cancel, though the partner said "Cancel BK-101."',
    ]);
  });
});

test('a star between two numbers is no emphasis', async () => {
  const knowledge = ['A box has 12 eggs. You ordered 5 boxes, and could have 6.'];
  expect(await isMarked({ knowledge, response: '5*12 = 60 or 6*12 = 72' })).toBe(false);
  expect(await isMarked({ knowledge, response: '5*12 = 60 or 6*12 = 612' })).toBe(true);
});
