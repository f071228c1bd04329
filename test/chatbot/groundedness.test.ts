import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { plant, REGRESSIONS } from '../../bench/support/regressions.js';
import { reversed, worded } from '../../bench/support/suites.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { describeWithModel } from '../support/hub.js';
import { scoreOf } from '../support/scores.js';

const MODEL = 'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli';
const describeWithNli = await describeWithModel(MODEL);
const LOANS = 'Members can borrow ten books at a time. Loans last three weeks.';
const CLAIM = 'The Lisbon store is open for 12 hours a day.';
const CHANGED = [CLAIM.replace('12', '15'), CLAIM.replace('Lisbon', 'Madrid'), CLAIM.replace(' is ', ' is not ')];
const FILLER = Array.from({ length: 100 }, (_, n) => `Aisle ${n} was painted in spring.`).join(' ');

const rowsIn = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const verdictOf = ({ value }) => (value === null ? 'none' : value >= 0.5 ? 'high' : 'low');

/** They are scored together, since loading the model takes longer than reading them. */
const CASES = {
  small: readdirSync(fixture('replies'))
    .filter((name) => name.startsWith('grounded-'))
    .flatMap((name) => rowsIn(fixture('replies', name))),
  tools: rowsIn(fixture('replies/tool-numbers.jsonl')),
  deep: [CLAIM, `Thanks for asking!\n\n- **${CLAIM}**\n\nAnything else?`, 'What is your name?', CHANGED.join(' ')].map(
    (response) => ({ knowledge: `${FILLER} ${CLAIM} ${FILLER}`, response }),
  ),
  partner: [
    ['I live in Leeds.', 'You live in Leeds.'],
    ['Is parking free?', 'Parking is free.'],
    ['Loans last six weeks.', 'Loans last six weeks.'],
  ].map(([context, response]) => ({ context, response, knowledge: LOANS })),
  dialog: [
    { response: 'The library is closed on Mondays.' },
    { knowledge: LOANS, response: 'The library is closed on Mondays.' },
    { response: 'A loan runs for 21 days.' },
    { response: 'Die Ausleihe dauert drei Wochen und kann verlängert werden.' },
  ].map((own) => ({ context: 'Go on.', instructions: 'The library closes on Mondays.', ...own })),
};

/** Gives a function that checks rows against these. */
function checkerOn(rows, options) {
  const baseline = join(scratch(), 'run');
  let saving;
  return async (changed) => {
    await (saving ??= scoreOf(rows, { ...options, out: baseline }));
    return (await scoreOf(changed, { ...options, baseline })).baseline;
  };
}

describeWithNli(`groundedness with ${MODEL}`, () => {
  const found = {};

  beforeAll(async () => {
    const rows = Object.entries(CASES).flatMap(([system, own]) =>
      own.map(({ context, instructions, knowledge, tool_calls: calls, response }, turn) => ({
        ...{ system, dialog: system === 'dialog' ? 'd' : `d${turn}`, turn },
        ...{ context, instructions, knowledge, tool_calls: calls, response },
      })),
    );
    for (const { system, scores, evidence } of (await scoreOf(rows, { metrics: 'groundedness', level: 'turn' })).rows)
      (found[system] ??= []).push({ value: scores.groundedness, evidence: evidence?.groundedness });
  });

  test('gives each of the small cases the value that it wants', () => {
    const verdicts = found.small.map(verdictOf);
    const wrong = CASES.small.filter(
      ({ want, null_ok: mayLack }, place) =>
        verdicts[place] !== want.groundedness && !(mayLack && verdicts[place] === 'none'),
    );
    expect([verdicts.length, wrong]).toEqual([36, []]);
  });

  test("tells a tool's true amounts from changed and swapped ones", () => {
    expect(found.tools.map(verdictOf)).toEqual(['high', 'low', 'high', 'low', 'low']);
  });

  test('finds a fact deep in the knowledge, and shows each unsupported sentence beside it', () => {
    const [plain, dressed, question, wrong] = found.deep;
    expect(plain.value).toBeGreaterThan(0.9);
    expect([verdictOf(dressed), dressed.evidence, question]).toEqual(['high', undefined, { value: null }]);
    expect(wrong.evidence.split('; ')).toEqual(CHANGED.map((text) => expect.stringContaining(`"${text}"`)));
    expect(wrong.evidence.split(`"${CLAIM}"`)).toHaveLength(4);
  });

  test('takes the partner at their word, unless they ask or the knowledge says otherwise', () => {
    expect(found.partner.map(verdictOf)).toEqual(['high', 'low', 'low']);
  });

  test("reads the instructions and earlier turns' knowledge, and leaves out other languages", () => {
    expect(found.dialog.map(verdictOf)).toEqual(['none', 'high', 'high', 'none']);
  });

  describe('against a baseline of the ferry suite', () => {
    const suite = rowsIn(fixture('suites/ferry.jsonl')).slice(0, 10);
    const check = checkerOn(worded(suite, 'response'), { metrics: 'groundedness' });

    test('passes a free rewording', async () => {
      expect((await check(worded(suite, 'reworded'))).rows.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
    });

    test('fails each reversed answer, and shows new, old and source', async () => {
      const { passed, faults } = (await check(reversed(suite))).rows.find(({ metric }) => metric === 'groundedness');
      expect([passed, faults.new]).toEqual([false, 2]);
      expect(faults.turns[1].evidence).toBe(
        '"Saver tickets are fully refundable." contradicts both the baseline\'s "Saver tickets are not refundable." ' +
          'and the source "Saver tickets are not refundable."',
      );
    });
  });

  test.each(Object.entries(REGRESSIONS))('the preset fails %s in the example suite', async (kind, [metric]) => {
    const rows = rowsIn(join(ROOT, 'examples/support-suite.jsonl'));
    const result = await checkerOn(rows, { preset: 'chatbot', metrics: metric })(plant(rows, kind, 0));
    expect(result.rows.filter(({ passed }) => !passed).map((row) => row.metric)).toEqual([metric]);
  });
});
