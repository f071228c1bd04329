import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { tableFromIPC } from 'apache-arrow';
import { correlate } from '../../src/commands/correlate.js';
import { dialeval } from '../support/cli.js';
import { data, describeWithData, ROOT, scratch, write } from '../support/files.js';
import { REFERENCE, times, words } from './simulation.js';

const X = { metrics: 'meta.x' };
const rowsOf = (x, y, more = {}) =>
  x.map((value, i) => ({
    dialog: `d${i}`,
    response: words(1 + (i % 3)),
    x: value,
    ratings: { q: y[i] ?? [] },
    ...more,
  }));
const rowOf = (result, metric = 'meta.x') => result.rows.find((row) => row.metric === metric);
const close = (values, digits = 9) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, digits)]));

describe('correlate', () => {
  test.each(REFERENCE.correlations)('matches SciPy on $name', async ({ x, y, expected, pearson_ci: ci }) => {
    expect(rowOf(await correlate(rowsOf(x, y), X))).toMatchObject({
      ...close(expected),
      pearson_ci: ci.map((bound) => expect.closeTo(bound, 9)),
    });
  });

  test('holds length constant as pingouin does', async () => {
    const { x, y, words: lengths, partial, partial_p } = REFERENCE.partial;
    const rows = rowsOf(x, y).map((row, i) => ({ ...row, response: words(lengths[i]) }));
    const result = await correlate(rows, { ...X, partial: 'length' });
    expect(rowOf(result)).toMatchObject(close({ partial, partial_p }));
    expect(rowOf(result, 'length').partial).toBeNull();
  });

  test('ranks ties alike in any order, and gives a reason where there is no correlation', async () => {
    const x = [0.2, 0.4, 0.4, 0.9, 0.7];
    const rows = rowsOf(x, [3, 3, 4, 5, 3]);
    for (const order of [rows, rows.toReversed()])
      expect(rowOf(await correlate(order, X)).spearman).toBeCloseTo(0.573539, 6);
    expect(rowOf(await correlate(rowsOf(x, [3, 3, 3, 3, 3]), X))).toMatchObject({
      spearman: null,
      reason: 'constant_rating',
    });
    expect(rowOf(await correlate(rows.slice(0, 2), X))).toMatchObject({ n: 2, p: null, reason: 'too_few_items' });
  });

  test('counts the rated turns that a metric has no value for', async () => {
    const rows = rowsOf([1, 2, 3, 4], [1, 2, 3, 4]).map((row, i) => (i > 0 ? { ...row, reference: 'word' } : row));
    expect(rowOf(await correlate(rows, { metrics: 'rouge_l' }), 'rouge_l')).toMatchObject({
      n: 3,
      undefined: { no_reference: 1 },
    });
  });

  test('averages by data set and by column, and pools only on request', async () => {
    const first = rowsOf([1, 2, 3], []).map((row) => ({ ...row, system: 's', ratings: { p: row.x, q: row.x } }));
    const second = rowsOf([4, 5, 6], [6, 5, 4], { system: 's' });
    const { means, datasets } = await correlate([write('a.jsonl', first), write('b.jsonl', second)], X);
    expect(means.find(({ metric }) => metric === 'meta.x')).toMatchObject(close({ by_dataset: 0, by_column: 1 / 3 }));
    expect(datasets.filter(({ metric }) => metric === 'meta.x')).toMatchObject([
      { dataset: 'a', spearman: 1 },
      { dataset: 'b', spearman: -1 },
    ]);

    const files = [
      write('a.jsonl', first),
      write(
        'b.jsonl',
        second.map((row) => ({ ...row, system: 't' })),
      ),
    ];
    const pooled = await correlate(files, { ...X, pool: true });
    expect(pooled.rows.find(({ dimension }) => dimension === 'q')).toMatchObject({
      dataset: 'pooled',
      n: 6,
      ...close({ spearman: 27 / 35 }),
    });
  });

  describe('with turn and dialog ratings of one name', () => {
    // Longer turns are rated higher, and longer dialogs lower.
    const rows = times(12, (i) => ({
      system: `s${Math.floor(i / 4)}`,
      agent: `a${Math.floor(i / 2)}`,
      dialog: `d${i}`,
      ratings: { q: -i },
      messages: [1, 2].flatMap((turn) => [
        { role: 'user', content: 'Hi' },
        { role: 'assistant', content: words(2 * i + turn), ratings: { q: 2 * i + turn } },
      ]),
    }));

    test.each([
      [undefined, 24, 12],
      ['dialog', 12, 12],
      ['agent', 6, 6],
      ['system', 3, 3],
    ])('they never mix at level %s', async (level, ofTurns, ofDialogs) => {
      expect((await correlate(rows, { metrics: 'length', level })).rows).toMatchObject([
        { rated: 'turn', level: level ?? 'turn', n: ofTurns, spearman: 1 },
        { rated: 'dialog', level: level ?? 'dialog', n: ofDialogs, spearman: -1 },
      ]);
    });

    test('dialog ratings do not reach down to turns', async () => {
      const result = await correlate(rows, { metrics: 'length', level: 'turn' });
      expect(result.rows).toMatchObject([{ rated: 'turn', dialogs: 12 }]);
      expect(result.notes.join()).toContain('"q" rate whole dialogs');
    });
  });

  test("each group's rows are those of the group alone", async () => {
    const { x, y } = REFERENCE.partial;
    const rows = rowsOf(x, y).map((row, i) => ({ ...row, topic: i % 2 ? 'odd' : 'even' }));
    const grouped = await correlate(rows, { ...X, by: 'meta.topic' });
    const alone = await correlate(
      rows.filter(({ topic }) => topic === 'odd'),
      X,
    );
    for (const part of ['rows', 'means', 'pairs', 'ceilings']) {
      expect(grouped[part].filter(({ group }) => group === 'odd')).toEqual(
        alone[part].map((row) => ({ ...row, group: 'odd' })),
      );
    }
  });

  test('a metric where lower is better wins with a negative correlation', async () => {
    const y = times(30, (i) => i);
    const rows = rowsOf(
      y.map((rating) => (rating % 4) - rating),
      y,
    ).map((row) => ({ ...row, z: row.x }));
    const result = await correlate(rows, { metrics: 'meta.x,meta.z', set: 'meta.x.direction=lower', pairs: true });
    expect(result.means.map(({ metric, rank }) => [metric, rank])).toEqual([
      ['meta.x', 1],
      ['length', 2],
      ['meta.z', 3],
    ]);
    expect(result.pairs.map(({ a, b, delta, p_adjusted: p }) => [a, b, Math.sign(delta), p < 0.05])).toEqual([
      ['meta.x', 'meta.z', 1, true],
      ['meta.x', 'length', 1, true],
      ['meta.z', 'length', -1, true],
    ]);
  });

  test('unrated input is refused before any model is looked for', async () => {
    const options = { metrics: 'bertscore', set: 'bertscore.model=./no-such-model', offline: true };
    await expect(correlate([{ response: 'a', reference: 'b' }], options)).rejects.toThrow('no human ratings');
  });
});

