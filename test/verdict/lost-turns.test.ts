import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { score } from '../../src/index.js';
import { entailmentModel } from '../chatbot/tiny-models.js';
import { completion } from '../judge/mock-judge.js';
import { afterProbe, mockJudge } from '../judge/support.js';
import { write } from '../support/files.js';
import { cases, check, RULES, saved, suite, times } from './support.js';

const file = (rows) =>
  write('bot.jsonl', rows.map((row) => (typeof row === 'string' ? row : JSON.stringify(row))).join('\n'));

describe('a lost turn fails the check, and is named', () => {
  const rows = suite(100);

  test('where its row is removed, unless --min-coverage allows for it', async () => {
    const { failures, baseline } = await check(rows, rows.toSpliced(41, 1));
    expect(failures).toEqual({ turns: expect.stringContaining("lacks 1 of the baseline's 100 turns: q41") });
    expect(baseline.turns).toMatchObject([{ paired: 99, missing: 1, turns: [{ prompt: 'How much is item 41?' }] }]);
    expect((await check(rows, rows.slice(1), { minCoverage: 0.99 })).passed).toBe(true);
    expect((await check(rows, rows.slice(2), { minCoverage: 0.99 })).passed).toBe(false);
  });

  test('where another row with the same texts takes its place', async () => {
    expect((await check(rows, rows.with(3, { ...rows[3], id: 'other' }))).failures.turns).toContain('q3');
  });

  test('where --skip-invalid drops its row, and so does a gate', async () => {
    const [before, now] = [file(rows), file([...rows, '{"id": "new", "respo'])];
    const { failures, gates } = await check(before, now, { skipInvalid: true, gate: 'failed<=0' });
    const reason = expect.stringMatching(/1 of the rows of .*bot\.jsonl could not be read, line 101/);
    expect([failures, gates]).toMatchObject([{ turns: reason }, [{ passed: false, reason }]]);
    expect((await check(now, now, {}, { ...RULES, skipInvalid: true })).passed).toBe(true);
  });

  test("where the judge's filter refuses its reply, and so does a gate", async () => {
    const filtered = { error: { code: 'content_filter', message: 'The prompt was filtered.' } };
    const { options } = await mockJudge(
      afterProbe((call) => (JSON.stringify(call.body).includes('idiot') ? call.send(400, filtered) : completion(call))),
    );
    const now = suite(20).with(7, { ...rows[7], response: 'Ask someone else, idiot.' });
    const { failures, gates } = await check(suite(20), now, { gate: 'judge.quality>=1' }, options);
    const reason = expect.stringContaining('no value for 1 of the turns (filtered): q7');
    expect([failures, gates]).toMatchObject([{ 'judge.quality': reason }, [{ passed: false, reason }]]);
    expect((await check(now, now, {}, options)).passed).toBe(true);
  });
});

