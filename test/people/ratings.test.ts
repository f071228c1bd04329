import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { compare, correlate, ratings, score } from '../../src/index.js';
import { signTestP } from '../../src/stats/distributions.js';
import { seededRandom } from '../../src/stats/random.js';
import { data, describeWithData, fixture, scratch, write } from '../support/files.js';
import { times, writeCsv } from './support.js';

const REFERENCE = JSON.parse(readFileSync(fixture('statistics/people.json'), 'utf8'));
const near = (values, digits) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value as number, digits)]));
const strengthsOf = ({ rows }) => Object.fromEntries(rows.map(({ system, strength }) => [system, strength]));

describe('agreement', () => {
  test("is that of Krippendorff's own example, with its missing ratings", async () => {
    const table = { A: '123321412...', B: '1233224125.3', C: '.3332342251.', D: '12332441251.' };
    const rows = Object.entries(table).flatMap(([rater, line]) =>
      [...line].map((value, id) => ({ id, rater, code: value.replace('.', '') })),
    );
    const { agreement, raters } = await ratings(writeCsv('codes.csv', rows));
    expect(agreement).toMatchObject([
      {
        dimension: 'code',
        alpha: near({ nominal: 0.743, ordinal: 0.815, interval: 0.849 }, 3),
        items: 11,
        ratings: 40,
      },
    ]);
    expect(raters[0]).toMatchObject({
      rater: 'A',
      count: 9,
      mean: expect.closeTo(19 / 9),
      time: null,
      careless: false,
    });
  });

  test("is the peer's on an uneven scale, for rated input", async () => {
    const { units, alpha } = REFERENCE.ragged;
    const [row] = (await ratings(units.map((good) => ({ response: 'Hi', ratings: { good } })))).agreement;
    expect(row.alpha).toEqual(near(alpha, 12));
    expect(row.ci[0] < alpha.ordinal && alpha.ordinal < row.ci[1] && row.ci[1] < 1).toBe(true);
  });

  test('is undefined, with the reason, where it cannot be measured', async () => {
    const { agreement } = await ratings(times(4, (id) => ({ response: 'Hi', ratings: { alone: id, flat: [3, 3] } })));
    expect(agreement).toMatchObject([
      { alpha: { ordinal: null }, ci: null, reason: 'single_ratings' },
      { alpha: { ordinal: null }, ci: null, reason: 'constant_rating' },
    ]);
  });
});

describe('careless raters', () => {
  const random = seededRandom(1);
  const careful = (id) => Math.min(5, 1 + (id % 5) + Number(random() < 0.3));
  const habits = {
    ann: careful,
    bo: careful,
    cy: careful,
    hasty: careful,
    same: () => 3,
    dice: () => 1 + Math.floor(5 * random()),
  };
  const rows = Object.entries(habits).flatMap(([rater, habit]) =>
    times(60, (id) => ({ id, rater, good: habit(id), seconds: rater === 'hasty' ? 2 : 15 })),
  );

  test('are marked, and count until the user drops them', async () => {
    const all = await ratings(rows);
    expect(all.raters.map(({ rater, reasons }) => `${rater} ${reasons}`)).toEqual([
      'ann ',
      'bo ',
      'cy ',
      'dice disagrees',
      'hasty fast',
      'same same_answer',
    ]);
    expect(all.agreement[0].ratings).toBe(360);
    expect((await ratings(rows, { dropRaters: 'dice,same' })).agreement[0].ratings).toBe(240);
    await expect(ratings(rows, { dropRaters: 'dise' })).rejects.toThrow(/did you mean "dice"/);
  });

  test('can be dropped from a comparison', async () => {
    const options = { metrics: 'rating.good', ratings: writeCsv('all.csv', rows), dropRaters: 'ann,bo,cy,hasty,dice' };
    expect(
      (
        await compare(
          times(60, (id) => ({ id, response: 'Hi' })),
          options,
        )
      ).rows[0].score,
    ).toBe(3);
  });

  test('do not include one who gives the answer that nearly every reply deserves', async () => {
    const safe = ['a', 'b', 'c'].flatMap((rater) =>
      times(30, (id) => ({ id, rater, safe: rater === 'c' && id === 0 ? 4 : 5 })),
    );
    expect((await ratings(safe)).raters.filter(({ careless }) => careless)).toEqual([]);
  });
});

