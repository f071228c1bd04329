import { expect, test } from '@jest/globals';
import { validate } from '../../src/commands/validate.js';
import { problemLines } from '../../src/reports/views/validation.js';
import { dialeval } from '../support/cli.js';
import { fixture, write } from '../support/files.js';
import { score } from './support.js';

const FAULTY =
  '{"id": 1, "response": "a b"}\n{"id": 2}\nnot json\n{"id": 1, "response": "b"}\n{"id": 5, "response": ""}\n';

test('every problem of every file is reported with its line, beside what could be read', async () => {
  const files = [write('a.jsonl', FAULTY), write('b.csv', ''), write('c.csv', 'id,response\n1,a,b\n2,c\n')];
  const { valid, problems, counts, rows } = await validate(files, {});
  expect(valid).toBe(false);
  expect(problems.map(({ file, line }) => [files.indexOf(file), line])).toEqual([
    [0, 2],
    [0, 3],
    [0, 4],
    [1, null],
    [2, 2],
  ]);
  expect(counts).toEqual({ systems: 2, agents: 2, dialogs: 3, turns: 3 });
  expect(rows[0]).toMatchObject({ system: 'a', turns: 2, blank: 1 });
});

test('a problem that is on every line is spelt out twenty times', async () => {
  const { problems } = await validate([write('a.jsonl', Array(50).fill({ reply: 'a' }))], {});
  const lines = problemLines(problems);
  expect([problems.length, lines.length]).toEqual([50, 20]);
  expect(lines[19]).toMatch(/a\.jsonl:20: .*the same on 30 more lines/);
});

test('the command shows the hierarchy, and exits with 2 on problems', () => {
  const good = dialeval(['validate', fixture('formats', 'turns.csv'), '--map', 'reference=Gold,context=History']);
  expect(good.status).toBe(0);
  expect(good.stdout).toMatch(/1 system, 1 agent, 3 dialogs, 6 turns\. No problems/);
  const bad = dialeval(['validate', write('a.jsonl', FAULTY)]);
  expect(bad.status).toBe(2);
  expect(bad.stderr.match(/a\.jsonl:\d+: /g)).toEqual(['a.jsonl:2: ', 'a.jsonl:3: ', 'a.jsonl:4: ']);
});

test('--skip-invalid drops rows, and their count is in the result', async () => {
  const file = write('a.jsonl', FAULTY);
  const result = await score(file, { metrics: ['length'], skipInvalid: true });
  expect(result).toMatchObject({ skipped: 3, rows: [{ turns: 2, scores: { length: 1 } }] });
  expect(result.notes.join()).toMatch(/invalid rows skipped: 3 of 5 \(the first on line 2/);
  expect(await validate([file], { skipInvalid: true })).toMatchObject({ valid: true, skipped: 3 });
});

test('--skip-invalid does not skip a whole file', async () => {
  const scoring = score(write('a.jsonl', [{ reply: 'a' }]), { metrics: ['length'], skipInvalid: true });
  await expect(scoring).rejects.toThrow(/--map response=reply.*no other row can be read/);
});
