import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { compare } from '../../src/commands/compare.js';
import { report } from '../../src/commands/report.js';
import { score } from '../../src/commands/score.js';
import { shortNames } from '../../src/reports/page/names.js';
import { times, words } from '../meta/simulation.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';

/** The page's data, and all its text with that data unpacked. */
function read(page) {
  const [summary, packed] = ['summary', 'detail'].map(
    (id) => new RegExp(`id="${id}".*?>(.*?)</script>`).exec(page)?.[1],
  );
  const unpacked = packed && gunzipSync(Buffer.from(packed, 'base64')).toString();
  return { summary: JSON.parse(summary), detail: unpacked && JSON.parse(unpacked), text: page + unpacked };
}

const turnsOf = ({ agents }) => agents.flatMap(({ dialogs }) => dialogs.flatMap(({ turns }) => turns));

test('a large run shows the same sample of every system, says so, and measures all turns', async () => {
  const rows = times(60_000, (i) => {
    // The second system's dialogs come in the opposite order.
    const dialog = (i >> 1) % 300;
    return { system: `s${i % 2}`, dialog: `d${i % 2 ? 299 - dialog : dialog}`, response: words(1 + (i % 2)) };
  });
  const { summary, detail } = read(await report(rows, { metrics: 'length' }));
  expect(summary.notes.join()).toContain('50000 of 60000 turns');
  expect(detail.histograms[0].counts.map((counts) => counts.slice(0, 2))).toEqual([
    [0, 30_000],
    [30_000, 0],
  ]);
  const [first, second] = detail.systems.map(({ agents }) => agents[0].dialogs.map(({ name }) => name).sort());
  expect(first).toHaveLength(250);
  expect(second).toEqual(first);
});

test.each([
  ['the whole gold history', [['a'], ['a', 'gold 1', 'b'], ['a', 'gold 1', 'b', 'gold 2', 'c']], ['a', 'b', 'c']],
  ['its own history', [['a'], ['a', 'own 1', 'b'], ['a', 'own 1', 'b', 'own 2', 'c']], ['a', 'b', 'c']],
  ['the last three utterances', [['a'], ['a', 'gold 1', 'b'], ['b', 'gold 2', 'c']], ['a', 'b', 'c']],
  ['a history that is no reference', [['a'], ['a', 'x', 'b'], ['a', 'x', 'b', 'y', 'c']], ['a', 'x', 'b', 'y', 'c']],
  ['a prompt that the partner repeats', [['yes'], ['yes'], ['yes']], ['yes', 'yes', 'yes']],
])('rows that carry %s show each utterance once', async (_, contexts, shown) => {
  const rows = contexts.map((context, i) => ({
    dialog: 'd',
    context,
    response: `own ${i + 1}`,
    reference: `gold ${i + 1}`,
  }));
  const { detail } = read(await report(rows, { metrics: 'length' }));
  expect(turnsOf(detail.systems[0]).flatMap(({ before }) => before.map(([text]) => detail.texts[text]))).toEqual(shown);
});

test('turns that answer the same id have the same item, whichever systems have them', async () => {
  const ids = { a: [1, 2], b: [3, 2, 4], c: [4, 1, 5] };
  const rows = Object.entries(ids).flatMap(([system, own]) => own.map((id) => ({ system, id, response: `to ${id}` })));
  const { detail } = read(await report(rows, { metrics: 'length' }));
  const turns = detail.systems.flatMap(turnsOf);
  for (const a of turns) for (const b of turns) expect(a.item === b.item).toBe(a.response === b.response);
});

test.each([
  [['checkpoints/llama/run-1000', 'checkpoints/llama/run-2000']],
  [['experiments/seed-1/checkpoint-final', 'experiments/seed-2/checkpoint-final', 'other']],
  [times(4, (i) => `experiments/a${i % 2}/with/a/long/path/b${i >> 1}/checkpoint-final`)],
  [['a b', 'a\nb']],
])('short names stay apart: %j', (names) => {
  const short = shortNames(names, 14);
  expect(new Set(short).size).toBe(names.length);
  for (const name of short) expect(name.length).toBeLessThan(20);
});

