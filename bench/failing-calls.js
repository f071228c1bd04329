// How often the baseline check fails a bot whose calls fail at random, with the same rate as before or a higher one.
// Usage: node bench/failing-calls.js
import { shareOfFailedChecks } from './support/failing-calls.js';

console.log('| Turns | Calls that fail | An unchanged bot fails | A rise to 15% is found |\n|--:|--:|--:|--:|');
for (const turns of [25, 100]) {
  for (const before of [0.005, 0.02, 0.05]) {
    const rates = await Promise.all(
      [before, 0.15].map((now) => shareOfFailedChecks({ turns, before, now, runs: 1000 })),
    );
    console.log(`| ${[turns, ...[before, ...rates].map((rate) => `${(100 * rate).toFixed(1)}%`)].join(' | ')} |`);
  }
}