describe('votes', () => {
  test("give the peer's strengths, however lopsided they are", async () => {
    const { votes, strengths } = REFERENCE.lopsided;
    expect(strengthsOf(await ratings(votes.map(([a, b, winner]) => ({ a, b, winner }))))).toEqual(near(strengths, 9));
  });

  test.each(REFERENCE.signs as number[][])("give SciPy's sign test for %d against %d", (wins, losses, p) => {
    expect(signTestP(wins, losses)).toBeCloseTo(p, 12);
  });

  test('are counted for a on either side, and tested over items', async () => {
    const item = (id, ...winners) =>
      winners.map((winner, rater) =>
        rater === 1
          ? { id, rater, a: 'old', b: 'new', winner: { a: 'b', b: 'a' }[winner] ?? winner }
          : { id, rater, a: 'new', b: 'old', winner },
      );
    const { pairs, rows } = await ratings([
      ...times(5, (id) => item(id, 'a', 'a', 'b')).flat(),
      ...item(5, 'a', 'b', 'tie'),
    ]);
    expect(pairs).toMatchObject([
      { a: 'new', b: 'old', wins: 11, ties: 1, losses: 6, items: 6, p: expect.closeTo(2 / 32, 12) },
    ]);
    expect(rows[0].strength).toBeCloseTo(Math.log(11.5 / 6.5) / 2, 9);
  });

  test('are tested over the items that --map names, and a note says where none are named', async () => {
    const rows = times(6, (vote) => ({ prompt: vote % 2, a: 'x', b: 'y', winner: 'a' }));
    expect((await ratings(rows)).notes.join()).toContain('give --map id=COLUMN');
    expect((await ratings(rows, { map: 'id=prompt' })).pairs).toMatchObject([{ wins: 6, items: 2, p: 0.5 }]);
  });

  test("are read under Chatbot Arena's names", async () => {
    const sides = { model_a: 'x', model_b: 'y' };
    const named = ['model_a', 'model_a', 'model_b', 'tie', 'tie (bothbad)'].map((winner, id) => ({
      question_id: id,
      ...sides,
      winner,
      judge: 'j',
    }));
    const columns = [0, 0, 1, 2, 2].map((won) => ({
      ...sides,
      winner_model_a: +(won === 0),
      winner_model_b: +(won === 1),
      winner_tie: +(won === 2),
    }));
    for (const file of [write('arena.jsonl', named), writeCsv('arena.csv', columns)])
      expect((await ratings(file)).pairs).toMatchObject([{ a: 'x', b: 'y', wins: 2, ties: 2, losses: 1 }]);
  });

  test('give no strength to a system that never lost, and keep those of the rest', async () => {
    const votes = ['top x a', 'x y a', 'x y b']
      .map((line) => line.split(' '))
      .map(([a, b, winner]) => ({ a, b, winner }));
    expect(strengthsOf(await ratings(votes))).toEqual({ top: null, x: 0, y: 0 });
  });

  test.each([
    [[{ a: 'x', b: 'y', winner: 'left' }], /input:1: the winner must be a, b or tie, not "left"/],
    [[{ first: 'x', winner: 'a' }], /needs the names of two systems/],
    [
      times(2, () => ({ id: 1, rater: 'r', a: 'x', b: 'y', winner: 'a' })),
      /input:2: the rater "r" answers "winner" twice/,
    ],
  ])('are refused where they are unclear: %#', async (rows, message) => {
    await expect(ratings(rows)).rejects.toThrow(message);
  });
});

