import { join } from 'node:path';
import { score } from '../../src/index.js';
import { fixture, scratch } from '../support/files.js';

export { noise, times } from '../decisions/rows.js';

/** The chatbot preset's checks that need no model. */
export const RULES = { preset: 'chatbot', metrics: 'failed,pii,repetition' };

export const cases = (name) => fixture('checks', `${name}.jsonl`);

export const suite = (count, extra = () => ({})) =>
  Array.from({ length: count }, (_, row) => ({
    id: `q${row}`,
    context: `How much is item ${row}?`,
    response: `Item ${row} costs five dollars.`,
    ...extra(row),
  }));

export async function saved(input, options = RULES) {
  const out = join(scratch(), 'run');
  await score(input, { ...options, out });
  return out;
}

/** Saves a baseline, and checks new input against it. `failures` has the reason of each check that failed, by its subject. */
export async function check(before, now, options = {}, common = RULES) {
  const result = await score(now, { ...common, baseline: await saved(before, common), ...options });
  const failed = [...result.baseline.turns, ...result.baseline.rows].filter(({ passed }) => !passed);
  return { ...result, failures: Object.fromEntries(failed.map(({ metric = 'turns', reason }) => [metric, reason])) };
}
