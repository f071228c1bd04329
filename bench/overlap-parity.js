// BLEU and ROUGE-L of the seven StyEmp files against sacrebleu and rouge_score, per system and per turn.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DATA, dialeval, measure, PYTHON, ROOT } from './support/measure.js';

const folder = join(DATA, 'styemp-results');
const json = (command) => JSON.parse(measure(command).stdout);
for (const name of readdirSync(folder)) {
  const file = join(folder, name);
  const expected = json([PYTHON, join(ROOT, 'test/reference/overlap.py'), file]);
  const largest = (level, rows) => {
    const ours = json(dialeval('score', file, '--preset', 'overlap', '--level', level, '--format', 'json')).rows;
    return Math.max(
      ...rows.flatMap((row, at) => Object.keys(row).map((id) => Math.abs(row[id] - ours[at].scores[id]))),
    );
  };
  const [system, turn] = [largest('system', [expected.system]), largest('turn', expected.turns)];
  console.log(`${name}: largest difference ${system.toExponential(1)} per system, ${turn.toExponential(1)} per turn`);
  if (!(Math.max(system, turn) <= 1e-6)) process.exitCode = 1;
}
