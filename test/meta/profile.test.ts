import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { profile } from '../../src/commands/profile.js';
import { score } from '../../src/commands/score.js';
import { profileOutput } from '../../src/reports/views/profile.js';
import { dialeval } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { normals, REFERENCE, times, words } from './simulation.js';

const X = { metrics: 'meta.x' };

describe('profile', () => {
  test('recovers planted variances from unbalanced data', async () => {
    const normal = normals(5);
    const planted = { system: 4, agent: 2, dialog: 1, turn: 3 };
    const draw = (level) => Math.sqrt(planted[level]) * normal();
    const rows = [];
    for (let s = 0; s < 600; s++) {
      const ofSystem = draw('system');
      for (let a = 0; a <= s % 4; a++) {
        const ofAgent = ofSystem + draw('agent');
        for (let d = 0; d <= (s + a) % 5; d++) {
          const ofDialog = ofAgent + draw('dialog');
          const keys = { system: `s${s}`, agent: `a${a}`, dialog: `d${d}`, response: 'a' };
          rows.push(...times(1 + ((s + 2 * d) % 6), () => ({ ...keys, x: 100 + ofDialog + draw('turn') })));
        }
      }
    }
    const [{ levels }] = (await profile(rows, X)).rows;
    for (const [level, variance] of Object.entries(planted)) {
      expect(Math.abs(levels[level].variance / variance - 1)).toBeLessThan(0.15);
      expect(Math.abs(levels[level].share - variance / 10)).toBeLessThan(0.03);
    }
  }, 20_000);

  test("stability is pingouin's ICC of the dialogs' pooled values", async () => {
    const [{ groups, icc, ci }] = REFERENCE.intraclass;
    const rows = groups.flatMap((values, agent) =>
      values.flatMap((value, dialog) => [-1, 1].map((off) => ({ agent, dialog, response: 'a', x: value + off }))),
    );
    expect((await profile(rows, X)).rows[0].stability).toEqual({
      agents: 12,
      dialogs: 48,
      icc: expect.closeTo(icc, 9),
      ci: ci.map((bound) => expect.closeTo(bound, 9)),
    });
  });

  test('spreads, worked by hand', async () => {
    const lengths = [
      ['a', 1, 1],
      ['a', 1, 3],
      ['b', 1, 2],
      ['b', 1, 8],
      ['b', 2, 8],
    ];
    const rows = lengths.map(([agent, dialog, length]) => ({ system: 's', agent, dialog, response: words(length) }));
    const [{ systems }] = (await profile(rows, { metrics: 'length' })).rows;
    const sd = expect.closeTo(Math.sqrt(8), 12);
    expect(systems).toEqual([
      {
        system: 's',
        value: 4.4,
        agents: 2,
        agent_sd: sd,
        agent_min: 2,
        agent_max: 6,
        dialogs: 2,
        turn_range: 4,
        turn_sd: sd,
      },
    ]);
  });

  test('says which levels the data does not have', async () => {
    const result = await profile(
      [1, 2, 6].map((length) => ({ response: words(length) })),
      { metrics: 'length' },
    );
    const none = { variance: null, share: null };
    expect(result.rows[0]).toMatchObject({
      levels: {
        system: none,
        agent: none,
        dialog: { units: 3, variance: expect.closeTo(7, 12), share: 1 },
        turn: none,
      },
      stability: { icc: null, reason: 'single_agent' },
    });
    expect(profileOutput(result).footer).toEqual(
      ['one system', 'two agents', 'two turns'].map((text) => expect.stringContaining(text)),
    );
  });

  test('a constant measure has no shares', async () => {
    const [row] = (
      await profile(
        times(12, (i) => ({ agent: i % 2, dialog: i % 4, response: 'a', x: 0.1 })),
        X,
      )
    ).rows;
    expect(row.levels.turn).toEqual({ units: 12, variance: 0, share: null });
    expect(row.stability.reason).toBe('constant');
  });
});

describe("the partners' side", () => {
  const texts = ['I am so glad', 'You are?', 'It is my day and I won', 'That is what we hoped for', 'Oh it is', 'Good'];
  const chats = times(6, (i) => ({
    dialog: i,
    who: `p${i % 3}`,
    lines: times(5, (line) => texts[(i + line * line) % 6]),
  }));
  const asRows = (roles, whoIs) =>
    chats.map(({ dialog, who, lines }) => ({
      dialog,
      [whoIs]: who,
      messages: lines.map((content, line) => ({ role: roles[line % 2], content })),
    }));

  test('is the profile of the same dialogs with the roles swapped', async () => {
    const options = { metrics: 'length,style_matching', set: 'style_matching.pooling=mean' };
    const both = await profile(asRows(['user', 'assistant'], 'partner'), { ...options, partner: true });
    const swapped = await profile(asRows(['assistant', 'user'], 'agent'), options);
    expect(both.rows.filter(({ side }) => side === 'partner')).toEqual(
      swapped.rows.map((row) => ({ ...row, side: 'partner' })),
    );
  });

  test("is not measured with another lexicon than a saved run's", async () => {
    const out = join(scratch(), 'run');
    const functionWords = write(
      'mine.dic',
      '%\n1\tppron\n2\tipron\n3\tarticle\n4\tconj\n5\tprep\n6\tauxverb\n7\tadverb\n8\tnegate\n9\tquant\n%\ni\t1\nit\t2\n',
    );
    await score(asRows(['user', 'assistant'], 'partner'), { metrics: 'style_matching', functionWords, out });
    await expect(profile(out, { partner: true })).rejects.toThrow('would be measured differently');
  });

  test('the command leaves out what needs a reference, and fits 80 columns', () => {
    const example = join(ROOT, 'examples/support-bots.jsonl');
    const { status, stdout, stderr } = dialeval(['profile', example, '-m', 'emotional_entropy,rouge_l', '--partner']);
    expect(status).toBe(0);
    expect(stderr).toMatch(/Partners: Skipped.*rouge_l/s);
    expect(stdout).toContain('emotional_entropy (partners)');
    expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  });
});