describe('outside scores', () => {
  const rated = times(4, (i) => ({ dialog: `00${i}`, response: words(4 - i), ratings: { Up: i, Down: -i } }));
  const csv = (name, lines) => write(name, `dialogue_id,score\n${lines.join('\n')}\n`);
  const rising = times(4, (i) => `00${i},${i}`);

  test('are ranked by their mean, a dimension of their own going first, and gaps get no rank', async () => {
    const scores = [
      csv('plain.csv', [...rising, 'other,1']),
      csv('split.csv', [...rising, ...times(4, (i) => `00${i}|down,${-i}`)]),
      csv(
        'picky.csv',
        times(3, (i) => `00${i}|Up,${i}\n00${i}|Down,${-i}`),
      ),
    ];
    const { means, notes, rows } = await correlate(rated, { scores });
    expect(means.map(({ metric, by_dataset, rank }) => [metric, by_dataset, rank])).toEqual([
      ['external.split', 1, 1],
      ['external.plain', 0, 2],
      ['length', 0, 2],
      ['external.picky', 1, null],
    ]);
    expect(rows.find(({ metric }) => metric === 'external.picky')).toMatchObject({ n: 3, missing: 1 });
    expect(notes.join()).toContain('"other"');
  });

  test('read the same from a spreadsheet export and from JSON Lines', async () => {
    const scores = [
      write('sheet.csv', `\ufeffDialogue_ID;Score\r\n${times(4, (i) => `00${i};0,${i}`).join('\r\n')}`),
      write(
        'judge.jsonl',
        times(4, (i) => ({ id: `00${i}`, score: i / 10, model: 'a judge' })),
      ),
    ];
    const { rows } = await correlate(rated, {
      scores,
      metrics: 'external.judge',
      set: 'external.judge.direction=lower',
    });
    expect(rows.slice(0, 2)).toMatchObject(times(2, () => ({ n: 4, pearson: expect.closeTo(1, 12) })));
  });

  test("join turns by system and number, and a dialog's score is no turn's", async () => {
    const turns = times(8, (i) => ({
      system: `s${i >> 2}`,
      dialog: `d${(i >> 1) % 2}`,
      turn: i % 2,
      response: 'a',
      ratings: { q: i },
    }));
    const scoresOf = (rows) =>
      write(
        'judge.jsonl',
        rows.map(({ ratings, ...keys }) => ({ ...keys, score: ratings.q })),
      );
    expect((await correlate(turns, { scores: scoresOf(turns) })).rows[0]).toMatchObject({ n: 8, spearman: 1 });

    const scores = scoresOf(turns.filter(({ turn }) => turn).map((row) => ({ ...row, turn: undefined })));
    expect((await correlate(turns, { scores })).rows[0]).toMatchObject({ n: 0, missing: 8 });
    expect((await correlate(turns, { scores, level: 'dialog' })).rows[0]).toMatchObject({ n: 4, spearman: 1 });
    await expect(correlate(turns, { scores: csv('vague.csv', ['d0,1']) })).rejects.toThrow(/vague.csv:2: .*"system"/);
  });

  test.each([
    ['dialogue_id,score\n000,1\n000,2', /:3: a second score for "000"/],
    ['dialogue_id,score\n000,good', /:2: the score "good" is not a number/],
    ['dialogue_id,grade\n000,1', /"score" is missing \(found "dialogue_id", "grade"\)/],
    ['dialogue_id,score\n7,1', /no row names a dialog/],
  ])('%j is refused', async (text, message) => {
    await expect(correlate(rated, { scores: write('bad.csv', text) })).rejects.toThrow(message);
  });

  test('a submission needs no ratings, and scores as its metrics do', async () => {
    const submission = join(scratch(), 'team.csv');
    const unrated = rated.map(({ dialog, response }, x) => ({ dialog, response, x }));
    await correlate(unrated, { ...X, submission, submit: ['length', 'Up=meta.x'] });
    expect(readFileSync(submission, 'utf8')).toMatch(/^dialogue_id,score\n000,4\n000\|Up,0\n001,3\n/);
    expect((await correlate(rated, { scores: submission })).means[0]).toMatchObject({
      metric: 'external.team',
      by_dataset: 1,
    });
    await expect(correlate(unrated, { metrics: 'meta.x,distinct_1', submission })).rejects.toThrow('--submit');
  });
});

