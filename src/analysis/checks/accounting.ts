/**
 * Accounts for every turn. A turn is scored, or a metric does not apply to it, or it has failed and is left to `failed`,
 * or it is lost: missing, unreadable or unjudged. A lost turn fails a check, unless `--min-coverage` allows for it.
 */
import { sum } from 'simple-statistics';
import { InputError } from '../../errors.js';
import { isBlank, type Turn } from '../../hierarchy/levels.js';
import { isMeta } from '../../metrics/supplied.js';
import { pool } from '../../scoring/pool.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { cite, CITED, type CitedTurn, namesOf } from './cited-turn.js';
import type { Counterparts } from './counterparts.js';

/** The share of the turns that may stay unjudged, where their replies were so in the baseline too. */
const KNOWN_LOSSES = 0.1;

/** What became of one system's turns since the baseline. */
export interface Account {
  system: string;
  paired: number;
  /** The turns that the baseline lacks. They are checked for faults and gates alone. */
  added: number;
  /** The baseline's turns that this run lacks. */
  missing: number;
  /** The rows that `--skip-invalid` left out, beyond those that it left out of the baseline. Their system is not known. */
  unread: number;
  passed: boolean;
  reason?: string;
  /** The first of the missing turns, as the baseline has them. */
  turns: CitedTurn[];
}

/** Reads `--min-coverage`: `0.8`, `80%` or `80`. */
export function minCoverageOf(given: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)\s*(%?)$/.exec(given.trim()) ?? [];
  const number = Number(digits);
  if (!(number <= 100)) throw new InputError(`--min-coverage must be a share such as 0.8 or 80%, not "${given}"`);
  return percent || number > 1 ? number / 100 : number;
}

/** The reason to fail, if so many of the turns are lost. `causes` say which, and may be empty texts. */
function shortfall(lost: number, turns: number, least: number, causes: readonly string[]): string | undefined {
  if (lost === 0 || (turns - lost) / turns >= least) return undefined;
  return `${causes.filter(Boolean).join('; ')} (--min-coverage is ${+(100 * least).toFixed(6)}%)`;
}

const unreadRows = ({ corpus }: Run): number => sum(corpus.sources.map(({ skipped }) => skipped));

function unreadCause({ corpus }: Run): string {
  const files = corpus.sources.filter(({ skipped }) => skipped > 0);
  return files
    .map(({ path, skipped, skippedLines = [] }) => {
      const lines = skippedLines.map((line) => `, line ${line}`).join('');
      return `${skipped} of the rows of ${path} could not be read${lines}`;
    })
    .join('; ');
}

/** Whether a metric should have given a turn a value, and could not, as when a judge's filter refuses the reply. */
export function isUnjudged({ metric, columns }: ScoredMetric, { index }: Turn): boolean {
  const reason = columns.reasons.get(index);
  return reason !== undefined && (reason === 'not_scored' || metric.isFailure?.(reason) === true);
}

function unjudgedCause(scored: ScoredMetric, turns: readonly Turn[]): string {
  const reasons = new Set(turns.flatMap((turn) => Object.keys(pool(scored, [turn], true).undefined ?? {})));
  return `${scored.id} has no value for ${turns.length} of the turns (${[...reasons].join(', ')}): ${namesOf(turns)}`;
}

export function accountOf(system: Counterparts, run: Run, baseline: Run, least: number): Account {
  const { now, before, pairing, lackedBySample } = system;
  const paired = new Set(pairing.b);
  const gone = lackedBySample === undefined ? before.filter((turn) => !paired.has(turn)) : [];
  const [missing, added] = [lackedBySample?.turns ?? gone.length, now.length - paired.size];
  const unread = Math.max(0, unreadRows(run) - unreadRows(baseline));
  const total = Math.max(lackedBySample?.of ?? before.length, unread);
  const hint = pairing.clash
    ? 'a turn whose references have changed counts as a new turn'
    : 'if they are there under other names, give rows an id that is the same in every run, or use --pair-by order';

  let reason = shortfall(Math.max(missing, unread), total, least, [
    missing > 0
      ? `this run lacks ${missing} of the baseline's ${total} turns` + (gone.length > 0 ? `: ${namesOf(gone)}` : '')
      : '',
    gone.length > 0 && added > 0 ? hint : '',
    unread > 0 ? unreadCause(run) : '',
  ]);
  if (before.length === 0) reason = 'the baseline has no system of this name';
  if (now.length === 0)
    reason = 'this system is in the baseline, but missing from this run (--systems checks only some)';
  const turns = gone.slice(0, CITED).map((turn) => cite({ turn }));
  return { system: system.system, paired: paired.size, added, missing, unread, passed: !reason, reason, turns };
}

/** The turns of a run that a metric could not judge, but for a few replies that it could not judge in the baseline either. */
export function lostSince(
  now: ScoredMetric,
  before: ScoredMetric,
  { working, counterpartOf }: Counterparts,
  least: number,
): { turns: Turn[]; reason?: string } {
  const unjudged = working.filter((turn) => isUnjudged(now, turn));
  const areFew = unjudged.length <= KNOWN_LOSSES * working.length;
  const turns = unjudged.filter((turn) => {
    const old = counterpartOf.get(turn);
    return !(areFew && old?.response === turn.response && isUnjudged(before, old));
  });
  return { turns, reason: shortfall(turns.length, working.length, least, [unjudgedCause(now, turns)]) };
}

/** What a gate needs to account for its turns. */
export interface GateRules {
  minCoverage: number;
  failures: ReadonlySet<Turn>;
  /** Whether a gate on `failed` or a baseline judges a system's failed turns, so that no other gate has to. */
  judgesFailuresOf(system: string): boolean;
}

/** The share of a gate's turns that are not lost. Those to which its metric does not apply are left aside. */
export function coverageOf(
  scored: ScoredMetric,
  turns: readonly Turn[],
  run: Run,
  rules: GateRules,
): { coverage: number; reason?: string } {
  const areJudged = rules.judgesFailuresOf(turns[0].dialog.agent.system.name);
  const lost: Turn[] = [];
  const claimless: Turn[] = [];
  let defined = 0;
  for (const turn of turns) {
    const reason = scored.columns.reasons.get(turn.index);
    const { value, undefined: why } = pool(scored, [turn], true);
    // A number that the input lacks may be another tool's failure to judge the turn.
    const isLost = isUnjudged(scored, turn) || (isMeta(scored) && reason !== undefined);
    // A pooled metric takes in a blank reply without a trace, so its value does not rest on that turn.
    if (isLost || (value === null && reason === undefined && isBlank(turn))) {
      if (!(areJudged && rules.failures.has(turn))) lost.push(turn);
    } else if (why?.no_claim) claimless.push(turn);
    else if (reason === undefined) defined++;
  }
  // Some replies rightly claim nothing. Where most do, the value says little about the bot.
  const named = claimless.length > defined ? lost.concat(claimless) : lost;
  const count = named.length + unreadRows(run);
  const causes = [named.length > 0 ? unjudgedCause(scored, named) : '', unreadCause(run)];
  // A bot that is down leaks nothing and insults nobody.
  const failed = areJudged ? [] : turns.filter((turn) => rules.failures.has(turn));
  const outage = `${failed.length} of the ${turns.length} turns have failed: ${namesOf(failed)}`;
  return {
    coverage: defined / (defined + count || 1),
    reason:
      shortfall(count, defined + count, rules.minCoverage, causes) ??
      (2 * failed.length > turns.length
        ? shortfall(failed.length, turns.length, rules.minCoverage, [outage])
        : undefined),
  };
}
