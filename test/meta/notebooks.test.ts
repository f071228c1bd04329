import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { dialevalJson } from '../support/cli.js';
import { ROOT, scratch } from '../support/files.js';

const { PYTHON } = process.env;
const guide = readFileSync(join(ROOT, 'docs/notebooks.md'), 'utf8');
const blocks = (language) =>
  Array.from(guide.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)\n\`\`\``, 'gms')), ([, code]) => code);

/** Reads back what the guide's code has computed. */
const RESULTS = `print(json.dumps({
    "rho": rho.loc["rouge_l", "empathy"],
    "signatures": signatures,
    "ranking": ranking["score"].to_list(),
    "distinct": {system: value for system, value, _ in empathy.fetchall()},
}))`;

(PYTHON ? describe : describe.skip)('the notebook guide (needs $PYTHON)', () => {
  test("runs as written, and sees the commands' own values", () => {
    const cwd = scratch();
    cpSync(join(ROOT, 'examples/support-bots.jsonl'), join(cwd, 'examples/support-bots.jsonl'));
    const commands = blocks('sh').flatMap((block) => block.split('\n'));
    const [scored, correlated, compared] = commands.map((line) => dialevalJson(line.split(' ').slice(1), { cwd }));

    const printed = execFileSync(PYTHON, ['-X', 'utf8', '-c', [...blocks('python'), RESULTS].join('\n')], {
      cwd,
      encoding: 'utf8',
    });
    expect(JSON.parse(printed.trim().split('\n').at(-1))).toEqual({
      rho: correlated.rows.find(({ metric, dimension }) => metric === 'rouge_l' && dimension === 'empathy').spearman,
      signatures: scored.signatures,
      ranking: compared.rows.filter(({ metric }) => metric === 'rouge_l').map(({ score }) => score),
      distinct: Object.fromEntries(scored.rows.map(({ system, scores }) => [system, scores.distinct_2])),
    });
  }, 120_000);
});
