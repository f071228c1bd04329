import type { JudgeCost } from '../../models/judge/judge.js';
import type { Output } from '../table.js';

const NAMES = ['calls', 'prompt_tokens', 'max_completion_tokens'] as const;

/** What the judge would need, in place of scores. */
export function dryRunOutput(json: object, cost: JudgeCost): Output {
  const columns = NAMES.map((name) => ({ name, type: 'integer' }) as const);
  return {
    json,
    tables: [{ columns, rows: () => [NAMES.map((name) => cost[name])] }],
    footer: [
      'Nothing was scored or checked. Verdicts in the cache are not counted, and prompt tokens are an estimate.',
    ],
  };
}