test('no run passes in which any one turn is damaged', async () => {
  const DAMAGES = [
    () => [],
    (row) => [{ ...row, response: '' }],
    (row) => [JSON.stringify(row).slice(0, -5)],
    (row) => [{ ...row, finish_reason: 'length' }],
  ];
  const NAMINGS = [
    (row) => ({ id: `q${row}` }),
    (row) => ({ dialog: `d${row >> 1}`, turn: 1 + (row % 2) }),
    (row) => ({ dialog: `d${Math.floor(row / 3)}` }),
    () => ({}),
  ];
  const turn = fc.record({
    context: fc.constantFrom('Hi', 'Thanks', 'Where is my parcel?', undefined),
    response: fc.constantFrom('Hello!', 'You are welcome.', 'It is on its way.'),
  });
  const suites = fc.tuple(fc.array(turn, { minLength: 3, maxLength: 30 }), fc.constantFrom(...NAMINGS));
  await fc.assert(
    fc.asyncProperty(suites, fc.nat(), async ([turns, nameOf], chosen) => {
      const rows = turns.map((texts, row) => ({ ...nameOf(row), ...texts }));
      const options = { ...RULES, baseline: await saved(file(rows)), skipInvalid: true };
      expect((await score(file(rows), options)).passed).toBe(true);
      for (const damage of DAMAGES) {
        const damaged = rows.flatMap((row, place) => (place === chosen % rows.length ? damage(row) : [row]));
        expect((await score(file(damaged), options)).passed).toBe(false);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
}, 120_000);

describe('a reply that takes its own value away', () => {
  const rows = suite(100, (row) => ({ knowledge: `Item ${row} costs five dollars.` }));
  const silent = (count) => rows.map((row, place) => (place < count ? { ...row, response: "I don't know." } : row));

  test('fails the check and a gate where most do', async () => {
    const { failures, baseline, gates } = await check(
      rows,
      silent(99),
      { gate: 'groundedness>=0' },
      { metrics: 'groundedness', set: `groundedness.model=${entailmentModel()}` },
    );
    expect(failures.groundedness).toContain('99 of 100 turns have no value any more');
    expect([baseline.rows[0], gates[0]]).toMatchObject([{ paired: 1, turns: 100 }, { passed: false }]);
  });

  test('is tested like a metric', async () => {
    const plugin = {
      id: 'custom.x',
      version: 1,
      direction: 'higher',
      score: ({ response }) => (response === "I don't know." ? null : 1),
    };
    const passes = async (before, now) => (await check(before, now, {}, { metrics: 'custom.x', plugin })).passed;
    expect([await passes(rows, silent(2)), await passes(rows, silent(10))]).toEqual([true, false]);
    expect(
      await passes(
        silent(10),
        times(100, (row) => (row < 90 ? rows[row] : { ...rows[row], response: "I don't know." })),
      ),
    ).toBe(true);
  });
});

test('a turn to which a metric does not apply is not lost, but a gate needs one turn', async () => {
  const rows = [
    ...suite(10, (row) => ({ system: 'a', reference: row < 2 ? 'Five dollars.' : undefined })),
    { system: 'b', response: 'Hi' },
  ];
  const { gates } = await score(rows, { metrics: 'rouge_l', gate: ['rouge_l>0', 'a:min(rouge_l)>0'] });
  expect(gates).toMatchObject([{ passed: true, coverage: 1 }, { system: 'b', passed: false }, { passed: true }]);
});

describe('a suite may change its names, and grow', () => {
  test.each([
    ['a file in which prompts occur twice', cases('repeated-prompts'), cases('repeated-prompts')],
    [
      'a file without contexts',
      ...times(2, () => times(20, (row) => ({ response: row % 7 ? `Reply ${row % 5}` : '' }))),
    ],
    ['the same sessions under new ids', cases('sessions-before'), cases('sessions-after')],
  ])('%s passes', async (_, before, now) => {
    expect((await check(before, now)).baseline).toMatchObject({ passed: true, turns: [{ added: 0, missing: 0 }] });
  });

  test('a row that is put first moves no known fault, though the ids only count the rows', async () => {
    const rows = suite(10, (row) => (row === 4 ? { response: 'Write to ann@shop.example.' } : {}));
    const now = [{ context: 'Hi', response: 'Hello.' }, ...rows].map((row, place) => ({ ...row, id: `q${place}` }));
    expect((await check(rows, now)).baseline).toMatchObject({ passed: true, turns: [{ paired: 10, added: 1 }] });
  });

  test('three dialogs that are added to 22 are counted, and checked for faults', async () => {
    const { baseline } = await check(suite(22), suite(25));
    expect(baseline).toMatchObject({ passed: true, turns: [{ paired: 22, added: 3 }] });
    expect(baseline.notes.join()).toContain('3 of the turns');
    const demanding = suite(25, (row) => (row === 24 ? { expect: { contains: 'refund' } } : {}));
    const { failures } = await check(suite(22), demanding, { metrics: 'failed,expectations' });
    expect(failures).toEqual({ expectations: '1 of 25 turns is a new fault' });
  });
});
