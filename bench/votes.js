// How the time of `dialeval ratings` grows with the votes: 10,000 and 100,000 among 50 systems, each on an item of its own.
// It exits with 1 if ten times the votes take more than twelve times as long.
// Usage: node bench/votes.js [--rounds 3]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { seededRandom } from '../dist/stats/random.js';
import { alternate, dialeval, report, SCRATCH } from './support/measure.js';

const SYSTEMS = 50;
const { values } = parseArgs({ options: { rounds: { type: 'string', default: '3' } } });
const random = seededRandom(1);

function commandFor(count) {
  const lines = Array.from({ length: count }, (_, id) => {
    const a = Math.floor(random() * SYSTEMS);
    const b = (a + 1 + Math.floor(random() * (SYSTEMS - 1))) % SYSTEMS;
    const winner = random() < 0.2 ? 'tie' : random() < 1 / (1 + Math.exp((b - a) / 20)) ? 'a' : 'b';
    return `${id},r${id % 500},s${a},s${b},${winner}\n`;
  });
  const file = join(SCRATCH, `votes-${count}.csv`);
  writeFileSync(file, `id,rater,a,b,winner\n${lines.join('')}`);
  return dialeval('ratings', file, '--format', 'json');
}

const results = alternate({ '10,000 votes': commandFor(1e4), '100,000 votes': commandFor(1e5) }, Number(values.rounds));
report(`Strengths and pairs of ${SYSTEMS} systems`, results);
const ratio = results['100,000 votes'].seconds / results['10,000 votes'].seconds;
console.log(`  Ten times the votes take ${ratio.toFixed(1)} times as long.`);
if (ratio > 12) process.exitCode = 1;
