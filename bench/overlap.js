// `--preset overlap` beside sacrebleu and rouge_score, and how its time grows with the length of replies.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { seededRandom } from '../dist/stats/random.js';
import { writeTurns } from './support/corpus.js';
import { alternate, dialeval, peer, report, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: { rows: { type: 'string', default: '100000' }, rounds: { type: 'string', default: '3' } },
});
const overlap = (file) => dialeval('score', file, '--preset', 'overlap');

const file = writeTurns(Number(values.rows));
const results = alternate(
  { dialeval: overlap(file), 'sacrebleu and rouge_score': peer('overlap.py', file) },
  Number(values.rounds),
);
report(`BLEU and ROUGE-L, ${values.rows} turns`, results);
console.log(`  ${(results['sacrebleu and rouge_score'].seconds / results.dialeval.seconds).toFixed(1)} times as fast`);

function longReplies(words) {
  const random = seededRandom(0);
  const text = () => Array.from({ length: words }, () => `w${Math.floor(2000 * random() ** 3)}`).join(' ');
  const path = join(SCRATCH, `long-${words}.jsonl`);
  writeFileSync(
    path,
    Array.from({ length: 100 }, () => `${JSON.stringify({ response: text(), reference: text() })}\n`).join(''),
  );
  return [`${words} words`, overlap(path)];
}
report('100 long replies', alternate(Object.fromEntries([1250, 2500, 5000].map(longReplies)), Number(values.rounds)));
