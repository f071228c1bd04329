// Simulates a bot whose calls fail at random, and checks one of its runs against another.
import { checkBaseline } from '../../dist/analysis/checks/baseline.js';
import { scoreLazily } from '../../dist/commands/score.js';
import { seededRandom } from '../../dist/stats/random.js';

const SETTINGS = { tolerances: new Map(), minCoverage: 1, pairBy: 'auto', expected: ['failed'], seed: 0 };

async function runOf(failures) {
  const rows = failures.map((hasFailed, id) => ({ id, response: hasFailed ? '' : 'It has shipped.' }));
  return (await scoreLazily(rows, { metrics: 'failed' })).run;
}

/** The share of checks that fail, where each call fails with the chance `before` in the baseline and `now` in the run. */
export async function shareOfFailedChecks({ turns, before, now, runs }) {
  const random = seededRandom(1);
  // The order of the turns does not matter, so draws that differ only in it are checked once.
  const verdicts = new Map();
  let failed = 0;
  for (let run = 0; run < runs; run++) {
    const pairs = Array.from({ length: turns }, () => [random() < now, random() < before]).sort();
    const key = pairs.join();
    if (!verdicts.has(key)) {
      const sides = await Promise.all([0, 1].map((side) => runOf(pairs.map((pair) => pair[side]))));
      verdicts.set(key, (await checkBaseline(...sides, SETTINGS)).passed);
    }
    if (!verdicts.get(key)) failed++;
  }
  return failed / runs;
}
