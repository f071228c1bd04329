import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { JUDGE, judged, score, times } from './rows.js';

const REFERENCE = 'your parcel left our store on monday and should arrive by friday';
/** Replies that share about six tenths of their words with the reference. */
const suite = (systems, dialogs) =>
  systems.flatMap((system) =>
    times(dialogs, (id) => ({
      system,
      id,
      context: `Where is order ${id}?`,
      response: `${REFERENCE.split(' ')
        .slice(0, 6 + (id % 3))
        .join(' ')} so thanks for order ${id}`,
      reference: REFERENCE,
    })),
  );
const FOUR = suite(['a', 'b', 'c', 'd'], 6);
const replying = (rows, response, which) => rows.map((row) => (which(row) ? { ...row, response } : row));

/** Saves a baseline, and checks new rows against it on the command line. */
function check(before, now, { saved = ['-m', 'rouge_l'], flags = [] } = {}) {
  const [run, junit] = ['run', 'junit.xml'].map((name) => join(scratch(), name));
  dialeval(['score', write('old.jsonl', before), ...saved, '--out', run]);
  const { status, stdout } = dialeval([
    'score',
    write('new.jsonl', now),
    '--baseline',
    run,
    '--junit',
    junit,
    '-f',
    'json',
    ...flags,
  ]);
  const { rows, turns } = JSON.parse(stdout).baseline;
  return {
    status,
    rows,
    turns,
    notPassed: rows.filter(({ outcome }) => outcome !== 'passed'),
    xml: readFileSync(junit, 'utf8'),
  };
}

describe('a broken bot fails', () => {
  test.each([
    ['one of four systems of six dialogs', FOUR, 'rouge_l'],
    ['the same, among many metrics', FOUR, 'rouge_l,bleu_1,bleu_4,distinct_1,distinct_2,repetition,style_matching'],
    ['one system of three dialogs', suite(['a'], 3), 'rouge_l'],
  ])('where every reply becomes zzz: %s', (_, rows, metrics) => {
    const { status, notPassed } = check(
      rows,
      replying(rows, 'zzz', ({ system }) => system === 'a'),
      { saved: ['-m', metrics] },
    );
    expect([status, notPassed[0]]).toMatchObject([
      1,
      { system: 'a', metric: 'rouge_l', outcome: 'failed', baseline: expect.closeTo(0.6, 1) },
    ]);
  });

  test.each(['distinct_1', 'length'])('where five of six replies become an error, under %s', (metric) => {
    const rows = suite(['a'], 6);
    const { status, notPassed, xml } = check(
      rows,
      replying(rows, 'Error 500', ({ id }) => id > 0),
      { saved: ['-m', metric] },
    );
    expect([status, notPassed.at(-1)]).toMatchObject([1, { metric: 'failed', faults: { new: 5, known: 0 } }]);
    expect(xml).toMatch(/<failure [^>]*>failed of a: 5 of 6 turns are new faults\.\nfailed went from 0 to 0\.8333/);
    expect(xml).toContain(
      `new.jsonl:2, dialog 1, turn 1: its value is 1\n  prompt: Where is order 1?\n  old reply: ${rows[1].response}\n  new reply: Error 500\n`,
    );
  });

  test('where a system is missing, unless --systems leaves it out', () => {
    const three = FOUR.filter(({ system }) => system !== 'c');
    expect(check(FOUR, three)).toMatchObject({
      status: 1,
      turns: [{}, {}, {}, { system: 'c', reason: expect.stringContaining('missing') }],
    });
    expect(check(FOUR, three, { flags: ['--systems', 'a,d'] })).toMatchObject({
      status: 0,
      rows: [...'adad'].map((system) => ({ system })),
    });
    expect(dialeval(['score', write('new.jsonl', three), '-m', 'length', '--systems', 'c']).status).toBe(2);
  });

  test.each([[[]], [['--sample', '30']]])(
    'where 140 of 200 rows are missing under --sample, with the baseline saved with %j',
    (sample) => {
      const [rows, options] = [suite(['a'], 200), { saved: ['-m', 'rouge_l', ...sample], flags: ['--sample', '30'] }];
      expect([check(rows, rows.slice(0, 60), options).status, check(rows, rows, options).status]).toEqual([1, 0]);
    },
  );

  test('where it has lost a metric, unless that was left out on purpose', () => {
    const bare = FOUR.map((row) => ({ ...row, reference: undefined }));
    const lost = (flags) => check(FOUR, bare, { saved: ['-m', 'rouge_l,repetition'], flags });
    expect(lost([])).toMatchObject({
      status: 1,
      notPassed: times(4, () => ({ metric: 'rouge_l', reason: expect.stringContaining('lost') })),
    });
    expect([lost(['-m', 'repetition']).status, lost(['-p', 'lexical']).status]).toEqual([0, 0]);
  });
});