describe('files of ratings', () => {
  const input = times(10, (id) => ({ id, response: 'word '.repeat(id + 1) }));
  const given = times(20, (row) => ({ id: row >> 1, rater: `W${row % 2}`, empathy: 1 + ((row * row) % 5) }));
  const correlated = (files, options = {}, rows: unknown = input) =>
    correlate(rows as string, { metrics: 'length', ratings: files, ...options });

  test('may be one for each rater, given one by one or as a folder', async () => {
    const folder = scratch();
    const files = ['W0', 'W1'].map((name) =>
      writeCsv(
        `${name}.csv`,
        given.filter(({ rater }) => rater === name),
        folder,
      ),
    );
    write('rater-1.html', '<!doctype html>', folder);
    const { ceilings } = await correlated(writeCsv('all.csv', given));
    for (const each of [files, folder]) expect((await correlated(each)).ceilings).toEqual(ceilings);
  });

  test('never count a rater twice: in one file, in two, or on top of a saved run', async () => {
    await expect(correlated(writeCsv('twice.csv', [...given, ...given]))).rejects.toThrow(
      /twice.csv:22: the rater "W0" .* first at .*twice.csv:2 /,
    );
    const file = writeCsv('once.csv', given);
    await expect(correlated([file, writeCsv('copy.csv', given)])).rejects.toThrow(/copy.csv:2: the rater/);
    const out = join(scratch(), 'run');
    await score(input, { metrics: 'length', ratings: file, out });
    await expect(correlated(file, {}, out)).rejects.toThrow(/already holds these very ratings/);
  });

  test("count a rater's rating of a dialog once, though it is on each turn's row", async () => {
    const rows = times(4, (row) => ({
      dialog: 'd',
      turn: row % 2,
      rater: row >> 1,
      'dialog_rating.overall': 3 + (row >> 1),
    }));
    expect((await ratings(rows)).agreement).toMatchObject([{ rated: 'dialog', ratings: 2 }]);
    await expect(ratings([...rows, { ...rows[0], turn: 2, 'dialog_rating.overall': 1 }])).rejects.toThrow(
      /1 for "overall", but 3/,
    );
  });

  test('never take two responses with one id for one item', async () => {
    const files = ['x', 'y'].map((name) => writeCsv(`${name}.csv`, [{ id: 1, rater: name, response: name, good: 3 }]));
    await expect(ratings(files)).rejects.toThrow(/y.csv:2: an earlier row has another response for "1"/);
  });

  test('have a stray value named, and so has rated input', async () => {
    const { notes } = await correlated(writeCsv('r.csv', [...given, { id: 0, rater: 'W3', empathy: 99 }]));
    expect(notes.join()).toMatch(/r.csv:22: the rating 99 for "empathy" .* from 1 to 5/);
    const notesOn = async (values) =>
      (
        await score(
          values.map((good) => ({ response: 'Hi', ratings: { good } })),
          { metrics: 'length' },
        )
      ).notes;
    expect((await notesOn([1, 2, 3, 44, 4, 5, 3])).join()).toMatch(/input:4: the rating 44/);
    for (const scale of [[5, 5, 5, 5, 5, 5, 5, 1], [0, 25, 50, 75, 100, 100, 75], times(30, (n) => (n * 37) % 101)])
      expect(await notesOn(scale)).toEqual([]);
  });

  test('may have a column of --map that the input lacks, though one that no file has is an error', async () => {
    const file = writeCsv(
      'turk.csv',
      given.map(({ id, rater, empathy }) => ({ 'Input.id': id, WorkerId: rater, 'Answer.empathy': empathy })),
    );
    expect((await correlated(file, { map: 'id=Input.id' })).rows).toMatchObject([
      { dimension: 'Answer.empathy', n: 10 },
    ]);
    for (const files of [file, [write('input.jsonl', input), file]])
      expect((await ratings(files, { map: 'id=Input.id' })).agreement).toMatchObject([{ items: 10 }]);
    await expect(correlated(file, { map: 'id=Input.key' })).rejects.toThrow(/no row has the column "Input.key"/);
  });
});

describeWithData('public ratings', () => {
  test("FED has the peer's alpha on each of its dimensions", async () => {
    const { agreement } = await ratings(data('rated/fed'));
    const expected = Object.entries(REFERENCE.fed).map(([name, alpha]) => [name, near(alpha, 12)]);
    expect(
      Object.fromEntries(agreement.map(({ rated, dimension, alpha }) => [`${rated} ${dimension}`, alpha])),
    ).toEqual(Object.fromEntries(expected));
  });

  test("PandaLM has the peer's strengths", async () => {
    const votes = JSON.parse(readFileSync(data('rated/pandalm/testset-v1.json'), 'utf8')).flatMap((row) => {
      const [a, b] = row.cmp_key.split('_');
      return [1, 2, 3].map((rater) => ({
        id: row.idx,
        rater,
        a,
        b,
        winner: ['tie', 'a', 'b'][row[`annotator${rater}`]],
      }));
    });
    expect(strengthsOf(await ratings(votes))).toEqual(near(REFERENCE.pandalm, 9));
  });
});
