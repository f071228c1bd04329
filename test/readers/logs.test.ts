import { readFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { fixture, write } from '../support/files.js';
import { logged, read } from './support.js';

const SAMPLES = fixture('logs', 'samples');
const EXPECTED = JSON.parse(readFileSync(fixture('logs', 'expected.json'), 'utf8'));
const CONTEXTS = {
  'openai_batch_output.jsonl': 'openai_batch_input.jsonl',
  'openai_batch_errors.jsonl': 'openai_batch_input.jsonl',
  'mt_bench_model_answers.jsonl': 'mt_bench_questions.jsonl',
};
const REFUSALS = {
  'openinference-hidden.jsonl': /:1: the tracer has hidden this reply/,
  'openai_batch_input.jsonl': /requests and no replies.*--contexts/,
  'deepeval_goldens_unanswered.json': /"actual_output" is null, so no system has answered/,
  'lm_eval_samples_loglikelihood.jsonl': /log-likelihoods, not replies/,
  'mt_bench_questions.jsonl': /questions, and no replies.*--contexts/,
};

const optionsFor = (file) => ({ contexts: CONTEXTS[file] && `${SAMPLES}/${CONTEXTS[file]}` });

/** The same content as other programs save it. */
function resaved(file) {
  const bytes = readFileSync(`${SAMPLES}/${file}`);
  const forms = [[`${file}.gz`, gzipSync(bytes)]];
  if (file.endsWith('.eval')) return forms;
  const text = bytes.toString();
  forms.push([file, `\uFEFF${text.replaceAll('\n', '\r\n')}`]);
  if (file.endsWith('.json')) forms.push([file, JSON.stringify(JSON.parse(text))]);
  if (!file.endsWith('.jsonl')) return forms;
  const rows = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const names = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) =>
    `"${(typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value)).replaceAll('"', '""')}"`;
  const table = [names, ...rows.map((row) => names.map((name) => row[name]))].map((cells) => cells.map(cell).join(';'));
  return [
    ...forms,
    [file, rows.map((row) => JSON.stringify(row, null, 2)).join('\n')],
    [file.replace(/l$/, ''), JSON.stringify(rows, null, 2)],
    [file.replace(/jsonl$/, 'csv'), `\uFEFF${table.join('\r\n')}\r\n`],
  ];
}

describe.each(EXPECTED.filter(({ turns }) => turns.length > 0))('$file', ({ file, turns }) => {
  test('gives its turns', async () => {
    const unnamed = file === 'convokit_corpus' ? 'utterances' : basename(file, extname(file));
    const expected = turns.map(({ system, prompt, response, reference, failed = false, tool_calls, ...call }) => ({
      system: system ?? unnamed,
      prompt: prompt || undefined,
      response: response ?? '',
      references: reference ? [reference] : [],
      failed,
      ...(tool_calls && { toolCalls: tool_calls.length > 0 ? tool_calls.map((name) => ({ name })) : undefined }),
      ...call,
    }));
    expect(logged(await read(`${SAMPLES}/${file}`, optionsFor(file)))).toMatchObject(expected);
  });

  if (file === 'convokit_corpus') return;
  test('gives the same turns however it is saved', async () => {
    const original = logged(await read(`${SAMPLES}/${file}`, optionsFor(file)));
    for (const [name, content] of resaved(file)) {
      expect([name, logged(await read(write(name, content), optionsFor(file)))]).toEqual([name, original]);
    }
  });
});

test.each(EXPECTED.filter(({ turns }) => turns.length === 0))('$file is refused', async ({ file }) => {
  await expect(read(`${SAMPLES}/${file}`)).rejects.toThrow(REFUSALS[file]);
});
