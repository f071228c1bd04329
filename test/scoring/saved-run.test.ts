import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, truncateSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { tableFromIPC } from 'apache-arrow';
import { rowOf } from '../../src/hierarchy/builder.js';
import { LEVELS } from '../../src/hierarchy/levels.js';
import { openRun } from '../../src/scoring/saved/open.js';
import { BIN, dialeval } from '../support/cli.js';
import { fixture, scratch, write } from '../support/files.js';
import { EXAMPLE, nearly, scoreOf, valuesOf, runOf } from '../support/scores.js';

const INPUT = fixture('saved-run-input.jsonl');
const metrics = 'length,distinct_2,bleu_2,style_matching,emotional_entropy,rating.empathy,meta.latency';
const rowsIn = ({ corpus }) => JSON.parse(JSON.stringify(corpus.turns.map(rowOf)));
const replies = (count) => Array.from({ length: count }, (_, n) => ({ response: `reply number ${n}` }));

async function saved(input, options = {}) {
  const out = join(scratch(), 'run');
  await scoreOf(input, { metrics, out, ...options });
  return out;
}

describe('a saved run', () => {
  test('holds the conversations whole', async () => {
    expect(rowsIn(await openRun(await saved(INPUT)))).toEqual(rowsIn(await runOf(INPUT, { metrics })));
  });

  test.each(LEVELS)('gives the same result at %s level', async (level) => {
    expect(await scoreOf(await saved(INPUT), { level })).toEqual(await scoreOf(INPUT, { metrics, level }));
  });

  test('of more than one batch gives the same result', async () => {
    const options = { metrics: 'length,distinct_2' };
    expect((await scoreOf(await saved(replies(17_000), options))).rows[0].scores).toEqual({
      length: 3,
      distinct_2: 17_001 / 34_000,
    });
  });

  test('scores from its texts a metric, or an option, that it was not saved with', async () => {
    const run = await saved(INPUT);
    expect(await valuesOf(run, 'rouge_l')).toEqual(await valuesOf(INPUT, 'rouge_l'));
    const set = 'distinct.tokens=5';
    expect(await scoreOf(run, { metrics: 'distinct_2', set })).toEqual(
      await scoreOf(INPUT, { metrics: 'distinct_2', set }),
    );
  });

  test('is never scored anew without the flags that it was saved with', async () => {
    const run = await saved(INPUT, { metrics: 'intent', signals: 'input' });
    await expect(scoreOf(run, { precision: 'fp32' })).rejects.toThrow(/saved with --signals/);
  });

  test('takes in ratings that came later', async () => {
    const ratings = write('ratings.jsonl', [{ system: 'b', id: '007', empathy: 2 }]);
    expect(await valuesOf(await saved(INPUT), 'rating.empathy', { ratings })).toEqual([4.5, 2]);
  });

  test('that is a sample is not sampled again', async () => {
    await expect(scoreOf(await saved(INPUT, { sample: 1 }), { sample: 2 })).rejects.toThrow(
      /a sample or a shard already/,
    );
  });

  test('is not put beside one with another signature, unless that is asked for', async () => {
    const runs = [
      await saved(EXAMPLE, { metrics: 'bleu_2' }),
      await saved(EXAMPLE, { metrics: 'bleu_2', set: 'bleu.lowercase=true' }),
    ];
    await expect(scoreOf(runs)).rejects.toThrow(/lowercase: false against true/);
    expect((await scoreOf(runs, { ignoreSignatures: true })).rows).toHaveLength(6);
  });

  test('is refused if it is damaged, mixed with another, or from a newer release', async () => {
    const [cut, mixed, newer] = [await saved(INPUT), await saved(INPUT), await saved(INPUT)];
    truncateSync(join(cut, 'turns.arrow'), 100);
    cpSync(join(newer, 'records.arrow'), join(mixed, 'records.arrow'));
    const manifest = join(newer, 'run.json');
    writeFileSync(manifest, readFileSync(manifest, 'utf8').replace('"format_version": 2', '"format_version": 99'));
    await expect(openRun(cut)).rejects.toThrow(/damaged: turns\.arrow/);
    await expect(openRun(mixed)).rejects.toThrow(/damaged: records\.arrow/);
    await expect(openRun(newer)).rejects.toThrow(/newer dialeval/);
  });
});

// Every later release has to open these, and give the values that they were saved with. Never make one again.
describe.each(readdirSync(fixture('saved-runs')).filter((name) => !name.endsWith('.json')))(
  'the run saved in %s',
  (name) => {
    const expected = JSON.parse(readFileSync(fixture('saved-runs', `${name}.json`), 'utf8'));

    test.each(LEVELS)('has its values at %s level', async (level) => {
      const { rows } = await scoreOf(fixture('saved-runs', name), { level, offline: true });
      expect(rows).toMatchObject(nearly(expected[level], 12));
    });

    test('has its conversations', async () => {
      expect(rowsIn(await openRun(fixture('saved-runs', name)))).toEqual(
        rowsIn(await runOf(INPUT, { metrics: 'length' })),
      );
    });
  },
);

