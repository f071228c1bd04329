import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { compare, correlate, rate, ratings, score } from '../../src/index.js';
import { scratch, write } from '../support/files.js';
import { NAMES, outputs, study, times, writeCsv } from './support.js';

const POINTS = { Plain: 2, Warm: 5, Polite: 3 };
const pointsOf = (response) => POINTS[response.split(' ')[0]];
const filled = (sheet) => sheet.map((row) => ({ ...row, 'rating.quality': pointsOf(row.response) }));
const scoresOf = ({ rows }) => Object.fromEntries(rows.map(({ system, score }) => [system, score]));

describe('a study', () => {
  test('has the same items for every system, in another order for each rater, and names no system', async () => {
    const { sheet, out, tasks } = await study(outputs(40), { rubric: ['empathy', 'personality'], items: 10 });
    expect(readdirSync(out)).toEqual(['rater-1.html', 'rater-2.html', 'rater-3.html', 'sheet.csv']);
    expect(Object.keys(sheet[0]).join()).toBe('item,rater,context,response,rating.empathy,rating.personality');
    expect([sheet.length, tasks, new Set(sheet.map(({ context }) => context)).size]).toEqual([90, 30, 10]);
    expect(sheet[0].context).toMatch(
      /^Past response: Wow, how fun!\nPast response: Earlier words (\d+)\nUser: Question \1$/,
    );
    const orders = times(3, (rater) => sheet.slice(30 * rater, 30 * rater + 30).map(({ item }) => item));
    expect(new Set(orders.map(String)).size).toBe(3);
    expect(new Set(orders.map((order) => String(order.toSorted()))).size).toBe(1);
    for (const file of readdirSync(out)) expect(readFileSync(join(out, file), 'utf8')).not.toMatch(/zebra|yak_|xerus/);
  });

  test('follows from its seed, and never overwrites another study or a sheet that was filled in', async () => {
    const { sheet, out } = await study(outputs(40), { items: 5 });
    await rate(outputs(40), { items: 5, out });
    expect((await study(outputs(40), { items: 5, seed: 1 })).sheet).not.toEqual(sheet);
    await expect(rate(outputs(40), { items: 6, out })).rejects.toThrow(/would overwrite .*rater-1/);
    writeFileSync(join(out, 'sheet.csv'), 'filled in');
    await expect(rate(outputs(40), { items: 5, out })).rejects.toThrow(/would overwrite .*sheet/);
  });

  test('says what it can detect', async () => {
    // SciPy's t quantiles for 99 degrees of freedom are 1.9842 and 0.8453, and the deviation is the root of 4/3.
    const two = outputs(100, NAMES.slice(1));
    expect((await study(two)).detectable[0].difference).toBeCloseTo((2.8295 * Math.sqrt(4 / 3)) / 10, 4);
    expect((await study(two, { pairwise: true })).detectable[0].difference).toBeCloseTo(0.645, 3);
    expect((await study(two, { items: 5 })).detectable).toEqual([{ rubric: 'quality', difference: null }]);
  });

  test('says where the replies give their system away', async () => {
    const replies = { older: 'i am so sorry .', newer: 'I am so sorry.', Robo: 'I am Robo.' };
    const rows = Object.entries(replies).map(([system, response]) => ({ system, id: 1, response }));
    expect((await study(rows, { items: 1 })).notes).toEqual([
      expect.stringContaining('"older" are lower-cased and tokenised'),
      expect.stringContaining('1 of "Robo" hold that name'),
    ]);
  });

  test('shows instructions only to a rubric that asks about them', async () => {
    const rows = outputs(2).map((row) => ({ ...row, instructions: 'Be brief.' }));
    expect((await study(rows)).sheet[0].context).not.toContain('Be brief.');
    expect((await study(rows, { rubric: 'instructions' })).sheet[0].context).toContain('Instructions: Be brief.');
  });

  test.each(['One|||Two', '["One", "Two"]', "['One', 'Two']"])(
    'reads past responses from the cell %s',
    async (cell) => {
      const file = writeCsv('a.csv', [{ response: 'Hi', past_responses: cell }]);
      expect((await study(file, { rubric: 'personality' })).sheet[0].context).toBe(
        'Past response: One\nPast response: Two',
      );
    },
  );

  test.each([
    [outputs(2), { rubric: 'empaty' }, /no rubric "empaty" \(did you mean "empathy"/],
    [outputs(2), { rubric: 'empathy,overall' }, /either single replies.* or whole dialogs/],
    [outputs(2, NAMES.slice(2)), { pairwise: true }, /needs two systems/],
    [[{ response: 'Hi' }], { rubric: 'personality' }, /add "past_responses" to the rows/],
    [NAMES.map((system, id) => ({ system, id, response: 'Hi' })), {}, /no item is answered by all/],
  ])('is refused where it cannot be made: %#', async (rows, options, message) => {
    await expect(study(rows, options)).rejects.toThrow(message);
  });
});

describe('the filled sheet', () => {
  const metrics = 'rating.quality';
  const EXPECTED = { zebra_base: 2, yak_ours: 5, xerus_rival: 3 };

  test('finds its turns in reordered rows, in a saved run, in a part of the systems, and in submissions', async () => {
    const rows = outputs(30);
    const sheet = writeCsv('sheet.csv', filled((await study(rows, { items: 8 })).sheet));
    const run = join(scratch(), 'run');
    await score(rows, { metrics: 'length', out: run });
    for (const input of [rows.toReversed(), run])
      expect(scoresOf(await compare(input, { metrics, ratings: sheet }))).toEqual(EXPECTED);
    expect(scoresOf(await compare(rows.slice(0, 30), { metrics, ratings: sheet }))).toEqual({ zebra_base: 2 });
    expect((await correlate(rows, { metrics: 'length', ratings: sheet })).rows[0].n).toBe(24);

    const folder = scratch();
    for (const name of NAMES)
      write(
        `${name}.jsonl`,
        outputs(30, [name]).map(({ id, response }) => ({ id, response })),
        folder,
      );
    const references = write(
      'gold.jsonl',
      times(30, (id) => ({ id, reference: 'Yes' })),
    );
    expect(scoresOf(await compare(folder, { metrics, references, ratings: sheet }))).toEqual(EXPECTED);

    const changed = rows.map((row) => ({ ...row, response: `${row.response}!` }));
    await expect(compare(changed, { metrics, ratings: sheet })).rejects.toThrow(
      /the input that the study was drawn from/,
    );
  });

  test('is joined once to several saved runs and files', async () => {
    const { sheet } = await study(outputs(10), { items: 8 });
    const runs = NAMES.slice(0, 2).map((name) => join(scratch(), name));
    for (const [place, out] of runs.entries()) await score(outputs(10, [NAMES[place]]), { metrics: 'length', out });
    const input = [...runs, write('third.jsonl', outputs(10, NAMES.slice(2)))];
    const result = await compare(input, { metrics, ratings: writeCsv('sheet.csv', filled(sheet)) });
    expect(scoresOf(result)).toEqual(EXPECTED);
    expect(result.notes.join()).not.toContain('match no turn');
  });

  test('may lie in the folder of the input', async () => {
    const folder = scratch();
    write('outputs.jsonl', outputs(4), folder);
    const returned = join(folder, 'returned');
    mkdirSync(returned);
    writeCsv('sheet.csv', filled((await study(outputs(4))).sheet), returned);
    expect((await ratings(folder, { ratings: returned })).agreement).toMatchObject([{ items: 12, ratings: 36 }]);
  });

  test('gives no rating to a system that was left out of the study, though its replies are the same', async () => {
    const rows = ['a/bot', 'b/bot'].flatMap((system) => times(3, (id) => ({ system, id, response: 'Warm words' })));
    const sheet = writeCsv('sheet.csv', filled((await study(rows, { systems: 'b/bot' })).sheet));
    expect(scoresOf(await compare(rows, { metrics, ratings: sheet }))).toEqual({ 'a/bot': null, 'b/bot': 5 });
  });

  test('tells apart equal replies, of one system or of two', async () => {
    const rows = ['a', 'b'].flatMap((system) => times(6, () => ({ system, response: 'I see.' })));
    const { sheet } = await study(rows, { items: 4, raters: 1, pairBy: 'order' });
    const file = writeCsv(
      'sheet.csv',
      sheet.map((row) => ({ ...row, 'rating.quality': 3 })),
    );
    const result = await compare(rows, { metrics, ratings: file });
    expect(result.rows.map((row) => row.undefined)).toEqual([{ no_rating: 2 }, { no_rating: 2 }]);
  });

  test('covers every seed of a system', async () => {
    const rows = [
      ...outputs(12, NAMES.slice(0, 1)),
      ...[1, 2].flatMap((agent) => outputs(12, ['yak_ours']).map((row) => ({ ...row, agent }))),
    ];
    const sheet = writeCsv('sheet.csv', filled((await study(rows)).sheet));
    expect((await compare(rows, { metrics, ratings: sheet, paper: true })).rows[0]).toMatchObject({
      score: 5,
      seeds: 2,
    });
  });

  test('rates whole dialogs where the rubric asks about them', async () => {
    const chat = (text) =>
      ['Hi', text, 'And?', 'Bye'].map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }));
    const rows = ['Warm', 'Plain'].flatMap((system) =>
      times(3, (dialog) => ({ system, dialog, messages: chat(system) })),
    );
    const { sheet } = await study(rows, { rubric: 'overall', raters: 2 });
    expect(sheet).toHaveLength(12);
    const file = writeCsv(
      'sheet.csv',
      sheet.map((row) => ({
        ...row,
        'rating.overall': POINTS[/^Assistant: (\w+)\nUser: And\?/.exec(row.response)[1]],
      })),
    );
    expect((await compare(rows, { metrics: 'rating.overall', ratings: file })).rows).toMatchObject([
      { system: 'Warm', score: 5, dialogs: 3 },
      { system: 'Plain', score: 2, dialogs: 3 },
    ]);
    expect((await ratings(file)).agreement).toMatchObject([{ rated: 'dialog', items: 6 }]);
  });

  test('is read as Mechanical Turk exports it, with the worker as the rater', async () => {
    const { sheet } = await study(outputs(4), { raters: 2 });
    const rows = sheet.map(({ item, rater, response }) => ({
      ...{
        MaxAssignments: 1,
        WorkerId: `W${rater.at(-1)}`,
        AssignmentStatus: rater === 'rater-2' ? 'Rejected' : 'Approved',
        WorkTimeInSeconds: 20,
        'Input.item': item,
        'Input.rater': rater,
      },
      'Input.rating.quality': '',
      'Answer.rating.quality': pointsOf(response),
    }));
    expect(await ratings(outputs(4), { ratings: writeCsv('batch.csv', rows) })).toMatchObject({
      agreement: [{ dimension: 'quality', items: 12 }],
      notes: expect.arrayContaining([expect.stringMatching(/rejected assignments.*: 12 /)]),
      raters: [{ rater: 'W1', count: 12, time: 20 }, { rater: 'W2' }],
    });
  });
});

