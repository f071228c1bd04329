import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { ranks } from '../../src/stats/correlation.js';
import { readLexicon } from '../../src/text/lexicon-files.js';
import { Lexicon } from '../../src/text/lexicon.js';
import { shippedTable } from '../../src/text/shipped-lexicons.js';
import { wordsOf } from '../../src/text/words.js';
import { groupBy } from '../../src/hierarchy/units.js';
import { dialeval } from '../support/cli.js';
import { data, describeWithData, ROOT, write } from '../support/files.js';
import { EMOTIONS, ROWS } from './sample.js';

test.each(['emotions.csv', 'agreeableness.csv', 'empathy.csv'])(
  'looking up %s finds what parsing it does',
  async (name) => {
    const parsed = await readLexicon(join(ROOT, 'lexicons', name));
    const shipped = shippedTable(name, parsed.categories);
    const tokens = [...groupBy(parsed.entries, ({ term }) => term.split(' ')[0]).keys()];
    expect(JSON.stringify(tokens.flatMap(shipped.find)) === JSON.stringify(parsed.entries)).toBe(true);
    expect(['!', ',', 'aaaaaq', 'zzzzzz', '😀'].flatMap(shipped.find)).toEqual([]);
    expect(shipped.digest).toBe(parsed.digest);
  },
);

test('the lexical preset never loads the model runtime', () => {
  const hook = `export function resolve(name, context, next) {
    if (/onnxruntime|@huggingface|protobufjs|lmdb|undici/.test(name)) throw new Error('loaded ' + name);
    return next(name, context);
  }`;
  const preload = `import { register } from 'node:module';
    register(${JSON.stringify(pathToFileURL(write('hook.mjs', hook)))});
    process.dlopen = (_, file) => { throw new Error('loaded ' + file); };`;
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(write('preload.mjs', preload))}` };
  const { status, stdout, stderr } = dialeval(['score', write('chats.jsonl', ROWS), '--preset', 'lexical'], { env });
  expect(stderr).not.toContain('loaded');
  expect(status).toBe(0);
  expect(stdout).toContain('empathy');
});

describeWithData('the emotion lexicon', () => {
  /** For each of the eight, its labels in EmpatheticDialogues. */
  const LABELS =
    'angry furious annoyed, anticipating hopeful, disgusted, afraid terrified, joyful content, sad devastated, surprised, trusting faithful';
  const read = (name) => readFileSync(data('train/empathetic-dialogues', name), 'utf8');

  test('tells the emotions of situations that it never saw', () => {
    const { entries, find } = shippedTable('emotions.csv', EMOTIONS);
    const lexicon = new Lexicon(EMOTIONS, entries, find);
    const sharesOf = (text) => {
      const tally = new Array(9).fill(0);
      lexicon.tally(wordsOf(text), tally);
      const total = tally.slice(1).reduce((sum, score) => sum + score);
      return tally.slice(1).map((score) => score / (total || 1));
    };
    const testIds = new Set(read('test_conv_ids.txt').split(/\s+/));
    const situations = LABELS.split(', ').flatMap((labels, emotion) =>
      labels
        .split(' ')
        .flatMap((label) => parse(read(`by_emotion/${label}.csv`)))
        .filter(([id, type]) => type === 'situation' && testIds.has(id))
        .map((row) => ({ emotion, shares: sharesOf(row[3]) })),
    );
    const aucs = EMOTIONS.map((_, slot) => {
      const hits = ranks(situations.map(({ shares }) => shares[slot])).filter((_, n) => situations[n].emotion === slot);
      const meanRank = hits.reduce((sum, rank) => sum + rank) / hits.length;
      return (meanRank - (hits.length + 1) / 2) / (situations.length - hits.length);
    });
    expect(situations.length).toBe(1181);
    expect(aucs.reduce((sum, auc) => sum + auc) / 8).toBeCloseTo(0.871, 3);
  });
});
