import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { dialevalJson } from '../support/cli.js';
import { fixture, write } from '../support/files.js';
import { plain, read, score } from './support.js';

// The files are written by test/reference/formats.py.
const at = (name) => fixture('formats', name);
const PARALLEL = { references: at('ref.txt'), contexts: at('ctx.txt'), ratings: at('empathy.txt') };

const ALL = ['system', 'dialog', 'turn', 'context', 'references', 'ratings', 'dialogRatings'];
/** What each format can hold, besides the responses. */
const HOLDS = {
  'turns.jsonl': ALL,
  'turns.json': ALL,
  'turns.csv': ALL,
  'turns.tsv': ALL,
  'turns.xlsx': ALL,
  'titled.xlsx': ALL,
  'turns.parquet': ALL,
  'turns.arrow': ALL,
  'stream.arrow': ALL,
  'pandas-columns.json': ALL,
  'pandas-split.json': ALL,
  'numpy-lists.csv': ALL.filter((part) => part !== 'ratings'),
  'messages.jsonl': ALL,
  'messages.csv': ALL,
  'messages.parquet': ALL,
  'messages.arrow': ALL,
  'openai.jsonl': ['system', 'dialog', 'turn', 'context'],
  'sharegpt.json': ['dialog', 'turn', 'context'],
  'utterances.jsonl': ['dialog', 'turn', 'context'],
  'empathetic.csv': ['dialog', 'turn', 'context'],
  'dstc10-turns.json': ['system', 'context', 'references', 'ratings'],
  'dstc10-dialogs.json': ['system', 'dialog', 'turn', 'context', 'dialogRatings'],
  'dstc9.json': ['turn', 'context'],
  'fed.json': ['system', 'context', 'ratings'],
  'grade.json': ['system', 'context'],
  'styemp.csv': ['references'],
  'gen.json': ['dialog', 'turn', 'references'],
  'gen.txt': ['dialog', 'turn', 'references'],
  'results.txt': ['context', 'references'],
  'hyp.txt': ['context', 'references', 'ratings'],
};

const only = (turns, parts) =>
  turns.map((turn) => Object.fromEntries(['response', ...parts].map((part) => [part, turn[part]])));

describe('one set of conversations', () => {
  let expected;
  beforeAll(async () => {
    expected = plain(await read(at('turns.jsonl')));
  });

  test('is what the script wrote', () => {
    expect(expected.map(({ dialog, turn }) => `${dialog}/${turn}`)).toEqual([
      '007/1',
      '007/2',
      'd2/1',
      'd2/2',
      'd2/3',
      'd3/1',
    ]);
    expect(expected[1]).toEqual({
      system: 'bot',
      dialog: '007',
      turn: 2,
      context: [
        'partner: I failed my driving test, again.',
        'agent: Oh no, I’m so sorry. What happened?',
        'partner: I hit a cone outside the café.',
      ],
      response: 'A cone is hardly a "disaster", is it?',
      references: ['You will pass next time.'],
      ratings: { empathy: [3, 4] },
      dialogRatings: { overall: [4] },
    });
  });

  test('has no fixture that goes untested', () => {
    expect(readdirSync(at('')).filter((name) => !(name in HOLDS))).toEqual(['ctx.txt', 'empathy.txt', 'ref.txt']);
  });

  test.each(Object.entries(HOLDS))('reads and scores the same from %s', async (name, parts) => {
    const options = name === 'hyp.txt' ? PARALLEL : {};
    expect(only(plain(await read(at(name), options)), parts)).toEqual(only(expected, parts));

    const metrics = ['length', 'distinct_2'];
    if (parts.includes('context') || name.startsWith('gen.')) metrics.push('style_matching');
    if (parts.includes('references')) metrics.push('rouge_l');
    const [{ rows }, clean] = [
      await score(at(name), { ...options, metrics }),
      await score(at('turns.jsonl'), { metrics }),
    ];
    expect(rows.map((row) => row.scores)).toEqual([clean.rows[0].scores]);
  });

  test.each(Object.keys(HOLDS))('is told by content in %s, gzipped and without its extension', async (name) => {
    const corpus = await read(write('data.gz', gzipSync(readFileSync(at(name)))));
    expect(only(plain(corpus), [])).toEqual(only(expected, []));
    expect(corpus.sources[0].digest).toBe((await read(at(name))).sources[0].digest);
  });

  test('comes through standard input', () => {
    const input = gzipSync(readFileSync(at('styemp.csv')));
    const { rows } = dialevalJson(['score', '-', '--metrics', 'length'], { input });
    expect(rows).toMatchObject([{ system: 'stdin', turns: 6, scores: { length: (7 + 8 + 1 + 9 + 1 + 10) / 6 } }]);
  });

  test('comes as rows in memory', async () => {
    expect(plain(await read(JSON.parse(readFileSync(at('turns.json'), 'utf8'))))).toEqual(expected);
  });
});

describe('what only some formats have', () => {
  test("StyEmp's columns are signals, with intents by name", async () => {
    const [turn] = (await read(at('styemp.csv'))).turns;
    expect(turn.signals).toEqual({ er: 1, intent: 'questioning', extraversion: 0.25 });
    expect(turn.referenceSignals).toEqual({ er: 0, intent: 'consoling', extraversion: -0.5 });
  });

  test("DSTC9's rows are raters of one dialog, and N/A is no rating", async () => {
    const { systems, sources } = await read(at('dstc9.json'));
    expect(systems[0].agents[0].dialogs.map(({ ratings }) => ratings['human (overall)'])).toEqual([[4], [2], [5]]);
    expect(sources[0].rows).toBe(6);
  });

  test("DSTC10's dialogue_id names the dialog", async () => {
    expect(plain(await read(at('dstc10-turns.json')))[5].dialog).toBe('set_5');
  });

  test("GRADE's scores are a list inside a string", async () => {
    expect((await read(at('grade.json'))).turns[0].ratings).toEqual({ HumanScores: [4, 5] });
  });

  test("CEM's beam is scored on request", async () => {
    const { turns } = await read(at('results.txt'), { map: ['response=Beam'] });
    expect(turns[0]).toMatchObject({ response: 'i am sorry', meta: { Emotion: 'sad' } });
  });

  test("EmpatheticDialogues' context is the emotion", async () => {
    expect((await read(at('empathetic.csv'))).turns[0].meta).toEqual({ emotion: 'sad', situation: 'A situation' });
  });
});
