// The benchmark's inputs, made from the StyEmp results.
import { readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { resolveCheckpoint } from '../../dist/models/checkpoint.js';
import { loadTokenizer } from '../../dist/models/tokenizer.js';
import { UNOBSERVED } from '../../dist/observer.js';
import { readCorpus } from '../../dist/readers/read.js';
import { DATA, SCRATCH } from '../support/measure.js';

const FOLDER = join(DATA, 'styemp-results');
const tokenizer = await loadTokenizer(
  await resolveCheckpoint('roberta-base', { offline: false, observer: UNOBSERVED }),
);

export async function rowsOf(file) {
  const { turns } = await readCorpus(join(FOLDER, file), {}, UNOBSERVED);
  return turns.map(({ response, references }) => ({ response, reference: references[0] }));
}

export function save(name, rows) {
  const path = join(SCRATCH, `${name}.jsonl`);
  writeFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return path;
}

/** The lengths in tokens of the distinct texts. */
export function lengthsOf(rows) {
  const texts = new Set(rows.flatMap(({ response, reference }) => [response, reference]));
  const distinct = new Set([...texts].map((text) => tokenizer.encode(text, { prefixSpace: true }).ids.join()));
  return [...distinct].map((ids) => ids.split(',').length);
}

/** The same turns of each of the seven files, evenly spaced. A turn is known by the letters of its reference. */
export async function sevenSystems(turns) {
  const key = ({ reference }) => reference.toLowerCase().replace(/[^a-z]/g, '');
  const systems = [];
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith('.csv'))) {
    systems.push([basename(file, '.csv'), new Map((await rowsOf(file)).map((row) => [key(row), row]))]);
  }
  const shared = [...systems[0][1].keys()].filter((turn) => systems.every(([, rows]) => rows.has(turn)));
  const sample = Array.from({ length: turns }, (_, place) => shared[Math.floor((place * shared.length) / turns)]);
  return systems.map(([system, rows]) => ({ system, rows: sample.map((turn) => rows.get(turn)) }));
}

/** Pairs whose sides are real turns strung together, to lengths spread over 300 to 800 tokens. */
export async function longReplies(count) {
  const rows = await rowsOf('chatgpt_causality.csv');
  let next = 0;
  const string = (side, place) => {
    const tokens = 300 + (500 * (place % count)) / count;
    let text = '';
    while (tokenizer.pieces(text).length < tokens) text += `${rows[next++ % rows.length][side]} `;
    return text.trim();
  };
  return Array.from({ length: count }, (_, row) => ({
    response: string('response', row),
    reference: string('reference', 5 * row + 3),
  }));
}

/** Real turns, with a number of its own added to each response and, unless they are to be shared, each reference. */
export async function distinctTurns(count, sharedReferences) {
  const rows = await rowsOf('StyEmp.csv');
  return Array.from({ length: count }, (_, turn) => {
    const { response, reference } = rows[turn % rows.length];
    return { response: `${response} ${turn}`, reference: sharedReferences ? reference : `${reference} ${turn}` };
  });
}