describe('saving', () => {
  const start = (input, out) =>
    spawn(process.execPath, [BIN, 'score', input, '-m', 'length', '--out', out], { stdio: 'ignore' });
  const turnsIn = async (run) => (await openRun(run)).corpus.turns.length;

  test('leaves alone a folder that is not a run', async () => {
    const folder = scratch();
    write('run.json', '{"epochs": 3}', folder);
    await expect(saved(INPUT, { out: folder })).rejects.toThrow(/is not a saved run/);
    expect(readdirSync(folder)).toEqual(['run.json']);
  });

  test("replaces a run, its Parquet copies too, and keeps the user's other files", async () => {
    const out = await saved(INPUT, { parquet: true });
    write('notes.txt', 'mine', out);
    await saved(replies(2), { metrics: 'length', out });
    expect(await turnsIn(out)).toBe(2);
    expect(readdirSync(out).filter((name) => !name.endsWith('.arrow'))).toEqual(['notes.txt', 'run.json']);
  });

  test('killed while it writes, leaves the earlier run', async () => {
    const out = await saved(INPUT);
    const child = start(write('many.jsonl', replies(30_000)), out);
    const watcher = watch(out, () => child.kill('SIGKILL'));
    const [, signal] = await once(child, 'exit');
    watcher.close();
    expect([signal, await turnsIn(out)]).toEqual(['SIGKILL', 4]);
  });

  test('killed while it moves files into place, leaves the new run', async () => {
    const [out, newer] = [await saved(INPUT), await saved(replies(2), { metrics: 'length' })];
    renameSync(join(newer, 'records.arrow'), join(out, 'records.arrow'));
    renameSync(newer, join(out, '.saved'));
    expect(await turnsIn(out)).toBe(2);
    await saved(INPUT, { out });
    expect([await turnsIn(out), existsSync(join(out, '.saved'))]).toEqual([4, false]);
  });

  test('by several runs at once leaves one of them, whole', async () => {
    const out = join(scratch(), 'run');
    const exits = await Promise.all(
      [5, 6, 7, 8].map((count) => once(start(write('a.jsonl', replies(count)), out), 'exit')),
    );
    expect(exits.map(([code]) => code)).toEqual([0, 0, 0, 0]);
    expect([5, 6, 7, 8]).toContain(await turnsIn(out));
  });

  test('with no room for a file is exit 3, and leaves the earlier run', async () => {
    const out = await saved(INPUT);
    const args = [process.execPath, BIN, 'score', write('many.jsonl', replies(3000)), '-m', 'length', '--out', out];
    const { status, stderr } = spawnSync('bash', ['-c', 'ulimit -f 50; exec "$@"', 'bash', ...args], {
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([3, expect.stringContaining('cannot save to')]);
    expect(await turnsIn(out)).toBe(4);
  });

  test('over its own baseline compares first, and leaves a whole run', async () => {
    const out = await saved(EXAMPLE, { metrics: 'rouge_l' });
    expect(dialeval(['score', EXAMPLE, '--baseline', out, '--out', out]).status).toBe(0);
    expect(await turnsIn(out)).toBe(48);
  });
});

test('a run keeps the version of a metric that made its statistics, when it is opened and saved again', async () => {
  const [old, copy] = [await saved(INPUT), join(scratch(), 'copy')];
  const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8'));
  const manifest = manifestOf(old);
  const { id } = manifest.metrics[0];
  manifest.metrics[0].version = 0;
  manifest.signatures[id] = manifest.signatures[id].replace('version:1', 'version:0');
  writeFileSync(join(old, 'run.json'), JSON.stringify(manifest));
  await scoreOf(old, { out: copy });
  expect(manifestOf(copy)).toMatchObject({ metrics: manifest.metrics, signatures: manifest.signatures });
});

test('metadata whose keys differ from row to row is kept whole, in a table of bounded width', async () => {
  const run = await saved(
    replies(300).map((row, n) => ({ ...row, [`key${n}`]: n, topic: 'a' })),
    { metrics: 'length' },
  );
  const table = tableFromIPC(readFileSync(join(run, 'turns.arrow')));
  expect(table.schema.names.filter((name) => name.startsWith('meta.'))).toHaveLength(200);
  expect(table.get(299).toJSON()).toMatchObject({ 'meta.topic': 'a', other_meta: '{"key299":299}' });
  expect((await openRun(run)).corpus.turns[299].meta).toEqual({ key299: 299, topic: 'a' });
});
