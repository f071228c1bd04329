import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { compare } from '../../src/commands/compare.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { noise, times } from './rows.js';

const GOLD = times(40, (id) => ({ id, reference: times(40, (word) => `w${id}x${word}`).join(' ') }));
/** Rows with about so many of each reference's words. */
const answers = (words, gold = GOLD) =>
  gold.map(({ id, reference }) => ({
    id,
    response: reference
      .split(' ')
      .slice(0, words + Math.round(noise(id, words)))
      .join(' '),
  }));

function task(files, gold = GOLD) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) write(name, content, folder);
  const references = write('gold.jsonl', gold, folder);
  return { folder, references, rank: (options) => compare(folder, { references, metrics: 'rouge_l', ...options }) };
}
const ranks = ({ rows }) => rows.map(({ system, rank }) => `${system} ${rank}`);

describe('a shared task', () => {
  test('reads a real folder, and never merges teams by what they call themselves', async () => {
    const calledMine = (rows) => rows.map((row) => ({ ...row, system: 'mine' }));
    const result = await task({
      'teamA/predictions.jsonl': calledMine(answers(10)),
      'teamB/predictions.jsonl': calledMine(answers(20).toReversed()),
      'teamC/final.jsonl': answers(5).map((row) => ({ ...row, system: `model${row.id % 2}` })),
      'README.md': '# Submissions',
      '.DS_Store': Buffer.from([0, 0, 0, 1]),
    }).rank();
    expect(ranks(result)).toEqual(['teamB/predictions 1', 'teamA/predictions 2', 'teamC/final 3']);
    expect(result.submissions).toHaveLength(3);
  });

  test('keeps apart the systems of one file that answer the same ids', async () => {
    const both = [10, 20].flatMap((words) => answers(words).map((row) => ({ ...row, system: `v${words}` })));
    const { references, rank } = task({ 'runs.jsonl': both });
    expect(ranks(await rank())).toEqual(['runs/v20 1', 'runs/v10 2']);
    expect(ranks(await compare(both, { references, metrics: 'rouge_l' }))).toEqual(['v20 1', 'v10 2']);
  });

  test("scores a missing id as blank, the first of duplicates, no extra, and the gold file's references", async () => {
    const perfect = answers(40);
    const rows = [{ id: 0, response: 'no', reference: 'no' }, ...perfect.slice(0, 30), { id: 'x', response: 'more' }];
    const result = await task({ 'a.jsonl': rows }).rank();
    expect(result.rows).toMatchObject([{ score: 29 / 40, turns: 40, missing: 10, rank: 1 }]);
    expect(result.submissions).toMatchObject([
      { missing: 10, ids: { missing: times(10, (id) => `${30 + id}`), extra: ['x'], duplicate: ['0'] } },
    ]);
  });

  test('gives an incomplete submission no rank where blank is not the worst', async () => {
    const { rank } = task({ 'gaps.jsonl': answers(30).slice(2), 'whole.jsonl': answers(10) });
    const result = await rank({ metrics: 'repetition,distinct_1,rouge_l,bleu_1' });
    expect(ranks(result)).toEqual([
      'whole 1',
      'whole 1',
      'whole 2',
      'whole 2',
      'gaps null',
      'gaps null',
      'gaps 1',
      'gaps 1',
    ]);
  });

  test('names a team whose own blanks could raise its rank', async () => {
    const blanks = answers(30).map((row) => (row.id < 2 ? row : { ...row, response: '' }));
    const { rank } = task({ 'blanks.jsonl': blanks, 'whole.jsonl': answers(10) });
    const { notes } = await rank({ metrics: 'distinct_1,rouge_l' });
    expect(notes.filter((note) => note.includes('submitted blank'))).toEqual([
      'blanks submitted blank responses, which could raise its rank in distinct_1',
    ]);
  });

  test("counts missing rows in the references' groups, and gives no rank where only the teams have groups", async () => {
    const withTopic = (rows) => rows.map((row) => ({ ...row, topic: row.id % 2 ? 'odd' : 'even' }));
    const files = { 'gaps.jsonl': withTopic(answers(30)).slice(0, 10), 'whole.jsonl': withTopic(answers(20)) };
    const by = 'meta.topic';
    expect(ranks(await task(files, withTopic(GOLD)).rank({ by }))).toEqual(['whole 1', 'gaps 2', 'whole 1', 'gaps 2']);
    const result = await task(files).rank({ by });
    expect(ranks(result)).toEqual(['gaps null', 'whole 1', 'gaps null', 'whole 1', 'gaps null']);
    expect(result.notes.join()).toContain('add meta.topic to the references');
  });

  test('gives no ranks in a group whose rows a team chose for itself', async () => {
    const labelled = (words, topicOf) => answers(words).map((row) => ({ ...row, topic: topicOf(row.id) }));
    const honest = labelled(20, (id) => (id < 20 ? 'a' : id < 30 ? 'b' : 'c'));
    const picky = labelled(10, (id) => (id < 8 ? 'a' : id < 30 ? 'b' : 'c'));
    const result = await task({ 'honest.jsonl': honest, 'picky.jsonl': picky }).rank({ by: 'meta.topic' });
    expect(result.rows.map(({ group, rank }) => `${group} ${rank}`).join()).toBe('a null,a null,b null,b null,c 1,c 2');
    expect(result.notes.join()).toMatch(/group a, .*add meta.topic to the references/);
  });

  test('ranks within tracks, each of which holds whole submissions', async () => {
    const entry = (words, track) => answers(words).map((row) => ({ ...row, track }));
    const { rank } = task({
      'a.jsonl': entry(10, 'closed'),
      'b.jsonl': entry(20, 'closed'),
      'c.jsonl': entry(5, 'open'),
    });
    expect(ranks(await rank({ by: 'meta.track' }))).toEqual(['b 1', 'a 2', 'c 1']);
  });

  test("holds a team to the references' expectations, and not to its own", async () => {
    const gold = GOLD.map((row) => ({ ...row, expect: { contains: `w${row.id}x14` } }));
    const lenient = answers(5).map((row) => ({ ...row, expect: { contains: 'w' } }));
    const result = await task({ 'lenient.jsonl': lenient, 'long.jsonl': answers(20) }, gold).rank({
      metrics: 'expectations',
    });
    expect(result.rows.map(({ system, score }) => `${system} ${score}`)).toEqual(['long 1', 'lenient 0']);
    expect(result.notes.join()).not.toMatch(/differ in/);
  });

  test.each([
    ['context', 'style_matching', 'Is it not so?', 'I have all of it.'],
    ['expect', 'expectations', { contains: 'x20' }, { contains: 'w' }],
  ])('says so where the teams state differing "%s" for themselves', async (field, metric, given, own) => {
    const stating = (value, rows = answers(10)) => rows.map((row) => ({ ...row, [field]: value }));
    async function notesOn(second, gold) {
      const { rank } = task({ 'a.jsonl': stating(given), 'b.jsonl': second }, gold);
      return (await rank({ metrics: [metric, 'rouge_l'] })).notes.filter((note) => note.includes('differ in'));
    }
    expect(await notesOn(stating(own))).toEqual([expect.stringContaining(`its own ${metric}: give "${field}" in`)]);
    expect(await notesOn(stating(given).slice(1))).toEqual([]);
    expect(await notesOn(stating(own), stating(given, GOLD))).toEqual([]);
  });

  test('gives no rank in BLEU where blanks would raise it', async () => {
    const padded = answers(30).map(({ id, response }) => ({
      id,
      response: `${id < 20 ? response : ''} ${'so '.repeat(60)}`,
    }));
    const result = await task({ 'half.jsonl': padded.slice(0, 20), 'whole.jsonl': padded }).rank({ metrics: 'bleu_1' });
    expect(ranks(result)).toEqual(['whole 1', 'half null']);
    expect(result.rows[1].score).toBeGreaterThan(result.rows[0].score);
  });

  test("leaves out a team's own ratings where the organiser has rated", async () => {
    const { rank } = task({ 'vain.jsonl': answers(10).map((row) => ({ ...row, ratings: { human: 5 } })) });
    const ratings = write('ratings.jsonl', [{ system: 'vain', id: 0, human: 2 }]);
    expect((await rank({ metrics: 'rating.human', ratings })).rows[0].score).toBe(2);
  });

  test('joins submissions with no ids only under --pair-by order, and only whole', async () => {
    const lines = answers(20).map(({ response }) => `${response}\n`);
    const { rank } = task({
      'ids.jsonl': answers(10).toReversed(),
      'lines.txt': lines.join(''),
      'short.txt': lines.slice(1).join(''),
    });
    expect((await rank()).submissions[1].error).toContain('--pair-by order');
    const result = await rank({ pairBy: 'order' });
    expect(ranks(result)).toEqual(['lines 1', 'ids 2']);
    expect(result.submissions[2].error).toMatch(/39.*40/);
  });

  test('joins ratings collected later', async () => {
    const lines = GOLD.flatMap(({ id }) => [`a,${id},${4 + (id % 2)}`, `b,${id},${1 + (id % 3)}`]);
    const ratings = write('ratings.csv', ['system,id,overall', ...lines].join('\n'));
    const options = { ratings, metrics: 'rating.overall', set: ['rating.overall.direction=higher'] };
    const { rows } = await task({ 'a.jsonl': answers(5), 'b.jsonl': answers(9) }).rank(options);
    expect(rows).toMatchObject([
      { system: 'a', score: 4.5, rank: 1 },
      { system: 'b', rank: 2 },
    ]);
  });

  describe('takes its dialogs', () => {
    const inTwo = (rows) => rows.map((row) => ({ ...row, dialog: `d${row.id % 2}` }));
    const p = async (a, b, gold) => (await task({ 'a.jsonl': a, 'b.jsonl': b }, gold).rank()).pairs[0].p;

    test('from the gold file', async () => expect(await p(answers(5), answers(9), inTwo(GOLD))).toBe(0.5));
    test('or from submissions that agree', async () => expect(await p(inTwo(answers(5)), inTwo(answers(9)))).toBe(0.5));
    test('but not from one team', async () => expect(await p(inTwo(answers(5)), answers(9))).toBeLessThan(0.001));
  });

  test('lists a broken submission and ranks the rest, and exits 2 only if none is left', () => {
    const broken = {
      'cut.jsonl': '{"id":0,"response":"a"}\n{"id":1,"resp',
      'empty.jsonl': '',
      'other.jsonl': [{ id: 'z', response: 'a' }],
    };
    const run = ({ folder, references }) =>
      dialeval(['compare', folder, '--references', references, '--metrics', 'rouge_l']);
    const { status, stdout } = run(task({ ...broken, 'good.jsonl': answers(9) }));
    expect(status).toBe(0);
    for (const reason of [/cut.jsonl:2/, /Not ranked: empty/, /Not ranked: other/]) expect(stdout).toMatch(reason);
    expect(run(task(broken)).status).toBe(2);
  });

  test('gives thirty ranks to thirty submissions that clearly differ', () => {
    const { folder } = task(Object.fromEntries(times(30, (team) => [`team${team}.jsonl`, answers(team + 1)])));
    const { rows } = dialevalJson([
      'compare',
      folder,
      '--references',
      join(folder, 'gold.jsonl'),
      '--metrics',
      'rouge_l',
    ]);
    expect(rows.map(({ system, rank }) => [system, rank])).toEqual(
      times(30, (place) => [`team${29 - place}`, place + 1]),
    );
  }, 60_000);
});
