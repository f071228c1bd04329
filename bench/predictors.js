// All eight predictors against eight PyTorch classifiers: node bench/predictors.js [--rows N] [--rounds N]
// $PYTHON needs torch and transformers.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { median } from 'simple-statistics';
import { alternate, DATA, dialeval, peer, report, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '500' }, rounds: { type: 'string', default: '1' } },
});

const rows = parse(readFileSync(join(DATA, 'styemp-results/StyEmp.csv')), { from_line: 3, columns: true });
const texts = [...new Set(rows.flatMap((row) => [row.generated, row.TRUE]))].slice(0, Number(values.rows));

function command(name, responses) {
  const input = join(SCRATCH, `${name}.jsonl`);
  writeFileSync(input, responses.map((response) => JSON.stringify({ response })).join('\n'));
  return dialeval('score', input, '--preset', 'predictions', '--no-cache', '--device', 'cpu');
}

const results = alternate(
  {
    dialeval: command('all', texts),
    'dialeval on one word (start-up)': command('one', ['Hello']),
    'eight PyTorch classifiers': peer('eight_classifiers.py', join(SCRATCH, 'all.jsonl')),
  },
  Number(values.rounds),
);
report(`Eight predictions for each of ${texts.length} distinct texts`, results);

const [ours, startUp, theirs] = Object.values(results);
const [scoring, forward] = [ours.seconds - startUp.seconds, median(theirs.runs.map(({ stdout }) => Number(stdout)))];
console.log(`  Whole processes: ${(theirs.seconds / ours.seconds).toFixed(1)} times as fast.`);
console.log(
  `  Without start-up: ${scoring.toFixed(1)} s against ${forward.toFixed(1)} s, ${(forward / scoring).toFixed(1)} times as fast.`,
);
