import type { Verdict } from '../../analysis/checks/checks.js';
import { markdown } from './markdown.js';
import type { Output } from '../table.js';
import { checksOf } from '../views/verdict.js';

/** A Markdown page for a CI job: the outcome first, then what the command printed, then the baseline's notes. */
export function* summary(verdict: Verdict, output: Output): Generator<string> {
  const outcome = checksOf(verdict).length === 0 ? '' : verdict.passed ? ': passed' : ': FAILED';
  yield `## dialeval${outcome}\n\n`;
  const notes = (verdict.baseline?.notes ?? []).map((note) => `Note: ${note}`);
  yield* markdown({ ...output, footer: [...(output.footer ?? []), ...notes] });
}
