import type { VNode } from 'preact';
import type { CheckedTurn, ReportCheck } from '../../../analysis/report/data.js';
import { type State, toDialog, toggled, toTurns } from '../address.js';
import { Link } from '../controls.js';
import { citedTurn, citesBaseline, counterpartOf, type Turn } from '../detail.js';
import { counted, showScore } from '../numbers.js';
import { type Page, useDetail, usePage } from '../page.js';
import { Table, wrapping } from '../table.js';
import { Call } from '../text/call.js';
import { Key, Said } from '../text/words.js';

const toPairs = (change: State): State => ({ left: '', gap: '', ...change, at: 'old-and-new' });

/** The verdict of `score`, and for each check that did not pass, why, and the turns that it cites. */
export function Checks(): VNode {
  const { summary, detail, state, go } = usePage();
  const { passed, checks, runs, toolChanges } = summary.verdict!;
  const open = checks.filter(({ outcome }) => outcome !== 'passed');
  const verdict = !passed ? 'failed' : open.length > 0 ? 'inconclusive' : 'passed';
  const tally = ['failed', 'inconclusive', 'passed'].flatMap((outcome) => {
    const { length } = checks.filter((check) => check.outcome === outcome);
    return length > 0 ? `${length} ${outcome}` : [];
  });
  const show = (score: ReportCheck['value']): string => (score === undefined ? '' : showScore(score));
  // What passed, and a name that every row shares, would push the cause off a phone's screen.
  const isBrief = open.length > 0 && !state.passed;
  const namesSystems = new Set(checks.map(({ system }) => system)).size > 1;
  const rows = (isBrief ? open : checks).map(({ name, system = '', outcome, baseline, value, p }, key) => ({
    key,
    cells: [
      name,
      <b class={outcome}>{outcome}</b>,
      ...(namesSystems ? [<bdi class="wraps">{wrapping(system)}</bdi>] : []),
      ...(runs ? [baseline, value, p] : [value]).map(show),
    ],
  }));
  const headings = [
    'Check',
    'Result',
    ...(namesSystems ? ['System'] : []),
    ...(runs ? ['Baseline', 'Now', 'p of a drop'] : ['Value']),
  ];
  return (
    <>
      <p class="verdict">
        <b class={verdict}>{verdict.toUpperCase()}</b> {counted(checks.length, 'check')}: {tally.join(', ')}.
      </p>
      {runs && (
        <p class="caption runs">
          This is <bdi>{runs.now}</bdi> against the baseline <bdi>{runs.baseline}</bdi>. The p is corrected for the
          number of checks. A new fault, such as a leak, fails a check whatever its p.
        </p>
      )}
      <Table label="Checks" headings={headings} rows={rows} />
      {open.length > 0 && open.length < checks.length && (
        <button class="link" aria-expanded={!isBrief} onClick={() => go({ passed: isBrief ? 'shown' : '' }, true)}>
          The checks that passed
        </button>
      )}
      {toolChanges.map(({ system, turns }) => {
        const sentence = `${system} calls other tools than before in ${counted(turns, 'turn')}.`;
        return <p>{detail ? <Link to={toPairs({ right: system, gap: 'calls' })}>{sentence}</Link> : sentence}</p>;
      })}
      <Key />
      {open.map((check, place) => (
        <Explanation check={check} place={place} />
      ))}
    </>
  );
}

function Explanation({ check, place }: { check: ReportCheck; place: number }): VNode {
  const page = usePage();
  const { name, system, outcome, reason, turns } = check;
  const headline = (
    <>
      <b class={outcome}>{outcome.toUpperCase()}</b> <bdi>{system === undefined ? name : `${name} of ${system}`}</bdi>:{' '}
      {reason}
    </>
  );
  if (turns.length === 0) return <p class="check">{headline}</p>;
  const isOpen = (place === 0) !== Boolean(page.state.panels?.split('.').includes(String(place)));
  function toggle(event: MouseEvent): void {
    event.preventDefault();
    page.go({ panels: toggled(page.state.panels, place) }, true);
  }
  return (
    <details class="check" open={isOpen}>
      <summary onClick={toggle}>{headline}</summary>
      {isOpen && (
        <ol class="rows">
          {turns.map((turn) => (
            <CitedRow check={check} cited={turn} />
          ))}
        </ol>
      )}
      {linkToTurns(check, place, page)}
    </details>
  );
}

function linkToTurns({ system, metric: id, worst }: ReportCheck, place: number, page: Page): VNode | undefined {
  const metric = page.summary.metrics.find((each) => each.id === id) ?? page.metric;
  if (worst) {
    const order = (worst === 'highest') === (metric.direction === 'lower') ? '' : 'best';
    return <Link to={toTurns({ metric: metric.id, system, order })}>All its turns, the {worst} first</Link>;
  }
  if (!page.detail?.systems.some(({ baselineOf }) => baselineOf === system)) return undefined;
  return (
    <Link to={toPairs({ metric: metric.id, bin: '', right: system, check: String(place) })}>
      All its turns, old beside new
    </Link>
  );
}

/** The texts are the check's own, since a sample of the run may lack the turn. */
function CitedRow({ check, cited }: { check: ReportCheck; cited: CheckedTurn }): VNode {
  const [detail, { metrics }] = [useDetail(), usePage().summary];
  const { file, prompt, response, value, evidence, baseline, baselineResponse: oldReply } = cited;
  const turn = citedTurn(detail, check, cited);
  const old = turn && oldReply !== undefined ? counterpartOf(detail, turn) : undefined;
  const errorOf = (own: Turn | undefined): VNode[] =>
    (own?.findings ?? [])
      .filter(([label, text]) => label === 'Error' && !(own === turn && evidence?.endsWith(detail.texts[text])))
      .map(([label, text]) => <Said kind="finding" label={label} text={detail.texts[text]} isLiteral />);
  const oldValue = baseline ?? old?.scores[metrics.findIndex(({ id }) => id === check.metric)];
  const label = citesBaseline(check) ? 'Old reply' : oldReply === undefined ? 'Reply' : 'New reply';
  return (
    <li>
      <div class="row-head">
        {check.metric !== undefined && (
          <b class="score">{[...(oldValue === undefined ? [] : [oldValue]), value].map(showScore).join(' → ')}</b>
        )}
        <bdi class="name">{wrapping(`${file}, dialog ${cited.dialog}, turn ${cited.turn}`)}</bdi>
        {turn && <Link to={toDialog(turn)}>Whole dialog</Link>}
      </div>
      {prompt !== undefined && <Said kind="context" label="Partner" text={prompt} />}
      <div class="pair">
        {oldReply !== undefined && (
          <Said kind="reply" label="Old reply" text={oldReply} newer={response}>
            {errorOf(old)}
            {old && <Call turn={old} newer={turn} isCited />}
          </Said>
        )}
        <Said kind="reply" label={label} text={response} older={oldReply} evidence={evidence ? [evidence] : []}>
          {evidence && <Said kind="finding" label="Evidence" text={evidence} isLiteral />}
          {errorOf(turn)}
          {turn && <Call turn={turn} older={old} isCited />}
        </Said>
      </div>
    </li>
  );
}