describe('a shared task', () => {
  const gold = write(
    'gold.jsonl',
    times(30, (id) => ({ id, context: `hiddenprompt ${id}`, reference: `hiddengold one two ${id}` })),
  );
  const teams = scratch();
  const team = (name, count, response) =>
    write(
      `${name}.jsonl`,
      times(count, (id) => ({ id, response: response(id) })),
      teams,
    );
  team('skipper', 10, (id) => `hiddengold one two ${id}`);
  team('steady', 30, (id) => `hiddenreply one two ${id}`);
  write('broken.jsonl', '{"id": 0, "hiddenfield": "hiddenreply"}\n', teams);
  const options = { references: gold, metrics: 'rouge_l,length' };

  test('is ranked as compare ranks it, with skipped rows as blanks', async () => {
    const { summary } = read(await report(teams, options));
    const { rows } = await compare(teams, options);
    const shown = summary.systems.flatMap(({ name, missing, standings }) =>
      standings.map(({ score, rank }) => [name, score, rank, missing]),
    );
    expect(shown).toEqual(rows.map(({ system, score, rank, missing }) => [system, score, rank, missing]));
    // Three of four words in every row, against all words in a third of the rows.
    expect([shown[0], shown[2]]).toEqual([
      ['steady', expect.closeTo(0.75), 1, 0],
      ['skipper', expect.closeTo(1 / 3), 2, 20],
    ]);
  });

  test('has a page with no text and no value of a single turn', async () => {
    expect(read(await report(teams, options)).text).toMatch(/hiddenprompt[^]*hiddengold/);
    const flags = ['--references', gold, '-m', options.metrics, '--gate', 'min(rouge_l)>0.9', '--no-text'];
    const { summary, detail, text } = read(dialeval(['report', teams, ...flags]).stdout);
    expect(text).not.toMatch(/hidden(prompt|gold|reply|field)/);
    expect(detail).toBeUndefined();
    expect(summary.systems.map(({ name }) => name)).toEqual(['steady', 'skipper']);
    expect(summary.notes).toContain('broken is not ranked, as its file could not be used.');
    expect(summary.verdict.checks.map(({ outcome, turns }) => [outcome, turns])).toEqual(
      times(2, () => ['failed', []]),
    );
  });

  test("compare's folder gets a hint", async () => {
    const out = join(scratch(), 'board');
    await compare(teams, { ...options, out });
    await expect(report(out)).rejects.toThrow(/tables that compare or correlate saved.*dialeval score --out/);
  });
});

describe('with a baseline', () => {
  const rows = (reply) =>
    times(12, (id) => ({ id, context: `I am ann${id}@mail.org`, reference: 'one two three four', ...reply(id) }));
  const leaking = rows(() => ({
    response: "I can't help with bob@mail.org.",
    knowledge: ['Write to eve@mail.org'],
    tool_calls: [{ name: 'find', arguments: { who: 'joe@mail.org' }, result: ['Paid by\n4111111111111111'] }],
  }));
  async function saved() {
    const out = join(scratch(), 'old');
    await score(
      rows(() => ({ response: 'one two three old@mail.org' })),
      { metrics: 'rouge_l,refusal', out },
    );
    return out;
  }

  test.each([
    [{}, false],
    [{ tolerance: 1 }, true],
  ])('the verdict is that of score under %j', async (rules, passed) => {
    const options = { baseline: await saved(), ...rules };
    const { verdict } = read(await report(leaking, options)).summary;
    const result = await score(leaking, options);
    expect([verdict.passed, result.passed]).toEqual([passed, passed]);
    const outcomes = (checks) => checks.map(({ metric, outcome, reason }) => [metric, outcome, reason].join()).sort();
    expect(outcomes(verdict.checks.filter(({ metric }) => metric))).toEqual(outcomes(result.baseline.rows));
  });

  test('personal data is masked in the whole page', async () => {
    const { text, detail } = read(
      await report([...leaking, { id: 12, response: '', error: 'No mailbox kim@mail.org' }], {
        baseline: await saved(),
      }),
    );
    expect(text).not.toMatch(/@mail\.org|4111111111111111/);
    expect(detail.texts.join()).toMatch(/find\(\{"who":"\[an e-mail address #\d+\]"\}\)/);
  });

  test('the page does not overwrite the baseline', async () => {
    const baseline = await saved();
    const out = join(baseline, 'run.json');
    await expect(report(leaking, { baseline, out })).rejects.toThrow('would overwrite');
    expect(JSON.parse(readFileSync(out, 'utf8')).format).toBe('dialeval');
  });
});
