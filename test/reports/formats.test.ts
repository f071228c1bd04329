import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { scoreLazily } from '../../src/commands/score.js';
import { FORMATS } from '../../src/reports/formats/index.js';
import { scoreOutput } from '../../src/reports/views/score.js';
import { EXAMPLE } from '../support/scores.js';

async function printed(input, options, format) {
  return [...(await FORMATS[format]())(scoreOutput(await scoreLazily(input, options)))].join('');
}

const NAMES = ['<script>', '=cmd()', 'a|b', '50% & _x_', '\x1b[31mred', 'two\nlines, "quoted"'];
const hostile = NAMES.map((system) => ({ system, response: 'one two' }));
const of = (format) => printed(hostile, { metrics: 'length' }, format);

test('JSON gives names back as they were', async () => {
  expect(JSON.parse(await of('json')).rows.map(({ system }) => system)).toEqual(NAMES);
});

test('CSV keeps one record a row, and no formula', async () => {
  expect(parse(await of('csv'), { columns: true }).map(({ system }) => system)).toEqual(
    NAMES.with(1, "'=cmd()").with(4, '\\u001b[31mred'),
  );
});

test('Markdown and LaTeX escape their own markup', async () => {
  const cells = (text, pattern) => Array.from(text.matchAll(pattern), ([, cell]) => cell).slice(0, 4);
  expect(cells(await of('markdown'), /^\| (.*) \| 1 \|/gm)).toEqual([
    '&lt;script&gt;',
    '=cmd()',
    'a\\|b',
    '50% &amp; \\_x\\_',
  ]);
  expect(cells(await of('latex'), /^(.*) & 1 &/gm)).toEqual([
    '\\textless{}script\\textgreater{}',
    '=cmd()',
    'a\\textbar{}b',
    '50\\% \\& \\_x\\_',
  ]);
});

test('LaTeX makes no dash or other sign of two characters, and opens a quotation', async () => {
  const rows = [{ system: 'w/o "style" --fast?`', response: 'one' }];
  expect(await printed(rows, { metrics: 'length' }, 'latex')).toContain(
    'w/o \\textquotedblleft{}style\\textquotedblright{} -{}-fast?\\textasciigrave{} & 1',
  );
});

test('LaTeX sets signs and single Greek letters as mathematics, and leaves Greek words alone', async () => {
  const rows = ['ours, λ ≥ 0.5', 'καλή μέρα'].map((system) => ({ system, response: 'one' }));
  const text = await printed(rows, { metrics: 'length' }, 'latex');
  expect(text).toContain('ours, $\\lambda$ $\\geq$ 0.5 & 1');
  expect(text).toContain('καλή μέρα & 1');
});

test.each(Object.keys(FORMATS))('%s holds no terminal escape, and says that it is a sample', async (format) => {
  const text = await printed(hostile, { metrics: 'length', sample: 5 }, format);
  expect(text).not.toContain('\x1b');
  expect(text).toMatch(/sample/);
});

test.each(['system', 'turn'])('twenty metrics fit 80 columns at %s level, with every value', async (level) => {
  const names = Array.from({ length: 20 }, (_, n) => `a_long_field_${n}`);
  const rows = ['first', 'a system whose name is much longer than anyone would want to read in a narrow table'].map(
    (system) => ({
      system,
      response: 'x',
      ...Object.fromEntries(names.map((name, n) => [name, n + 0.5])),
    }),
  );
  const text = await printed(rows, { metrics: names.map((name) => `meta.${name}`), level }, 'table');
  expect(Math.max(...text.split('\n').map(({ length }) => length))).toBeLessThanOrEqual(80);
  expect(text.match(/\d+\.5000/g)).toHaveLength(40);
});

test("the styemp preset shows people the paper's scale, and machines plain values", async () => {
  const args = [[{ response: 'i see i see' }], { preset: 'styemp', metrics: 'distinct_1' }];
  expect(await printed(...args, 'markdown')).toMatch(/\| D1 \|[^]*\| 50\.00 \|/);
  expect(await printed(...args, 'csv')).toBe('system,turns,distinct_1\ninput,1,0.5\n');
});

test('intervals are columns in CSV', async () => {
  const [row] = parse(await printed(EXAMPLE, { metrics: 'length', intervals: true }, 'csv'), {
    columns: true,
    cast: true,
  });
  expect(row.length_low).toBeLessThan(row.length);
  expect(row.length_high).toBeGreaterThan(row.length);
});
