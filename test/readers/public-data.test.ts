import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { countUnits } from '../../src/hierarchy/units.js';
import { data, describeWithData, ROOT } from '../support/files.js';
import { plain, read } from './support.js';

// The counts are those that each set's authors state.
describeWithData('the public data sets', () => {
  test.each(
    Object.entries({
      moel: 5255,
      empdg: 5255,
      cem: 5255,
      LEMPEx: 5259,
      dialogpt: 5161,
      chatgpt_causality: 5259,
      StyEmp: 5161,
    }),
  )("StyEmp's %s has %i turns, each with a reference and seven signals", async (name, count) => {
    const { turns, notes } = await read(data('styemp-results', `${name}.csv`));
    const whole = turns.filter(
      (turn) => turn.references.length === 1 && Object.keys(turn.referenceSignals).length === 7,
    );
    expect([turns.length, whole.length, notes]).toEqual([count, count, '']);
  });

  test('DSTC10 has ten sets', async () => {
    const counts = [];
    for (const name of readdirSync(data('rated/dstc10-dev')).sort()) {
      const corpus = await read(data('rated/dstc10-dev', name));
      expect(corpus.turns.filter(({ response }) => /^(User|System):/.test(response))).toEqual([]);
      counts.push(countUnits(corpus).dialogs);
    }
    expect(counts).toEqual([600, 300, 500, 900, 300, 125, 375, 300, 900, 360]);
  });

  test('DSTC9 has 2,200 dialogs of 11 bots in 6,473 rows, on 11 dimensions', async () => {
    const corpus = await read(data('rated/dstc9'));
    expect(countUnits(corpus)).toMatchObject({ systems: 11, dialogs: 2200 });
    expect(corpus.sources.reduce((sum, { rows }) => sum + rows, 0)).toBe(6473);
    expect(new Set(corpus.turns.flatMap(({ dialog }) => Object.keys(dialog.ratings))).size).toBe(11);
  });

  test("FED has 375 turns and 125 dialogs, with the texts of DSTC10's copy", async () => {
    const turns = plain(await read(data('rated/fed/fed_data.json')));
    const texts = (some) => some.map(({ context, response }) => [...context, response].map((text) => text.trim()));
    const [rated, inDialogs] = ['ratings', 'dialogRatings'].map((part) =>
      turns.filter((turn) => Object.keys(turn[part]).length > 0),
    );
    expect([rated.length, new Set(inDialogs.map(({ dialog }) => dialog)).size]).toEqual([375, 125]);
    expect(texts(inDialogs)).toEqual(texts(plain(await read(data('rated/dstc10-dev/fed-dial_eval.json')))));
  });

  test('GRADE has 1,200 turns, 300 of them also as parallel text', async () => {
    const { turns } = await read(data('rated/grade/human_judgement.json'));
    expect(turns.length).toBe(1200);
    for (const system of ['transformer_generator', 'transformer_ranker']) {
      const at = (part) => data('rated/grade/parallel-text', system, `human_${part}.txt`);
      const parallel = await read(at('hyp'), { references: at('ref'), contexts: at('ctx'), ratings: at('score') });
      const twins = turns.filter(
        ({ meta, dialog }) => meta.Dataset === 'empatheticdialogues' && dialog.agent.name === system,
      );
      const prompts = (some) => some.map(({ context, response }) => [context.text, response.trim()]);
      expect(prompts(parallel.turns)).toEqual(prompts(twins));
      expect(parallel.turns.filter(({ ratings }) => ratings.human_score.length === 1).length).toBe(150);
    }
  });

  test('iEval has 1,920 chats with four bots, through the example', () => {
    const { stdout } = spawnSync(
      process.execPath,
      [join(ROOT, 'examples/ieval.js'), data('rated/ieval/ieval_data.json')],
      { encoding: 'utf8' },
    );
    expect(stdout).toMatch(/^1920 chats with 4 bots$/m);
    // SciPy's Spearman between the mean words per bot line and the mean of EU and ER.
    expect(stdout).toMatch(/^empathy +length +0\.34 +\(n = 1920\)$/m);
  });
});
