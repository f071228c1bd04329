import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';
import { compare, validate } from '../../src/index.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { noise, times } from './rows.js';

const GOLD = times(40, (id) => ({
  id: `q${id}`,
  context: [`hiddenquestion${id}`],
  reference: times(20, (word) => `hidden${id}x${word}`).join(' '),
}));
const references = write('gold.jsonl', GOLD);

/** Rows with about so many of each reference's words. */
const answers = (words) =>
  GOLD.map(({ id, reference }, row) => ({
    id,
    system: 'mine',
    response: reference.split(' ', words + Math.round(noise(row, words))).join(' '),
  }));
const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const zip = (files, options = {}) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])), options);
const zipped = (rows) => zip({ 'predictions.jsonl': jsonl(rows) });

function folderOf(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) write(name, content, folder);
  return folder;
}

const ranks = ({ rows }) => rows.map(({ system, rank }) => `${system} ${rank}`);

describe('a zip', () => {
  const rank = (content) => compare(write('team.zip', content), { references, metrics: 'rouge_l' });

  test('gives the same result as the file in it, and nothing is unpacked', async () => {
    const file = write(
      'team.zip',
      zip({
        'run/': '',
        'run/predictions.jsonl': jsonl(answers(5)),
        'run/README.txt': 'Our system',
        'run/.DS_Store': 'x',
        'run/model.py': 'pass',
        metadata: 'description: a run',
        '__MACOSX/run/._predictions.jsonl': '\0\x05',
      }),
    );
    const options = { references, metrics: 'rouge_l' };
    expect((await compare(file, options)).rows).toEqual((await compare(write('team.jsonl', answers(5)), options)).rows);
    expect(readdirSync(dirname(file))).toEqual(['team.zip']);
  });

  const altered = () => {
    const bytes = Buffer.from(zip({ 'a.jsonl': jsonl(answers(5)) }, { level: 0 }));
    bytes.write('H', bytes.indexOf('hidden'));
    return bytes;
  };
  /** Changes a field of the archive's directory. */
  const stating = (offset, value) => () => {
    const bytes = Buffer.from(zipped(answers(5)));
    bytes.writeUInt16LE(value, bytes.lastIndexOf('PK\x01\x02') + offset);
    return bytes;
  };
  test.each([
    ['cut short', () => zipped(answers(5)).subarray(0, 200), /team\.zip: not a readable zip/],
    ['altered', altered, /does not match its checksum/],
    ['with two data files', () => zip({ 'a.jsonl': '{}', 'b.csv': 'x' }), /several data files \("a.jsonl", "b.csv"\)/],
    ['of zips', () => zip({ 'a.zip': 'x' }), /no data file \(found "a.zip"\)/],
    ['with a bad row', () => zip({ 'a.jsonl': `${jsonl(answers(5))}{"id":` }), /team\.zip\/a\.jsonl:41/],
    ['that unpacks to far too much', () => zip({ 'a.txt': '\n'.repeat(400_000) }), /200 times its size/],
    ['that states a great size', stating(26, 0x2000), /limit of 256 MB/],
    ['that understates its size', stating(24, 100), /not a readable zip/],
    ['with a password', stating(8, 1), /password/],
  ])('%s is refused with its cause', async (_, content, message) => {
    await expect(rank(content())).rejects.toThrow(message);
  });
});

describe('validate', () => {
  const ids = GOLD.map(({ id }) => id);
  const problems = async (input, options) => (await validate(input, options)).problems.map(({ problem }) => problem);

  test.each([
    ['ids.txt', `${ids.join('\r\n')}\r\n\r\n`],
    ['ids', ids.join('\n')],
    ['ids.csv', `id\n${ids.join('\n')}\n`],
    ['test.jsonl', GOLD.map(({ id, context }) => ({ id, context }))],
    ['gold.jsonl', GOLD],
  ])('--ids reads %s', async (name, content) => {
    const options = { ids: write(name, content) };
    expect(await problems(write('a.zip', zipped(answers(5))), options)).toEqual([]);
    expect(await problems(answers(5).slice(1), options)).toEqual([expect.stringMatching(/1 of the 40 ids .*"q0"$/)]);
  });

  test('--ids takes numbers', async () => {
    const rows = [1, 2].map((id) => ({ id, response: 'yes' }));
    for (const name of ['ids.txt', 'ids'])
      expect(await problems(rows, { ids: write(name, '1\n2\n3\n') })).toEqual([expect.stringMatching(/add "3"$/)]);
  });

  test('--ids checks each file on its own, and a missing id is exit 2', () => {
    const folder = folderOf({
      'a.jsonl': [...answers(5), { id: 'x', system: 'mine', response: '' }],
      'b.jsonl': answers(5).slice(0, -1),
      'c.jsonl': answers(5),
      'd.jsonl': [...answers(5), answers(5)[3]],
      'e.txt': 'no ids here\n',
      'ids.txt': ids.join('\n'),
    });
    const run = (input) => dialeval(['validate', input, '--ids', 'ids.txt', '-f', 'json'], { cwd: folder });
    expect(JSON.parse(run('.').stdout).problems.map(({ file, problem }) => `${file} ${problem}`)).toEqual([
      expect.stringMatching(/^a.jsonl .*remove "x"/),
      expect.stringMatching(/^b.jsonl .*add "q39"/),
      expect.stringMatching(/^d.jsonl .*"q3"/),
      expect.stringMatching(/^e.txt its rows have no "id"/),
    ]);
    expect([run('b.jsonl').status, run('c.jsonl').status]).toEqual([2, 0]);
  });

  test('--references goes on after a file with an unknown id', async () => {
    const folder = folderOf({ 'a.jsonl': [{ id: 'x', response: '' }], 'b.jsonl': [{ id: 'y', response: '' }] });
    expect(await problems(folder, { references })).toEqual([/"x"/, /"y"/].map((id) => expect.stringMatching(id)));
  });
});

