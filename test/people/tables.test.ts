import { describe, expect, test } from '@jest/globals';
import { compare, correlate, ratings } from '../../src/index.js';
import { correlationOutput } from '../../src/reports/views/correlations.js';
import { compareOutput } from '../../src/reports/views/leaderboard.js';
import { ratingsOutput } from '../../src/reports/views/ratings.js';
import { write } from '../support/files.js';
import { bodyOf, printed, times } from './support.js';

const comparison = async (rows, options, format = 'markdown') =>
  printed(compareOutput(await compare(rows, { paper: true, ...options }), format as 'latex'), format);

describe('compare --paper', () => {
  const rows = ['a', 'b'].flatMap((system) =>
    times(40, (id) => ({
      system,
      id,
      response: `reply ${id}`,
      ...(id < 8 && { ratings: { empathy: system === 'a' ? [4 + (id % 2), 4] : [2, 3] } }),
    })),
  );

  test('marks the highest rating, and gives the n of each column', async () => {
    const table = await comparison(rows, { metrics: 'rating.empathy,length' });
    expect(bodyOf(table)).toEqual([
      '| System | Empathy ↑ | Length |',
      '| a | **4.25**† | 2.0000 |',
      '| b | 2.50 | 2.0000 |',
    ]);
    expect(table).toContain('on n = 8 turns per system for Empathy; n = 40 turns per system for Length.');
  });

  test('promises no marks where no column has a direction', async () => {
    expect(await comparison(rows, { metrics: 'rating.empathy', set: 'rating.empathy.direction=none' })).not.toMatch(
      /bold|†/,
    );
  });

  test('counts dialogs for a rating of dialogs', async () => {
    const turns = times(6, (row) => ({
      dialog: row >> 1,
      turn: row % 2,
      response: 'Hi',
      dialog_ratings: { overall: 3 },
    }));
    expect(await comparison(turns, { metrics: 'rating.overall' })).toContain('n = 3 dialogs per system');
  });

  test('names the tests that were unpaired', async () => {
    const apart = times(8, (id) => ({ system: 'c', id: 100 + id, response: 'Hi', ratings: { empathy: 1 + (id % 2) } }));
    expect(await comparison([...rows, ...apart], { metrics: 'rating.empathy' })).toMatch(
      /unpaired, .*: a against c in Empathy; b against c in Empathy\./,
    );
  });

  test('groups the headings', async () => {
    const options = { metrics: 'distinct_1,distinct_2,length,rating.empathy' };
    expect(await comparison(rows, options, 'latex')).toContain(
      ' & \\multicolumn{2}{c}{Diversity} &  & \\multicolumn{1}{c}{Human ratings} \\\\\n\\cmidrule(lr){2-3} \\cmidrule(lr){5-5}\nSystem & Distinct-1',
    );
  });
});

test('correlate --paper has metrics by data sets and dimensions, with the mean and marks', async () => {
  // Length follows `fluent` and opposes `brief`. The judge follows `brief`, but for one swap: rho = 1 - 6 * 2 / (12 * 143).
  const set = (name, ratingsOf) =>
    write(
      name,
      times(12, (id) => ({
        id,
        response: 'word '.repeat(id + 1),
        judge: id < 2 ? id - 1 : -id,
        ratings: ratingsOf(id),
      })),
    );
  const files = [set('chat.jsonl', (id) => ({ fluent: id, brief: -id })), set('help.jsonl', (id) => ({ fluent: id }))];
  const result = await correlate(files, { metrics: 'meta.judge', paper: true });
  const markdown = await printed(correlationOutput(result, false, 'markdown'), 'markdown');
  expect(bodyOf(markdown)).toEqual([
    '| Metric | chat: Fluent | chat: Brief | help: Fluent | Mean |',
    '| Judge | −.99\\* | **.99**\\*† | −.99\\* | −.33 |',
    '| Length | **1.00**\\* | −1.00\\* | **1.00**\\* | **.33** |',
  ]);
  expect(markdown).toContain('n = 12 turns for chat, 12 turns for help');
  expect(await printed(correlationOutput(result, false, 'latex'), 'latex')).toContain(
    '\\multicolumn{2}{c}{chat} & \\multicolumn{1}{c}{help} &  \\\\',
  );
});

test('ratings --paper has the wins, ties and losses of each dimension', async () => {
  const votes = times(10, (id) => ({
    id,
    a: 'ours',
    b: 'base',
    'winner.empathy': id < 8 ? 'a' : 'tie',
    'winner.fluency': id < 4 ? 'a' : 'b',
  }));
  const markdown = await printed(ratingsOutput(await ratings(votes), true), 'markdown');
  expect(bodyOf(markdown)).toEqual([
    '| Comparison | Empathy: Win | Empathy: Tie | Empathy: Loss | Fluency: Win | Fluency: Tie | Fluency: Loss |',
    '| ours vs. base | **80.0**† | 20.0 | 0.0 | 40.0 | 0.0 | **60.0** |',
  ]);
  expect(markdown).toMatch(/10 votes on n = 10 items.*sign test/);
});
