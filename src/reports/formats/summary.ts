import type { Verdict } from '../../analysis/checks/checks.js';
import { checksOf } from '../../analysis/checks/list.js';
import type { Provenance } from '../../analysis/provenance.js';
import type { Output } from '../table.js';
import { verdictTables } from '../views/verdict.js';
import { footerOf } from './left-out.js';
import { markdown } from './markdown.js';

/** GitHub drops a step's whole summary above 1 MiB. */
const MOST_BYTES = 1e6;

/** A Markdown page for a CI job. The outcome comes first and the scores last, so that a cut takes the least. */
export function* summary(result: Verdict & Provenance, scores: Output): Generator<string> {
  const checks = checksOf(result);
  const isOpen = checks.some(({ outcome }) => outcome === 'inconclusive');
  const passing = result.baseline?.accepted ? ': accepted' : isOpen ? ': inconclusive' : ': passed';
  yield `## dialeval${checks.length === 0 ? '' : result.passed ? passing : ': FAILED'}\n\n`;
  const { tables, footer } = verdictTables(result);
  const parts = [
    { tables: [], footer: [...footer, ...footerOf({ json: result, tables: [] })] },
    { tables, footer: notesOf(result).map((note) => `Note: ${note}`) },
    scores,
  ];
  let bytes = 0;
  for (const part of parts) {
    for (const piece of markdown({ ...part, json: {} })) {
      if ((bytes += Buffer.byteLength(piece)) > MOST_BYTES) {
        yield '\nThe rest is left out, as it is too long.\n';
        return;
      }
      yield piece;
    }
  }
}

export const notesOf = ({ notes, baseline }: Verdict & Provenance): string[] => [...(baseline?.notes ?? []), ...notes];
