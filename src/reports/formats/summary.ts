import type { Verdict } from '../../analysis/checks/checks.js';
import type { Output } from '../table.js';
import { checksOf } from '../views/verdict.js';
import { markdown } from './markdown.js';

/** A Markdown page for a CI job: the outcome first, then what the command printed, then the baseline's notes. */
export function* summary(verdict: Verdict, output: Output): Generator<string> {
  const checks = checksOf(verdict);
  const passing = checks.some((check) => check.outcome === 'inconclusive') ? ': inconclusive' : ': passed';
  const outcome = checks.length === 0 ? '' : verdict.passed ? passing : ': FAILED';
  yield `## dialeval${outcome}\n\n`;
  const notes = (verdict.baseline?.notes ?? []).map((note) => `Note: ${note}`);
  yield* markdown({ ...output, footer: [...(output.footer ?? []), ...notes] });
}
