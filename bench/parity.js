// Per-turn BERTScore P, R and F against the Python bert-score API, on real pairs and edge cases. Exits 1 past 1e-4.
//
//   node bench/parity.js [MODEL:plain|idf|rescaled]... [--rows N] [--threads N] [--keep FOLDER]
//
// --keep stores the peer's values in a folder, and takes them from there next time.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { score } from '../dist/commands/score.js';
import { DATA, measure, peer, SCRATCH, THREADS } from './support/measure.js';

const CASES = [
  'distilbert-base-uncased:plain',
  'bert-base-uncased:plain',
  'xlm-roberta-base:plain',
  'roberta-base:plain',
  'roberta-base:idf',
  'roberta-base:rescaled',
  'roberta-large:plain',
];
const METRICS = ['bertscore_p', 'bertscore_r', 'bertscore'];

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string', default: '500' },
    keep: { type: 'string', default: SCRATCH },
    threads: { type: 'string', default: String(THREADS) },
  },
});

for (const name of positionals.length ? positionals : CASES) {
  const [model, variant] = name.split(':');
  const kept = join(flags.keep, `${model.replace('/', '-')}-${variant}-${flags.rows}.json`);
  if (!existsSync(kept))
    measure(peer('bertscore_parity.py', join(DATA, 'styemp-results/StyEmp.csv'), flags.rows, model, variant, kept));
  const { rows, expected } = JSON.parse(readFileSync(kept, 'utf8'));
  const set = [
    `bertscore.model=${model}`,
    `bertscore.idf=${variant === 'idf'}`,
    `bertscore.rescale=${variant === 'rescaled'}`,
  ];
  const result = await score(rows, {
    metrics: METRICS,
    set,
    level: 'turn',
    noCache: true,
    threads: Number(flags.threads),
  });
  const turns = result.rows;
  const gaps = expected.map((values, row) =>
    Math.max(...METRICS.map((id, part) => Math.abs((turns[row].scores[id] ?? NaN) - values[part]))),
  );
  console.log(`${name.padEnd(32)} ${rows.length} turns, largest difference ${Math.max(...gaps).toExponential(1)}`);
  for (const [row, gap] of gaps.entries()) {
    if (gap < 1e-4) continue;
    console.log(`  ${gap.toExponential(1)} on ${JSON.stringify(rows[row]).slice(0, 200)}`);
    process.exitCode = 1;
  }
}