test.each([
  ['is unchanged', (row) => row],
  ['has one word more in one reply of 40', (row) => (row.id === 7 ? { ...row, response: `${row.response} now` } : row)],
])('a bot that %s passes, also under --strict', (_, change) => {
  const rows = suite(['a'], 40);
  const saved = ['-m', 'rouge_l,bleu_2,distinct_1,distinct_2,repetition,style_matching,emotion_matching'];
  expect(check(rows, rows.map(change), { saved, flags: ['--strict'] })).toMatchObject({ status: 0, notPassed: [] });
});

describe('a fault', () => {
  const rows = replying(suite(['a'], 20), '', ({ id }) => id === 0);
  const statusOf = (now, ...flags) => check(rows, now, { saved: ['-m', 'length'], flags }).status;
  const added = replying(rows, ' ', ({ id }) => id === 1);

  test('passes where the same turn was one, and fails where another is one too', () => {
    expect([statusOf(rows), statusOf(added)]).toEqual([0, 1]);
  });

  test('is let through up to the share that a --tolerance with its name gives', () => {
    expect(
      ['failed=0.05', '0.05', 'failed=0.04', '2'].map((tolerance) => statusOf(added, '--tolerance', tolerance)),
    ).toEqual([0, 1, 1, 1]);
  });
});

describe('the decision on a few dialogs', () => {
  const saved = ['-m', 'meta.judge', '--set', ...JUDGE.set];
  const judging = (before, now, flags) => check(judged('a', before), judged('a', now), { saved, flags });

  test("is Student's one-sided paired test, while p stays the two-sided permutation test", () => {
    // scipy.stats.ttest_rel(now, before, alternative='less'); 4 of the 32 ways to turn signs are as extreme.
    const [row] = judging([0.7, 0.72, 0.65, 0.6, 0.58], [0.52, 0.61, 0.4, 0.66, 0.3]).rows;
    expect(row).toMatchObject({ p_drop: expect.closeTo(0.0331102, 6), p: 4 / 32, outcome: 'failed' });
  });

  test('is corrected over all systems together', () => {
    const [before, now] = [
      [0.7, 0.72, 0.65, 0.6, 0.58],
      [0.52, 0.61, 0.4, 0.66, 0.3],
    ];
    const { rows } = check(
      [...judged('a', before), ...judged('b', now)],
      [...judged('a', now), ...judged('b', before)],
      { saved },
    );
    expect(rows[0]).toMatchObject({ p_drop_adjusted: expect.closeTo(0.0662204, 6), outcome: 'inconclusive' });
  });

  test('is inconclusive for a large drop that may be chance, and says what would decide it', () => {
    const [before, now] = [
      [0.7, 0.72, 0.65],
      [0.3, 0.7, 0.5],
    ];
    const { status, rows, xml } = judging(before, now);
    // statsmodels' TTestPower gives 7.9 dialogs for this effect.
    expect([status, rows[0]]).toMatchObject([0, { outcome: 'inconclusive', passed: true, dialogs_needed: 8 }]);
    expect(xml).toMatch(/failures="0" errors="0" skipped="1"[^]*<skipped message="[^"]*3 of the 8 dialogs/);
    expect(judging(before, now, ['--strict'])).toMatchObject({
      status: 1,
      rows: [{ outcome: 'inconclusive', passed: false }, {}],
    });
    expect(judging([0.9], [0.1]).rows[0].outcome).toBe('inconclusive');
  });

  test('does not take three flips of a 0/1 metric among many dialogs for a drop', () => {
    expect(
      judging(
        times(100, () => 1),
        times(100, (row) => Number(row > 2)),
      ).status,
    ).toBe(0);
    expect(
      judging(
        times(100, () => 1),
        times(100, (row) => Number(row > 5)),
      ).status,
    ).toBe(1);
  });
});

test('a scripted chat with no ids is paired, though the replies in its contexts vary', async () => {
  const chats = (word) =>
    ['cats', 'dogs', 'fish'].map((topic) => ({
      messages: [`I like ${topic}.`, `${word}, why?`, 'They are calm.', 'So they are.'].map((content, place) => ({
        role: place % 2 ? 'assistant' : 'user',
        content,
      })),
    }));
  const baseline = join(scratch(), 'run');
  await score(chats('Oh'), { metrics: 'repetition', out: baseline });
  expect((await score(chats('Ah'), { baseline })).baseline).toMatchObject({
    passed: true,
    rows: [{ paired: 6 }, { paired: 6 }],
  });
});
