import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { compare, score } from '../../src/index.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';

const plugin = join(ROOT, 'examples/questions.mjs');
const ID = 'custom.questions';
/** Twelve dialogs of two turns. The first turn always asks, and the second does in every third dialog. */
const rowsOf = (mark = '?') =>
  Array.from({ length: 24 }, (_, n) => ({
    dialog: n >> 1,
    topic: n % 2 ? 'second' : 'first',
    response: n % 2 === 0 || n % 6 === 1 ? `Reply ${n}${mark}` : `Reply ${n}.`,
  }));
const INPUT = write('bot.jsonl', rowsOf());
const valuesIn = ({ rows }) => rows.map(({ scores }) => scores[ID]);
const module = (code) => write('plugin.mjs', code);

test('a custom metric has levels, groups, intervals, gates and ranks', async () => {
  const options = { plugin, metrics: ID };
  expect(valuesIn(await score(INPUT, { ...options, level: 'dialog' })).slice(0, 3)).toEqual([1, 0.5, 0.5]);
  expect(valuesIn(await score(INPUT, { ...options, by: 'meta.topic' }))).toEqual([1, 1 / 3]);
  const { rows, passed } = await score(INPUT, { plugin, preset: 'lexical', intervals: true, gate: `${ID}>=0.7` });
  expect([rows[0].scores[ID], passed]).toEqual([2 / 3, false]);
  expect(rows[0].ci[ID]).toEqual([expect.closeTo(0.52, 1), expect.closeTo(0.82, 1)]);
  const ranked = await compare([write('mute.jsonl', rowsOf('.')), INPUT], options);
  expect(ranked.rows.map(({ system, rank }) => [system, rank])).toEqual([
    ['bot', 1],
    ['mute', 2],
  ]);
});

test('its shards merge, and its run opens, without the code', () => {
  const [first, second, out, marker] = ['1', '2', 'all', 'loaded'].map((name) => join(scratch(), name));
  const tracing = module(`import { writeFileSync } from 'node:fs';
    writeFileSync(process.env.MARKER, '');
    export { default } from ${JSON.stringify(plugin)};`);
  for (const [shard, folder] of [
    ['1/2', first],
    ['2/2', second],
  ]) {
    dialevalJson(['score', INPUT, '--plugin', tracing, '-m', ID, '--shard', shard, '--out', folder], {
      env: { MARKER: `${marker}.early` },
    });
  }
  const env = { MARKER: marker };
  expect(dialeval(['merge', first, second, '--out', out], { env }).status).toBe(0);
  expect(valuesIn(dialevalJson(['score', out], { env }))).toEqual([2 / 3]);
  expect(dialeval(['report', out], { env }).stdout).toContain('The share of responses that ask');
  expect(dialeval(['score', INPUT, '--baseline', out], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--plugin FILE'),
  });
  expect(existsSync(marker)).toBe(false);
});

test('it guards against a baseline, unless its code has changed', () => {
  const out = join(scratch(), 'run');
  const code = (version) =>
    `export default { id: '${ID}', direction: 'higher', ${version} score: (turn) => +turn.response.includes('?') };\n`;
  const file = module(code(''));
  const check = (input) => dialeval(['score', input, '--plugin', file, '--baseline', out]).status;
  dialevalJson(['score', INPUT, '--plugin', file, '-m', ID, '--out', out]);
  expect([check(INPUT), check(write('bot.jsonl', rowsOf('.')))]).toEqual([0, 1]);
  writeFileSync(file, code('').replace('\n', '\r\n'));
  expect(check(INPUT)).toBe(0);
  writeFileSync(file, code('version: 7,'));
  expect(check(INPUT)).toBe(2);
  expect(dialevalJson(['score', out, '--plugin', file]).signatures[ID]).toBe(`metric:${ID}|version:1|plugin:7`);
});

