// How well the chatbot metrics agree with people's labels, and whether they see changes that are made by rule.
// Usage: node bench/chatbot-accuracy.js [PART...] [--precision int8] [--set groundedness.model=NAME]
// --rows 300 takes a seeded sample of BEGIN and Q², and --chats 30 the first chats of ABC-Eval.
// --eighths 1,2 takes those of RAGTruth's sources whose id leaves 1 or 2 when divided by 8. Those that leave 0 or 1 guided the metric.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { correlate, score } from '../dist/index.js';
import { seededRandom } from '../dist/stats/random.js';
import { auc, f1 } from './support/accuracy.js';
import { DATA, readRows } from './support/measure.js';
import { reversed } from './support/regressions.js';

const {
  values: { eighths, rows: mostRows, chats, ...flags },
  positionals,
} = parseArgs({
  allowPositionals: true,
  options: {
    precision: { type: 'string' },
    set: { type: 'string', multiple: true },
    eighths: { type: 'string', default: '2,3,4,5,6,7' },
    rows: { type: 'string', default: 'Infinity' },
    chats: { type: 'string', default: 'Infinity' },
  },
});
const rowsOf = (name) => readRows(join(DATA, `behaviour/${name}.jsonl`));
const valuesOf = async (rows, metric) =>
  (await score(rows, { ...flags, metrics: metric, level: 'turn' })).rows.map(({ scores }) => scores[metric]);
const show = (what, value) => console.log(`${what}: ${typeof value === 'number' ? value.toFixed(3) : value}`);
const count = (items, holds) => `${items.filter(holds).length} of ${items.length}`;

function sampleOf(rows) {
  const random = seededRandom(1);
  const drawn = rows.map((row) => [random(), row]).sort(([a], [b]) => a - b);
  return drawn.slice(0, Number(mostRows)).map(([, row]) => row);
}

async function spearman(name, metric, dimension) {
  const { rows } = await correlate(rowsOf(name), { ...flags, metrics: metric });
  return rows.find((row) => row.metric === metric && row.dimension === dimension).spearman;
}

/** Replies that people found supported, each once. */
const supported = () => [
  ...new Map(
    ['begin-wow', 'q2', 'begin-topical']
      .flatMap(rowsOf)
      .filter(({ ratings }) => ratings.grounded === 1)
      .map(({ context, knowledge, response }) => [response, { context, knowledge, response }]),
  ).values(),
];

/** Each gives the reply with one thing changed, or nothing if the reply has no such thing. */
const CHANGES = {
  'a number': ({ response }) => /\b\d+\b/.test(response) && response.replace(/\b\d+\b/, (number) => Number(number) + 7),
  'a name': ({ response, knowledge }) => {
    const names = knowledge.match(/(?<=[a-z,] )[A-Z][a-z]{3,}/g) ?? [];
    const name = names.map((each) => new RegExp(`\\b${each}\\b`, 'i')).find((each) => each.test(response));
    return name && response.replace(name, 'Portugal');
  },
  'a negation': ({ response }) => reversed(response),
};

const PARTS = {
  async groundedness() {
    for (const name of ['begin-wow', 'q2', 'begin-topical']) {
      const rows = sampleOf(rowsOf(name));
      show(
        `groundedness, AUC on ${rows.length} replies of ${name}`,
        auc(
          await valuesOf(rows, 'groundedness'),
          rows.map(({ ratings }) => ratings.grounded),
        ),
      );
    }
    show('groundedness, Spearman on mtrag', await spearman('mtrag', 'groundedness', 'faithfulness'));
  },
  async ragtruth() {
    const wanted = eighths.split(',').map(Number);
    const rows = readRows(join(DATA, 'train/ragtruth/replies.jsonl')).filter(({ id }) => wanted.includes(id % 8));
    const turns = (await score(rows, { ...flags, metrics: 'groundedness', level: 'turn' })).rows;
    const labels = rows.map(({ ratings }) => ratings.grounded);
    const values = turns.map(({ scores }) => scores.groundedness);
    show(`groundedness, AUC on ${rows.length} replies of RAGTruth`, auc(values, labels));
    for (const [label, name] of ['unsupported', 'supported'].entries()) {
      const own = turns.filter((_, place) => labels[place] === label);
      show(
        `  ${name} replies that show evidence`,
        count(own, ({ evidence }) => evidence?.groundedness),
      );
      show(
        `  ${name} replies below .5`,
        count(own, ({ scores }) => (scores.groundedness ?? 1) < 0.5),
      );
    }
  },
  async values() {
    const runs = JSON.parse(readFileSync(join(DATA, 'behaviour/tau-bench-airline.json'), 'utf8'));
    const dialogs = runs.map(({ task_id: task, trial, traj }) => ({ dialog: `${task}-${trial}`, messages: traj }));
    const [{ turns, details }] = (await score(dialogs, { metrics: 'unsupported_values' })).rows;
    const { in_replies: replies, in_arguments: calls } = details.unsupported_values;
    show('unsupported_values on tau-bench', `${replies} of ${turns} replies, and the arguments of ${calls} turns`);
  },
  async changes() {
    for (const [what, change] of Object.entries(CHANGES)) {
      const rows = supported().filter(change).slice(0, 120);
      const before = await valuesOf(rows, 'groundedness');
      const after = await valuesOf(
        rows.map((row) => ({ ...row, response: change(row) })),
        'groundedness',
      );
      show(
        `groundedness falls when ${what} is changed`,
        count(after, (value, place) => value < before[place]),
      );
    }
    const said = supported()
      .map(({ response }) => response)
      .filter(reversed)
      .slice(0, 120);
    const afterwards = (reply) =>
      said.map((text) => ({ context: ['Tell me more.', text, 'Are you sure?'], response: reply(text) }));
    const restated = await valuesOf(
      afterwards((text) => `As I said, ${text}`),
      'contradiction',
    );
    const reversals = await valuesOf(
      afterwards((text) => `As I said, ${reversed(text)}`),
      'contradiction',
    );
    show(
      'contradiction is higher for a reversal than for a restatement',
      count(reversals, (value, place) => value > restated[place]),
    );
  },
  async contradiction() {
    const rows = rowsOf('abc-eval').slice(0, Number(chats));
    const replies = rows.flatMap(({ messages }) => messages.filter(({ role }) => role === 'assistant'));
    const rated = (_, place) => replies[place].ratings?.self_contradiction;
    const values = (await valuesOf(rows, 'contradiction')).filter(rated);
    const labels = replies.filter(rated).map(({ ratings }) => ratings.self_contradiction.includes(1));
    show('contradiction, AUC on abc-eval', auc(values, labels));
    for (const threshold of [0.5, 0.25])
      show(`contradiction, F1 at ${threshold} on abc-eval`, f1(values, labels, threshold));
  },
  async quality() {
    for (const name of ['mt-bench', 'llmbar']) {
      const rows = rowsOf(name);
      const values = await valuesOf(rows, 'quality');
      const valueOf = (id, preferred) =>
        values[rows.findIndex((row) => row.id === id && row.ratings.preferred === preferred)];
      show(
        `quality, pairs of ${name} ordered as people did`,
        count([...new Set(rows.map(({ id }) => id))], (id) => valueOf(id, 1) > valueOf(id, 0)),
      );
    }
    show('quality, Spearman on mtrag', await spearman('mtrag', 'quality', 'appropriateness'));
  },
};

for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part]();