describe('a pairwise study', () => {
  test('balances the sides, and its votes are counted beside the input', async () => {
    const input = write('outputs.jsonl', outputs(20));
    const { sheet } = await study(input, { pairwise: true, items: 8 });
    const orders = sheet.map((row) => [row.rater, pointsOf(row.response_a), pointsOf(row.response_b)].join());
    expect([...new Set(orders)].map((order) => orders.filter((each) => each === order).length)).toEqual(
      times(18, () => 4),
    );

    const votes = sheet.map((row) => ({
      ...row,
      'winner.quality': pointsOf(row.response_a) > pointsOf(row.response_b) ? 'a' : 'b',
    }));
    const file = writeCsv('votes.csv', votes);
    const { pairs, agreement, rows } = await ratings([input, file]);
    expect(pairs.map(({ a, b, wins, ties, losses, items, p }) => [a, b, wins, ties, losses, items, p])).toEqual([
      ['yak_ours', 'xerus_rival', 24, 0, 0, 8, expect.closeTo(2 / 256, 12)],
      ['yak_ours', 'zebra_base', 24, 0, 0, 8, expect.closeTo(2 / 256, 12)],
      ['xerus_rival', 'zebra_base', 24, 0, 0, 8, expect.closeTo(2 / 256, 12)],
    ]);
    expect(agreement).toMatchObject([{ dimension: 'quality', rated: 'pair', items: 24, alpha: { nominal: 1 } }]);
    expect(rows.map(({ strength }) => strength)).toEqual([null, null, null]);
    await expect(ratings(file)).rejects.toThrow(/give its input too/);
    await expect(compare(input, { metrics: 'length', ratings: file })).rejects.toThrow(/these are votes/);
  });
});