test('score is told of the turn, may wait, may give null, and can change nothing', async () => {
  const seen = [];
  const spy = {
    id: 'custom.spy',
    async score(turn) {
      seen.push(JSON.parse(JSON.stringify(turn)));
      turn.meta.tags.push('changed');
      turn.references.length = 0;
      return null;
    },
  };
  const row = { context: ['Hi', 'Hello', 'Help!'], response: 'Sure.', reference: 'Sure.', tags: ['a'] };
  const { rows } = await score([row], { plugin: [spy, { ...spy, id: 'custom.again' }], preset: 'overlap' });
  const context = [
    { role: 'user', content: 'Hi' },
    { role: 'assistant', content: 'Hello' },
    { role: 'user', content: 'Help!' },
  ];
  const told = { response: 'Sure.', prompt: 'Help!', context, references: ['Sure.'], meta: { tags: ['a'] } };
  expect(seen).toMatchObject([told, told]);
  expect(rows[0]).toMatchObject({
    scores: { 'custom.spy': null, rouge_l: 1 },
    undefined: { 'custom.spy': { no_value: 1 } },
  });
});

describe('is exit 2', () => {
  const run = (code) => dialeval(['score', INPUT, '--plugin', module(code), '-p', 'lexical', '-f', 'json']);
  const scoring = (third) =>
    `export default { id: 'custom.x', range: [0, 1],\n score({ response }) { if (!response.includes('2')) return 0;\n ${third} } };`;

  test.each([
    ['throw new Error("no luck")', 'threw "no luck" at plugin.mjs:3'],
    ['return Promise.reject("later")', 'threw "later"'],
    ['return NaN', 'gave NaN'],
    ['return', 'gave undefined'],
    ['return "1"', "gave '1'"],
    ['return 1.5', 'gave 1.5, outside its range of 0 to 1'],
  ])('with the plugin, file and line, if score does: %s', (code, problem) => {
    const { status, stdout, stderr } = run(scoring(code));
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/bot\.jsonl:3: custom\.x of .*plugin\.mjs /);
    expect(stderr).toContain(problem);
  });

  test.each([
    [scoring('process.exit(0)'), 'ended early'],
    [scoring('return new Promise(() => {})'), 'ended early'],
    [
      scoring('setTimeout(() => { throw new Error("late") }); return new Promise((done) => setTimeout(done, 50, 0))'),
      'threw "late" at plugin.mjs:3',
    ],
    ['export default {', 'cannot be loaded'],
    ['export const metric = {};', 'export default {'],
    ['export default [];', 'export default {'],
    ["export default { id: 'length', score: () => 1 };", '"id" must be'],
    ["export default { id: 'custom.x', directon: 'higher', score: () => 1 };", 'did you mean "direction"'],
    ["export default { id: 'custom.x', range: [1, 0], score: () => 1 };", '"range" must be'],
    ["export default Array(2).fill({ id: 'custom.x', score: () => 1 });", 'defined twice'],
  ])('for the module %j', (code, problem) => {
    expect(run(code)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(problem) });
  });
});

test("a saved run's values stay while its plugin is the same", async () => {
  const out = join(scratch(), 'run');
  const giving = (value, version) => ({ plugin: { id: ID, version, score: () => value }, metrics: ID });
  await score(INPUT, { ...giving(1, 'a'), out });
  expect([valuesIn(await score(out, giving(2, 'a'))), valuesIn(await score(out, giving(2, 'b')))]).toEqual([[1], [2]]);
});

test('a plugin that never answers can be aborted', async () => {
  const options = {
    plugin: { id: ID, score: () => new Promise(() => {}) },
    metrics: ID,
    signal: AbortSignal.timeout(200),
  };
  await expect(score(INPUT, options)).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('what a plugin logs stays out of the result, and its timers do not keep the command running', () => {
  const file = module(
    "setInterval(() => {}, 1000); export default { id: 'custom.x', score: () => (console.log('hello'), 1) };",
  );
  expect(dialevalJson(['score', INPUT, '--plugin', file, '-m', 'custom.x']).rows[0].scores).toEqual({ 'custom.x': 1 });
});
