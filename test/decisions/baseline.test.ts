import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { UNOBSERVED } from '../../src/observer.js';
import { readCorpus } from '../../src/readers/read.js';
import { dialeval } from '../support/cli.js';
import { data, describeWithData, ROOT, scratch, write } from '../support/files.js';
import { JUDGE, judged, score, noise, times } from './rows.js';

async function against(before, now, options = {}, baselineOptions = JUDGE) {
  const out = join(scratch(), 'run');
  await score(before, { ...baselineOptions, out });
  return (await score(now, { baseline: out, ...options })).baseline;
}

describe('a baseline', () => {
  const before = judged('old', times(100, noise));
  const shifted = (drop, spread = 0.1) =>
    judged(
      'new',
      times(100, (row) => noise(row) - drop + spread * (noise(row, 1) - 0.5)),
    );

  test('fails on a significant drop, and lists the turns that fell most', async () => {
    const now = shifted(0.05);
    now[7].judge -= 0.3;
    const { passed, rows } = await against(before, now);
    expect(passed).toBe(false);
    expect(rows[0]).toMatchObject({
      system: 'new',
      metric: 'meta.judge',
      paired: 100,
      paired_by: 'id',
      test: 'paired',
    });
    expect(rows[0].fell[0]).toMatchObject({ dialog: 'q7', baseline: before[7].judge, value: now[7].judge });
  });

  test.each([
    ['within the tolerance', shifted(0.05), { tolerance: 0.06 }],
    ["within the metric's own tolerance", shifted(0.05), { tolerance: [0, 'meta.judge=0.06'] }],
    ['that noise explains', shifted(0.05, 3), {}],
    ['that is a gain', shifted(-0.05), {}],
    ['of the size of rounding', shifted(1e-8, 0), {}],
  ])('passes a change %s', async (_, now, options) => {
    expect((await against(before, now, options)).passed).toBe(true);
  });

  test('takes a rise for a regression where lower is better', async () => {
    const lower = { ...JUDGE, set: ['meta.judge.direction=lower'] };
    expect((await against(before, shifted(-0.05), {}, lower)).passed).toBe(false);
  });

  test('states the drop that a paired t-test would find four times in five', async () => {
    const now = judged(
      'new',
      times(100, (row) => noise(row) + (row % 2 ? 0.1 : -0.1)),
    );
    const [{ detectable }] = (await against(before, now)).rows;
    expect(detectable / ((2.8 * 0.1) / Math.sqrt(100))).toBeCloseTo(1, 0.7);
  });

  test('gives p = 1 against itself', async () => {
    const [row] = (await against(before, before.toReversed())).rows;
    expect(row).toMatchObject({ p: 1, passed: true });
    expect(row.detectable).toBeGreaterThan(0);
  });

  test.each([
    ['rows are left out', before.slice(20)],
    ['values are left out', before.map((row, place) => (place < 20 ? { ...row, judge: undefined } : row))],
    ['no row pairs', before.map((row) => ({ ...row, id: undefined, context: row.id }))],
  ])('fails where %s, unless --min-coverage allows it', async (_, now) => {
    expect((await against(before, now)).passed).toBe(false);
    expect((await against(before, now, { minCoverage: 0 })).passed).toBe(true);
  });

  test('fails a system that it does not know', async () => {
    const { turns } = await against(before, [...before, ...shifted(0)]);
    expect(turns).toMatchObject([{ passed: true }, { system: 'new', passed: false }]);
  });

  test('fails where no shared metric has a direction', async () => {
    expect(await against(before, before, { metrics: 'length' })).toMatchObject({
      passed: false,
      reason: expect.stringContaining('nothing was checked'),
    });
  });

  test('is refused with another signature, unless that is waived', async () => {
    const rows = times(20, (id) => ({ id, response: `Reply ${id}`, reference: `reply ${id}` }));
    const [saved, other] = [{ metrics: 'bleu_1' }, { set: ['bleu_1.lowercase=true'] }];
    await expect(against(rows, rows, other, saved)).rejects.toThrow(
      /lowercase: true against false.*--ignore-signatures/,
    );
    expect((await against(rows, rows, { ...other, ignoreSignatures: true }, saved)).rows).toMatchObject([
      { delta: expect.closeTo(0.5), passed: true },
      { metric: 'failed' },
    ]);
  });

  test('compares counts across two vocabularies', async () => {
    const replies = (vocabulary) => times(40, (id) => ({ id, response: `w${id % vocabulary} v${id % vocabulary}` }));
    const { rows } = await against(replies(40), replies(4).toReversed(), {}, { metrics: 'distinct_1' });
    expect(rows).toMatchObject([{ baseline: 1, value: 0.1, passed: false }, { metric: 'failed' }]);
  });
});

test('a failed gate exits 1, and still writes JUnit and Markdown in which text stays text', () => {
  const folder = scratch();
  const file = write('bot.jsonl', [{ system: '<script>a|b\u001b[31m', response: '50% & _x_ ]]> "q"' }]);
  const [junit, summary] = ['reports/junit.xml', 'summary.md'].map((name) => join(folder, name));
  const gates = ['--gate', 'min(length)>9', '--gate', 'length>1'];
  expect(
    dialeval(['score', file, '--metrics', 'length', ...gates, '--junit', junit, '--summary', summary]).status,
  ).toBe(1);
  const [xml, markdown] = [junit, summary].map((path) => readFileSync(path, 'utf8'));
  expect(xml).toContain('<testsuites name="dialeval" tests="2" failures="1" errors="0">');
  expect(xml).toContain('name="min(length)&gt;9 on &lt;script&gt;a|b\\u001b[31m"');
  expect(xml).toContain('50% &amp; _x_ ]]&gt; &quot;q&quot;');
  expect(markdown).toMatch(/^## dialeval: FAILED/);
  expect(markdown).toContain('&lt;script&gt;a\\|b');
  expect(markdown).toContain('50% &amp; \\_x\\_');
  expect(xml + markdown).not.toContain('\u001b');
});

describeWithData('copies of a real file', () => {
  test('exit 1 if worsened, 0 if reordered, and 2 if broken', async () => {
    const original = data('styemp-results/StyEmp.csv');
    const { turns } = await readCorpus(original, {}, UNOBSERVED);
    const rows = turns.map(({ response, references }) => ({ response, reference: references }));
    const run = join(scratch(), 'run');
    expect(dialeval(['score', original, '--metrics', 'rouge_l,bleu_2,distinct_2', '--out', run]).status).toBe(0);
    const status = (content) => dialeval(['score', write('copy.jsonl', content), '--baseline', run]).status;
    expect(status(rows.map((row, place) => (place % 10 ? row : { ...row, response: 'Okay.' })))).toBe(1);
    expect(status(rows.toReversed())).toBe(0);
    expect(status([...rows, { reference: 'no response' }])).toBe(2);
  }, 60_000);
});

const hasActionlint = spawnSync('actionlint', ['-version']).status === 0;
(hasActionlint ? test : test.skip)('the GitHub Actions example passes actionlint', () => {
  const result = spawnSync('actionlint', [join(ROOT, 'examples/ci/dialeval.yml')], { encoding: 'utf8' });
  expect(result).toMatchObject({ status: 0, stdout: '' });
});
