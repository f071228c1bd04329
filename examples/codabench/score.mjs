// A Codabench scoring program: node score.mjs INPUT OUTPUT
// It reads INPUT/ref/gold.jsonl and the submission in INPUT/res, and writes OUTPUT/scores.json.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compare, validate } from 'dialeval';

// Each is the key of a leaderboard column in competition.yaml.
const METRICS = ['rouge_l', 'bleu_4'];

const [input, output] = process.argv.slice(2);
const gold = join(input, 'ref', 'gold.jsonl');

// Participants read this, so it names ids and never a reference.
function reject(message) {
  console.error(message);
  process.exit(2);
}

const files = readdirSync(join(input, 'res'), { recursive: true }).filter((path) =>
  basename(path).startsWith('predictions.'),
);
if (files.length !== 1) reject('The zip must hold exactly one file named predictions.jsonl or predictions.csv.');
const submission = join(input, 'res', files[0]);

const { problems } = await validate(submission, { ids: gold });
if (problems.length > 0)
  reject(problems.map(({ line, problem }) => `${files[0]}${line ? `:${line}` : ''}: ${problem}`).join('\n'));

const { rows, submissions } = await compare(submission, { references: gold, metrics: METRICS });
if (submissions.length > 1) reject('The file must hold the responses of one system.');
const unscored = rows.find(({ score }) => score === null);
if (unscored) reject(`${unscored.metric} has no value for these responses.`);

mkdirSync(output, { recursive: true });
const scores = Object.fromEntries(rows.map(({ metric, score }) => [metric, score]));
writeFileSync(join(output, 'scores.json'), JSON.stringify(scores));
