import { InputError } from '../../errors.js';
import type { Speaker } from '../../hierarchy/levels.js';
import { UNOBSERVED, type Observer } from '../../observer.js';
import type { Input } from '../../readers/read.js';
import { loadRun, scoreCorpus } from '../../scoring/load.js';
import type { RunOptions } from '../../scoring/options.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { signatureDifferences } from '../../scoring/signature.js';
import { groupsOf } from '../groups.js';
import { profileMeasure, type MeasureProfile } from './measure.js';
import { partnersOf } from './partners.js';
import { provenanceOf, type Provenance } from '../provenance.js';

export interface ProfileOptions extends RunOptions {
  /** Profiles the partners' words too. */
  partner?: boolean;
  /** `meta.FIELD`. */
  by?: string;
}

export interface ProfileRow extends MeasureProfile {
  group?: string;
  /** Whose words were measured. */
  side: Speaker;
}

export interface ProfileResult extends Provenance {
  schema: 1;
  rows: ProfileRow[];
}

/** How each per-turn measure varies between systems, agents, dialogs and turns. */
export async function profile(
  input: Input,
  options: ProfileOptions = {},
  observer: Observer = UNOBSERVED,
): Promise<ProfileResult> {
  const run = await loadRun(input, options, observer);
  const provenance = provenanceOf(run);
  const note = (message: string): void => {
    provenance.notes.push(message);
    observer.note(message);
  };

  const own = profileRows(run, 'agent', options.by);
  const measured = run.metrics.filter(({ id }) => own.some(({ metric }) => metric === id));
  const skipped = idsOf(run.metrics.filter((scored) => !measured.includes(scored)));
  if (own.length === 0)
    throw new InputError(`no single turn has a value for ${skipped} (choose others with --metrics)`);
  if (skipped) note(`Skipped, as no single turn has a value: ${skipped}.`);
  if (!options.partner) return { schema: 1, rows: own, ...provenance };

  const partners = await scorePartners(run, measured, options, {
    start: (...task) => observer.start(...task),
    note: (message) => (run.notes.includes(message) ? undefined : note(`Partners: ${message}`)),
  });
  const others = profileRows(partners, 'partner', options.by);
  const rows = own.flatMap((row) => [
    row,
    ...others.filter((each) => each.metric === row.metric && each.group === row.group),
  ]);
  return { schema: 1, rows, ...provenance };
}

/** A row for each group and each metric that single turns have a value for. */
function profileRows({ corpus, metrics }: Run, side: Speaker, by?: string): ProfileRow[] {
  return groupsOf(corpus.turns, by).flatMap(({ group, turns }) =>
    metrics
      .flatMap((scored) => profileMeasure(scored, turns) ?? [])
      .map((measure) => ({ ...(group !== undefined && { group }), side, ...measure })),
  );
}

async function scorePartners(
  run: Run,
  measured: readonly ScoredMetric[],
  options: ProfileOptions,
  observer: Observer,
): Promise<Run> {
  const corpus = partnersOf(run.corpus.turns);
  if (corpus.turns.length === 0)
    throw new InputError('--partner needs what the partners said, but the input has no context');
  const answersAgent = corpus.turns.some(({ context }) => context);
  const fits = ({ id, metric, options: values }: ScoredMetric): boolean =>
    !/^(rating|meta)\./.test(id) &&
    (metric.requires?.(values) ?? []).every((need) => need === 'prompt' && answersAgent);
  const metrics = measured.filter(fits);
  const unfit = idsOf(measured.filter((scored) => !fits(scored)));
  if (metrics.length === 0)
    throw new InputError(`${unfit} cannot be measured on the partners' words (leave out --partner)`);
  if (unfit) observer.note(`Skipped, as their words have no references, ratings or prompts to go by: ${unfit}.`);

  const set = metrics.flatMap(({ id, options: values }) =>
    Object.entries(values).flatMap(([name, value]) => (value === null ? [] : `${id}.${name}=${value}`)),
  );
  const same = { metrics: metrics.map(({ id }) => id), set, preset: undefined, sample: undefined, shard: undefined };
  const partners = await scoreCorpus(corpus, { ...options, ...same }, observer);
  for (const [place, { id, signature }] of metrics.entries()) {
    const differences = signatureDifferences(signature, partners.metrics[place].signature);
    if (differences.length === 0 || options.ignoreSignatures) continue;
    const remedy = "give the run's own lexicons and options, or pass --ignore-signatures";
    throw new InputError(`the partners' ${id} would be measured differently (${differences.join('; ')}): ${remedy}`);
  }
  return partners;
}

function idsOf(metrics: readonly ScoredMetric[]): string {
  return metrics.map(({ id }) => id).join(', ');
}
