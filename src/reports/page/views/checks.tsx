import type { VNode } from 'preact';
import type { CheckedTurn, ReportCheck } from '../../../analysis/report/data.js';
import { Link, Table } from '../controls.js';
import { counted, showScore } from '../numbers.js';
import { usePage } from '../page.js';
import { Said } from '../text/turn.js';

/** The verdict of `score`, and for each check that did not pass, why, and the turns that it cites. */
export function Checks(): VNode {
  const { passed, checks } = usePage().summary.verdict!;
  const open = checks.filter(({ outcome }) => outcome !== 'passed');
  const verdict = !passed ? 'failed' : open.length > 0 ? 'inconclusive' : 'passed';
  const tally = ['failed', 'inconclusive', 'passed'].flatMap((outcome) => {
    const { length } = checks.filter((check) => check.outcome === outcome);
    return length > 0 ? `${length} ${outcome}` : [];
  });
  const show = (score: ReportCheck['value']): string => (score === undefined ? '' : showScore(score));
  const rows = checks.map(({ name, system, outcome, baseline, value, p }, key) => ({
    key,
    cells: [
      name,
      <b class={outcome}>{outcome}</b>,
      <bdi class="wraps">{system}</bdi>,
      show(baseline),
      show(value),
      show(p),
    ],
  }));
  return (
    <>
      <p class="verdict">
        <b class={verdict}>{verdict.toUpperCase()}</b> {counted(checks.length, 'check')}: {tally.join(', ')}.
      </p>
      <Table label="Checks" headings={['Check', 'Result', 'System', 'Baseline', 'Now', 'p of a drop']} rows={rows} />
      <p class="caption">
        The p is corrected for the number of checks. A new fault, such as a leak, fails a check whatever its p.
      </p>
      {open.map((check, place) => (
        <Explanation check={check} isOpen={place === 0} />
      ))}
    </>
  );
}

function Explanation({ check, isOpen }: { check: ReportCheck; isOpen: boolean }): VNode {
  const { summary, detail } = usePage();
  const { name, system, outcome, reason, metric, turns } = check;
  const hasPairs = detail?.systems.some(({ baselineOf }) => system !== undefined && baselineOf === system);
  return (
    <details class="check" open={isOpen}>
      <summary>
        <b class={outcome}>{outcome.toUpperCase()}</b> <bdi>{system === undefined ? name : `${name} of ${system}`}</bdi>
        : {reason}
      </summary>
      <ol class="rows">{turns.map(citedRow)}</ol>
      {hasPairs && summary.metrics.some(({ id }) => id === metric) && (
        <Link to={{ metric, bin: '', left: '', right: system, gap: '', at: 'old-and-new' }}>
          All its turns, old beside new
        </Link>
      )}
    </details>
  );
}

function citedRow({ place, prompt, response, value, evidence, baseline, baselineResponse: old }: CheckedTurn): VNode {
  return (
    <li>
      <div class="row-head">
        <b class="score">{[...(baseline === undefined ? [] : [baseline]), value].map(showScore).join(' → ')}</b>
        <bdi class="name">{place}</bdi>
      </div>
      {prompt !== undefined && <Said kind="context" label="Partner" text={prompt} />}
      <div class="pair">
        {old !== undefined && <Said kind="reply" label="Old reply" text={old} newer={response} />}
        <Said
          kind="reply"
          label={old === undefined ? 'Reply' : 'New reply'}
          text={response}
          older={old}
          evidence={evidence ? [evidence] : []}
        >
          {evidence && <Said kind="finding" label="Evidence" text={evidence} isLiteral />}
        </Said>
      </div>
    </li>
  );
}