describe('a task', () => {
  const folder = folderOf({
    'ants/first.zip': zipped(answers(12)),
    'ants/second.zip': zip({ 'run/predictions.jsonl': jsonl(answers(15)), '__MACOSX/run/._predictions.jsonl': 'x' }),
    'bees/entry.zip': zipped([...answers(9), ...answers(20).slice(0, 5)]),
    'skipper/entry.zip': zipped(answers(20).slice(0, 10)),
    'broken/entry.zip': zipped(answers(20)).subarray(0, 300),
    'alone.zip': zipped(answers(6)),
  });
  const options = { references, metrics: 'rouge_l' };
  const BEST = ['ants/second 1', 'bees/entry 2', 'alone 3', 'skipper/entry 4'];

  test("ranks each team's best entry, so that its others push no rival down", async () => {
    expect(ranks(await compare(folder, options))).toContain('bees/entry 3');
    const result = await compare(folder, { ...options, bestPerTeam: true });
    expect(ranks(result)).toEqual(BEST);
    expect(result.submissions).toMatchObject([
      { system: 'alone', team: 'alone' },
      { system: 'ants/first', team: 'ants', replaced_by: 'ants/second' },
      { system: 'ants/second', team: 'ants' },
      { system: 'bees/entry', duplicate: 5 },
      { system: 'broken/entry', error: expect.stringMatching(/not a readable zip/) },
      { system: 'skipper/entry', missing: 30 },
    ]);
  });

  test('goes from zips to a public page with the ranks of compare and no gold text, packed or not', () => {
    const flags = [folder, '--references', references, '--metrics', 'rouge_l', '--best-per-team'];
    function page(...more) {
      const out = join(scratch(), 'board.html');
      expect(dialeval(['report', ...flags, ...more, '--out', out]).status).toBe(0);
      const html = readFileSync(out, 'utf8');
      const packed = Array.from(html.matchAll(/H4sI[\w+/]+/g), ([base64]) => gunzipSync(Buffer.from(base64, 'base64')));
      return { summary: JSON.parse(/id="summary".*?>(.*?)<\/script>/.exec(html)[1]), text: html + packed.join('') };
    }
    const goldText = /hidden(question)?\d/;
    expect(page().text).toMatch(goldText);
    const { summary, text } = page('--no-text');
    expect(text).not.toMatch(goldText);

    const board = dialevalJson(['compare', ...flags]);
    expect(ranks(board)).toEqual(BEST);
    expect(summary.systems.map(({ name, standings: [{ rank, score }] }) => [name, rank, score])).toEqual(
      board.rows.map(({ system, rank, score }) => [system, rank, score]),
    );
    expect(summary.notes.join()).toMatch(/broken\/entry is not ranked/);
  });

  test("one team's entry never replaces another's, where their folders are named one by one", async () => {
    const teams = folderOf({ 'ants/final/a.jsonl': answers(15), 'bees/final/b.jsonl': answers(9) });
    const result = await compare([join(teams, 'ants'), join(teams, 'bees')], { ...options, bestPerTeam: true });
    expect(ranks(result)).toEqual(['final/a 1', 'final/b 2']);
    expect(result.notes.join()).toMatch(/name one folder that holds a folder for each team/);
  });

  test('an entry that leaves out rows is not the best where that pays', async () => {
    const whole = GOLD.map(({ id }) => ({ id, response: 'yes yes' }));
    const team = folderOf({ 'ants/part.jsonl': whole.slice(0, 1), 'ants/whole.jsonl': whole });
    expect(ranks(await compare(team, { references, metrics: 'distinct_1', bestPerTeam: true }))).toEqual([
      'ants/whole 1',
    ]);
  });
});

describe('the Codabench scoring program', () => {
  function run(rows) {
    const input = folderOf({ 'ref/gold.jsonl': GOLD, 'res/run/predictions.jsonl': rows, 'res/metadata': 'a: b' });
    const output = scratch();
    const program = join(ROOT, 'examples/codabench/score.mjs');
    return { ...spawnSync(process.execPath, [program, input, output], { encoding: 'utf8' }), output };
  }

  test('writes scores.json', () => {
    const { output } = run(GOLD.map(({ id, reference }) => ({ id, response: reference.split(' ', 10).join(' ') })));
    // Half of each reference: a precision of 1 with a recall of 1/2, and a brevity penalty of 1/e.
    expect(JSON.parse(readFileSync(join(output, 'scores.json'), 'utf8'))).toEqual({
      rouge_l: expect.closeTo(2 / 3, 9),
      bleu_4: expect.closeTo(1 / Math.E, 9),
    });
  });

  test('fails a submission that lacks an id, and shows no gold text', () => {
    const { status, stderr, output } = run(answers(5).slice(1));
    expect([status, readdirSync(output)]).toEqual([2, []]);
    expect(stderr).toMatch(/add "q0"/);
    expect(stderr).not.toMatch(/hidden/);
  });
});
