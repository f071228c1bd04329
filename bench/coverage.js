// How often 95% intervals hold the truth, and how often tests reject a true null, with turns correlated within dialogs.
// Usage: node bench/coverage.js [--dialogs 10,40] [--trials 1000] [--metrics a,b]
import { parseArgs } from 'node:util';
import { seededRandom } from '../dist/stats/random.js';
import { METRICS, study } from './simulation/dialogs.js';

const { values } = parseArgs({
  options: {
    dialogs: { type: 'string', default: '10,40' },
    trials: { type: 'string', default: '1000' },
    metrics: { type: 'string', default: METRICS.join() },
  },
});
const percent = (share) => `${(100 * share).toFixed(1)}%`;

console.log('| Dialogs | Metric | Intervals that cover | Paired tests that reject | Unpaired tests that reject |');
console.log('|---|---|---|---|---|');
for (const dialogs of values.dialogs.split(',').map(Number)) {
  const results = await study({
    metrics: values.metrics.split(','),
    dialogs,
    trials: Number(values.trials),
    random: seededRandom(dialogs),
  });
  for (const { metric, covered, paired, unpaired } of results) {
    console.log(`| ${dialogs} | \`${metric}\` | ${[covered, paired, unpaired].map(percent).join(' | ')} |`);
  }
}