describe('the command', () => {
  const example = join(ROOT, 'examples/support-bots.jsonl');

  test('fits 80 columns, and always shows length', () => {
    const { status, stdout } = dialeval([
      'correlate',
      example,
      '-m',
      'emotional_entropy,rouge_l',
      '--partial',
      'length',
      '--pairs',
    ]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^length +48 /m);
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  test('saves the values of the JSON as Arrow', async () => {
    const out = join(scratch(), 'tables');
    const { rows } = await correlate(example, { metrics: 'rouge_l', out });
    const saved = tableFromIPC(readFileSync(join(out, 'correlations.arrow'))).toArray();
    expect(saved.map((row) => [row.metric, row.spearman, row.ci_low])).toEqual(
      rows.map((row) => [row.metric, row.spearman, row.ci[0]]),
    );
  });
});

describeWithData('public ratings', () => {
  test('length on the ten DSTC10 sets', async () => {
    const { datasets } = await correlate(data('rated/dstc10-dev'), { metrics: 'length' });
    const expected = [0, -0.234, -0.215, -0.09, -0.038, 0.222, 0.079, 0.153, -0.102, 0.226];
    expect(datasets.map(({ spearman }) => spearman)).toEqual(expected.map((value) => expect.closeTo(value, 3)));
  });

  test('the DSTC9 bots, pooled at system level', async () => {
    const { rows } = await correlate(data('rated/dstc9'), { metrics: 'length', pool: true, level: 'system' });
    expect(rows).toMatchObject(
      times(11, () => ({ n: 11, level: 'system', rated: 'dialog', spearman: expect.any(Number) })),
    );
  }, 20_000);
});

test('a constant stays constant when dialogs of different lengths are averaged', async () => {
  const rows = times(8, (dialog) =>
    times(dialog + 1, () => ({ dialog, response: 'a', x: 0.1, dialog_ratings: { q: dialog } })),
  );
  expect(rowOf(await correlate(rows.flat(), X)).spearman).toBeNull();
});

test('large values that differ only in their last digits are not tied', async () => {
  const rows = [1, 2, 3, 4, 5].map((step) => ({
    response: 'a',
    x: 1_700_000_000_000 + step / 2,
    ratings: { good: step },
  }));
  expect((await correlate(rows, { metrics: 'meta.x' })).rows[0].spearman).toBeCloseTo(1, 12);
});
