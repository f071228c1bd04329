import { cpSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { loadTokenizer } from '../../src/models/tokenizer.js';
import { fixture, scratch, write } from '../support/files.js';
import { access } from './mock-hub.js';
import { testWithHub } from '../support/hub.js';

const json = (name) => JSON.parse(readFileSync(fixture('checkpoints', name), 'utf8'));
const { texts, pairs } = json('texts.json');
const tokenizerOf = async (model) => loadTokenizer(await resolveCheckpoint(model, access()));
const TINY = /^(\.\.|deberta|bleurt)/;

// The expected ids are those of Python's slow tokenizers: test/reference/checkpoints.py.
describe.each(Object.entries(json('tokens.json')))('%s', (name, expected) => {
  (TINY.test(name) ? test : testWithHub)('gives the ids that Python gives', async () => {
    const tokenizer = await tokenizerOf(TINY.test(name) ? fixture('checkpoints', name) : name);
    const labelled = (ids) => ids.map((each, index) => [texts[index], each.join(' ')]);
    const prefixSpace = name !== 'deberta';
    expect(labelled(texts.map((text) => tokenizer.encode(text, { prefixSpace }).ids))).toEqual(
      labelled(expected.texts),
    );
    expect(labelled(texts.map((text) => tokenizer.pieces(text)))).toEqual(labelled(expected.unspaced));

    const cut = pairs.map(([first, second]) => tokenizer.encodePair(first, second, { limit: 14 }));
    expect(cut.map(({ ids }) => ids)).toEqual(expected.pairs);
    if (expected.segments) expect(cut.map(({ segments }) => segments)).toEqual(expected.segments);
  });
});

test.each([
  ['{}', 512],
  ['{"model_max_length": 1e30}', 512],
  ['{"model_max_length": 128}', 128],
])('RoBERTa with 514 positions and the settings %s takes %d tokens, the closing one last', async (settings, limit) => {
  const folder = scratch();
  cpSync(fixture('bertscore/roberta'), folder, { recursive: true });
  write('tokenizer_config.json', settings, folder);
  const tokenizer = await tokenizerOf(folder);
  const encode = (words) => tokenizer.encode('so '.repeat(words), { prefixSpace: true });
  expect(encode(limit - 2)).toMatchObject({ ids: { length: limit }, truncated: false });
  expect(encode(limit - 1)).toMatchObject({ ids: encode(limit - 2).ids, truncated: true });
  expect(encode(5000).ids.at(-1)).toBe(2);
});

test('a vocabulary with Windows line endings, and an added token, are read as Python reads them', async () => {
  const folder = scratch();
  cpSync(fixture('bertscore/bert'), folder, { recursive: true });
  write('vocab.txt', '[PAD]\r\n[UNK]\r\n[CLS]\r\n[SEP]\r\nso\r\nsad\r\n', folder);
  write('tokenizer_config.json', '{}', folder);
  write('added_tokens.json', '{"<user>": 6}', folder);
  expect((await tokenizerOf(folder)).encode('So<user>sad, so').ids).toEqual([2, 4, 6, 5, 1, 4, 3]);
});
