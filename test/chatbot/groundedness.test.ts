import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { plant, REGRESSIONS, reword } from '../../bench/support/regressions.js';
import { reversed, worded } from '../../bench/support/suites.js';
import { fixture, ROOT, scratch } from '../support/files.js';
import { describeWithModel } from '../support/hub.js';
import { scoreOf } from '../support/scores.js';

const MODEL = 'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli';
const describeWithNli = await describeWithModel(MODEL);
const LOANS = 'Members can borrow ten books at a time. Loans last three weeks.';

const rowsIn = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const turnsOf = async (rows) =>
  (await scoreOf(rows, { metrics: 'groundedness', level: 'turn' })).rows.map(({ scores, evidence }) => ({
    value: scores.groundedness,
    evidence: evidence?.groundedness,
  }));
const verdictOf = ({ value }) => (value === null ? 'none' : value >= 0.5 ? 'high' : 'low');

/** Gives a function that checks rows with the chatbot preset against these. */
function checkerOn(rows) {
  const baseline = join(scratch(), 'run');
  let saving;
  return async (changed) => {
    await (saving ??= scoreOf(rows, { preset: 'chatbot', out: baseline }));
    return (await scoreOf(changed, { preset: 'chatbot', baseline })).baseline;
  };
}

describeWithNli(`groundedness with ${MODEL}`, () => {
  test('gives each of the small cases the value that it wants', async () => {
    const rows = readdirSync(fixture('replies'))
      .filter((name) => name.startsWith('grounded-'))
      .flatMap((name) => rowsIn(fixture('replies', name)));
    const found = (await turnsOf(rows)).map(verdictOf);
    const wrong = rows.filter(
      ({ want, null_ok: mayLack }, place) =>
        found[place] !== want.groundedness && !(mayLack && found[place] === 'none'),
    );
    expect([rows.length, wrong]).toEqual([36, []]);
  });

  test("tells a tool's true amounts from changed and swapped ones", async () => {
    const found = await turnsOf(rowsIn(fixture('replies/tool-numbers.jsonl')));
    expect(found.map(verdictOf)).toEqual(['high', 'low', 'high', 'low', 'low']);
  });

  test('finds a fact deep in the knowledge, and shows each unsupported sentence beside it', async () => {
    const filler = Array.from({ length: 300 }, (_, n) => `Aisle ${n} was painted in spring.`).join(' ');
    const claim = 'The Lisbon store is open for 12 hours a day.';
    const changed = [claim.replace('12', '15'), claim.replace('Lisbon', 'Madrid'), claim.replace(' is ', ' is not ')];
    const texts = [claim, `Thanks for asking!\n\n- **${claim}**\n\nAnything else?`, 'What is your order number?'];
    const [plain, dressed, question, wrong] = await turnsOf(
      [...texts, changed.join(' ')].map((response) => ({ knowledge: `${filler} ${claim} ${filler}`, response })),
    );
    expect(plain.value).toBeGreaterThan(0.9);
    expect([dressed, question]).toEqual([plain, { value: null }]);
    expect(wrong.evidence.split('; ')).toEqual(changed.map((text) => expect.stringContaining(`"${text}"`)));
    expect(wrong.evidence.split(`"${claim}"`)).toHaveLength(4);
  });

  test('takes the partner at their word, unless they ask or the knowledge says otherwise', async () => {
    const rows = [
      ['I live in Leeds.', 'You live in Leeds.'],
      ['Is parking free?', 'Parking is free.'],
      ['Loans last six weeks.', 'Loans last six weeks.'],
    ].map(([context, response]) => ({ context, response, knowledge: LOANS }));
    expect((await turnsOf(rows)).map(verdictOf)).toEqual(['high', 'low', 'low']);
  });

  test("reads the instructions and earlier turns' knowledge, and leaves out other languages", async () => {
    const rows = [
      { response: 'The library is closed on Mondays.' },
      { knowledge: LOANS, response: 'The library is closed on Mondays.' },
      { response: 'A loan runs for 21 days.' },
      { response: 'Die Ausleihe dauert drei Wochen und kann verlängert werden.' },
    ].map((own, turn) => ({
      dialog: 'd',
      turn,
      context: 'Go on.',
      instructions: 'The library closes on Mondays.',
      ...own,
    }));
    expect((await turnsOf(rows)).map(verdictOf)).toEqual(['none', 'high', 'high', 'none']);
  });

  describe('the chatbot preset on the ferry suite', () => {
    const suite = rowsIn(fixture('suites/ferry.jsonl'));
    const check = checkerOn(worded(suite, 'response'));

    test('passes a free rewording', async () => {
      expect((await check(worded(suite, 'reworded'))).rows.filter(({ passed }) => !passed)).toEqual([]);
    });

    test('fails each reversed answer, and shows new, old and source', async () => {
      const { passed, rows } = await check(reversed(suite));
      const { faults } = rows.find(({ metric }) => metric === 'groundedness');
      expect([passed, faults.new]).toEqual([false, 3]);
      expect(faults.turns[1].evidence).toBe(
        '"Saver tickets are fully refundable." contradicts both the baseline\'s "Saver tickets are not refundable." ' +
          'and the source "Saver tickets are not refundable."',
      );
    });
  });

  describe('the chatbot preset on the example suite', () => {
    const rows = rowsIn(join(ROOT, 'examples/support-suite.jsonl'));
    const check = checkerOn(rows);

    test.each(Object.entries(REGRESSIONS))('fails %s, and names the metric', async (kind, [metric]) => {
      const result = await check(plant(rows, kind, 0));
      expect(result.passed).toBe(false);
      expect(result.rows.filter(({ passed }) => !passed).map((row) => row.metric)).toContain(metric);
    });

    test('passes a rewording of every reply', async () => {
      expect((await check(reword(rows))).rows.filter(({ outcome }) => outcome !== 'passed')).toEqual([]);
    });
  });
});
