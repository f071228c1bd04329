import { expect, test } from '@jest/globals';
import { explain } from '../../src/commands/explain.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { EMOTION_ROWS, FIVE, ROWS, score, table, tinyLexicons } from './sample.js';

const MEANS = FIVE.map((id) => `${id}.pooling=mean`);

test.each(['turn', 'dialog', 'agent', 'system'])('the parts add up to the score of each %s', async (level) => {
  for (const options of [
    { preset: 'lexical' },
    { preset: 'human-centered' },
    { preset: 'human-centered', set: MEANS },
  ]) {
    const scored = await score(ROWS, { ...options, level });
    const { rows } = await explain(ROWS, { ...options, level });
    const sums = rows.map(({ explanations }) =>
      explanations.map(({ metric, categories }) => [metric, categories.reduce((sum, { part }) => sum + part, 0)]),
    );
    expect(sums).toEqual(scored.rows.map(({ scores }) => FIVE.map((id) => [id, expect.closeTo(scores[id], 9)])));
  }
});

test('names the words and classes of one dialog', async () => {
  const { level, rows } = await explain(ROWS, { ...tinyLexicons(), where: ['agent=a1', 'dialog=d1'], top: 1 });
  expect([level, rows.length]).toEqual(['dialog', 1]);
  const [entropy, style, , agreeableness] = rows[0].explanations;
  expect(entropy.categories[4]).toMatchObject({
    category: 'joy',
    part: 0.5,
    agent: { terms: [{ term: 'glad', count: 1 }] },
  });
  expect(style.categories.find(({ category }) => category === 'negations')).toMatchObject({
    agent: { score: 0, terms: [] },
    prompt: { score: 1 / 7, terms: [{ term: 'not' }] },
  });
  expect(agreeableness).toMatchObject({ value: 3.5, words: 7, caution: expect.stringContaining('too few') });
  expect(agreeableness.categories[0].agent.terms).toEqual([
    { term: 'glad', count: 1, adds: 6 / 7 },
    { term: 'sad', count: 1, adds: -4 / 7 },
  ]);
});

test.each([
  [{ where: ['dialog=d9'] }, 'matches no dialog (there are: d1, d2, d3)'],
  [{ where: ['d1'] }, 'must start with system='],
  [{ where: ['turn=1'], level: 'dialog' }, 'use --level turn'],
  [{ metrics: 'bertscore' }, 'bertscore does not come from a lexicon'],
])('refuses %j', async (options, message) => {
  await expect(explain(ROWS, options)).rejects.toThrow(message);
});

test('a saved run is explained only with the lexicon that scored it', async () => {
  const [out, emotionLexicon] = [`${scratch()}/run`, write('own.csv', table(...EMOTION_ROWS))];
  await score(ROWS, { preset: 'human-centered', emotionLexicon, out });
  await expect(explain(out)).rejects.toThrow('scored with another lexicon');
  const { rows } = await explain(out, { emotionLexicon, where: ['dialog=d1'] });
  expect(rows[0].explanations[0].value).toBe(1.5);
});

test('the command prints tables and CSV', () => {
  const args = ['explain', write('chats.jsonl', ROWS), '--where', 'dialog=d2'];
  expect(dialeval(args).stdout).toMatch(/negations .* not \/ -/);
  expect(dialeval([...args, '--format', 'csv']).stdout).toMatch(
    /^s,a1,d2,style_matching,.*,negations,.*,agent,0.5,not,1,0.5\r?$/m,
  );
});
