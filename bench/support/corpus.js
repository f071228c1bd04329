import { closeSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { DATA, SCRATCH } from './measure.js';

/** Writes `turns` rows of real text from the StyEmp files, in dialogs of four turns. No two responses are alike. */
export function writeTurns(turns) {
  const folder = join(DATA, 'styemp-results');
  const pairs = readdirSync(folder).flatMap((name) =>
    parse(readFileSync(join(folder, name)), { from_line: 4, relax_column_count: true }),
  );
  const path = join(SCRATCH, `turns-${turns}.jsonl`);
  const file = openSync(path, 'w');
  for (let turn = 0; turn < turns; turn++) {
    const [, response, reference] = pairs[turn % pairs.length];
    const context = [`${pairs[(turn * 7) % pairs.length][2]} ${turn}`];
    writeFileSync(
      file,
      `${JSON.stringify({ dialog: turn >> 2, context, response: `${response} ${turn}`, reference })}\n`,
    );
  }
  closeSync(file);
  return path;
}
