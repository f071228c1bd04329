// StyEmp's Table 3 from dialeval's own predictors, beside the printed one: node bench/styemp-table.js [score's flags]
// It uses the user's score cache, so that an interrupted run goes on where it stopped.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { sampleRankCorrelation } from 'simple-statistics';
import { DATA, dialeval } from './support/measure.js';

const METRICS = ['personality_ei', 'personality_t', 'eacc', 'ip_ex', 'intent'];
/** Fu, Chu and Kawahara 2024, Table 3. */
const PRINTED = {
  moel: [0.0525, 0.0525, 26.8, 70.06, 22.77],
  empdg: [0.0155, 0.1115, 26.49, 68.09, 21.29],
  cem: [0.0741, 0.1519, 32.85, 73.62, 29.37],
  LEMPEx: [-0.0077, 0.0706, 31.73, 69.03, 27.99],
  dialogpt: [0.1361, 0.1723, 33.68, 72.49, 31.53],
  chatgpt_causality: [0.1584, 0.1774, 30.79, 69.64, 27.86],
  StyEmp: [0.1758, 0.2093, 34.88, 73.02, 31.85],
};

const flags = ['--metrics', METRICS.join(), '--format', 'json', ...process.argv.slice(2)];
const [node, ...args] = dialeval('score', join(DATA, 'styemp-results'), ...flags);
const { rows } = JSON.parse(execFileSync(node, args, { encoding: 'utf8' }));

const systems = Object.keys(PRINTED);
const columns = METRICS.map((metric, place) => {
  const [scale, digits] = metric.startsWith('personality') ? [1, 4] : [100, 2];
  const printed = systems.map((system) => PRINTED[system][place]);
  const ours = systems.map((name) => scale * rows.find(({ system }) => system === name).scores[metric]);
  const cells = ours.map((value, row) => `${printed[row].toFixed(digits)} / ${value.toFixed(digits)}`);
  return [metric, '---', ...cells, sampleRankCorrelation(printed, ours).toFixed(2)];
});
['Printed / dialeval', '---', ...systems, 'Spearman'].forEach((heading, row) => {
  console.log(`| ${[heading, ...columns.map((column) => column[row])].join(' | ')} |`);
});
