// How far each human-centered metric follows plain length: Spearman's rho within each DSTC10 development set.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { score } from '../dist/commands/score.js';
import { spearman } from '../dist/stats/correlation.js';
import { DATA } from './support/measure.js';

const METRICS = ['emotional_entropy', 'style_matching', 'emotion_matching', 'agreeableness', 'empathy'];
const folder = join(DATA, 'rated/dstc10-dev');

const sets = [];
for (const name of readdirSync(folder)) {
  const level = name.startsWith('fed-dial') ? 'dialog' : 'turn';
  const result = await score(join(folder, name), {
    preset: 'human-centered',
    metrics: [...METRICS, 'length'],
    level,
  });
  sets.push(Array.from(result.rows, ({ scores }) => scores));
}

console.log(`${'rho with length'.padEnd(20)}   least  median    most`);
for (const id of METRICS) {
  const rhos = sets
    .map((units) => units.filter((scores) => scores[id] !== null))
    .map((units) => spearman(...[id, 'length'].map((column) => units.map((scores) => scores[column]))));
  const figures = [Math.min(...rhos), median(rhos), Math.max(...rhos)];
  console.log(id.padEnd(20) + figures.map((rho) => rho.toFixed(2).padStart(8)).join(''));
}
