import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { LEVELS } from '../../src/hierarchy/levels.js';
import { isJudged } from '../../src/metrics/judge/index.js';
import { METRICS } from '../../src/metrics/registry.js';
import { mergeShards } from '../../src/scoring/merge.js';
import { openRun } from '../../src/scoring/saved/open.js';
import { dialeval } from '../support/cli.js';
import { fixture, scratch, write } from '../support/files.js';
import { entailmentModel } from '../chatbot/tiny-models.js';
import { describeWithHub } from '../support/hub.js';
import { EXAMPLE, nearly, scoreOf } from '../support/scores.js';

async function shard(part, options, input = EXAMPLE) {
  const out = join(scratch(), 'run');
  await scoreOf(input, { ...options, shard: part, out });
  return out;
}

describeWithHub('merged shards', () => {
  const dialogs = readFileSync(EXAMPLE, 'utf8').trim().split('\n').map(JSON.parse);
  const input = write(
    'timed.jsonl',
    dialogs.map((dialog, latency) => ({
      ...dialog,
      latency,
      instructions: 'Be kind.',
      knowledge: 'Walks help.',
      expect: { contains: 'you' },
    })),
  );
  const options = {
    metrics: [
      ...METRICS.filter((metric) => !isJudged(metric)).map(({ id }) => id),
      'rating.empathy',
      'meta.latency',
      'lexicon.regret',
    ],
    lexicon: [`regret=${write('regret.csv', 'term,category,weight\nsorry,regret,2\nhard,regret,1\n')}`],
    set: {
      'bertscore.model': fixture('bertscore/roberta'),
      'bertscore.idf': true,
      'bleurt.model': fixture('checkpoints/bleurt'),
      'groundedness.model': entailmentModel(),
      'contradiction.model': entailmentModel(),
      'am.model': fixture('bertscore/bert'),
      'fm.model': fixture('quality/gpt2'),
      'am_fm.am_model': fixture('bertscore/bert'),
      'am_fm.fm_model': fixture('quality/gpt2'),
    },
    device: 'cpu',
    noCache: true,
  };
  const merged = join(scratch(), 'merged');
  let whole;

  beforeAll(async () => {
    const shards = [];
    for (const part of ['2/3', '3/3', '1/3']) shards.push(await shard(part, options, input));
    expect(dialeval(['merge', ...shards, '--out', merged]).status).toBe(0);
    whole = await shard(undefined, options, input);
  }, 600_000);

  test.each(LEVELS)('equal the single run in every metric at %s level', async (level) => {
    const [joined, single] = [await scoreOf(merged, { level }), await scoreOf(whole, { level })];
    expect(Object.keys(joined.signatures)).toEqual(options.metrics);
    expect([joined.signatures, joined.rows, joined.shard]).toEqual([
      single.signatures,
      nearly(single.rows, 6),
      undefined,
    ]);
  });
});

describe('merge', () => {
  const options = { metrics: 'bleu_1' };
  const merge = async (...folders) =>
    mergeShards(
      await Promise.all(folders.map(async (folder) => ({ name: await folder, run: await openRun(await folder) }))),
    );
  const one = [{ response: 'a', reference: 'a' }];

  test('takes a shard that got no dialog', async () => {
    expect((await merge(shard('1/2', options, one), shard('2/2', options, one))).corpus.turns).toHaveLength(1);
  });

  test('says which shard a count is of, also where the counts are equal', async () => {
    const long = ['a', 'b'].map((word) => ({ response: `${word} `.repeat(600) }));
    const cutting = {
      metrics: 'thinking',
      signals: 'input',
      predictor: [`thinking=${fixture('predictors/regressor')}`],
    };
    const { notes } = await merge(shard('1/2', cutting, long), shard('2/2', cutting, long));
    expect(notes.map(({ message }) => message).filter((note) => /cut off|predicted by/.test(note))).toEqual([
      expect.stringMatching(/^thinking is predicted by/),
      expect.stringMatching(/^Shard 1: .*: 1\.$/),
      expect.stringMatching(/^Shard 2: .*: 1\.$/),
    ]);
  });

  test('refuses shards that were scored against other references', async () => {
    const input = write('a.jsonl', [{ id: 1, response: 'a' }]);
    const against = (reference) => ({ ...options, references: write('gold.jsonl', [{ id: 1, reference }]) });
    await expect(merge(shard('1/2', against('a'), input), shard('2/2', against('b'), input))).rejects.toThrow(
      /different input/,
    );
  });

  test.each([
    ['a missing shard', () => [], /missing shards: 2\/2/],
    ['a repeated shard', () => [shard('1/2', options)], /both shard 1\/2/],
    ['another number of shards', () => [shard('2/3', options)], /different numbers of shards/],
    ['other input', () => [shard('2/2', options, one)], /different input/],
    ['other metrics', () => [shard('2/2', { metrics: 'length' })], /different metrics/],
    [
      'other options',
      () => [shard('2/2', { ...options, set: 'bleu.lowercase=true' })],
      /lowercase: false against true/,
    ],
    ['a whole run', () => [shard(undefined, options)], /not a shard/],
  ])('refuses %s', async (_name, others, message) => {
    await expect(merge(shard('1/2', options), ...others())).rejects.toThrow(message);
  });
});
