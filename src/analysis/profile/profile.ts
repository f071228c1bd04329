import { InputError } from '../../errors.js';
import type { Speaker } from '../../hierarchy/levels.js';
import { isCustom } from '../../metrics/custom.js';
import { type Observer } from '../../observer.js';
import { scoreCorpus } from '../../scoring/corpus.js';
import type { RunPlan } from '../../scoring/plan.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { signatureDifferences } from '../../scoring/signature.js';
import { groupsOf } from '../groups.js';
import { type Provenance } from '../provenance.js';
import { type MeasureProfile, profileMeasure } from './measure.js';
import { partnersOf } from './partners.js';

export interface ProfileRow extends MeasureProfile {
  group?: string;
  /** Whose words were measured. */
  side: Speaker;
}

export interface ProfileResult extends Provenance {
  schema: 1;
  rows: ProfileRow[];
}

/** How each per-turn measure varies over the hierarchy. With `partners`, their words are scored by that plan too. */
export async function profileRun(
  run: Run,
  by: string | undefined,
  partners: RunPlan | undefined,
  observer: Observer,
): Promise<ProfileRow[]> {
  const own = profileRows(run, 'agent', by);
  const measured = run.metrics.filter(({ id }) => own.some(({ metric }) => metric === id));
  const skipped = idsOf(run.metrics.filter((scored) => !measured.includes(scored)));
  if (own.length === 0)
    throw new InputError(`no single turn has a value for ${skipped} (choose others with --metrics)`);
  if (skipped) observer.note(`Skipped, as no single turn has a value: ${skipped}.`);
  if (!partners) return own;

  const note: Observer['note'] = (message, kind) => {
    if (!run.notes.some((known) => known.message === message)) observer.note(`Partners: ${message}`, kind);
  };
  const others = profileRows(await scorePartners(run, measured, partners, { ...observer, note }), 'partner', by);
  return own.flatMap((row) => [
    row,
    ...others.filter((each) => each.metric === row.metric && each.group === row.group),
  ]);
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
  plan: RunPlan,
  observer: Observer,
): Promise<Run> {
  const corpus = partnersOf(run.corpus.turns);
  if (corpus.turns.length === 0)
    throw new InputError('--partner needs what the partners said, but the input has no context');
  const answersAgent = corpus.turns.some(({ context }) => context);
  const fits = ({ id, metric, options: values }: ScoredMetric): boolean =>
    !/^(rating|meta)\./.test(id) &&
    (!isCustom(metric) || metric.plugin !== undefined) &&
    (metric.requires?.(values) ?? []).every((need) => need === 'prompt' && answersAgent);
  const metrics = measured.filter(fits);
  const unfit = idsOf(measured.filter((scored) => !fits(scored)));
  if (metrics.length === 0)
    throw new InputError(`${unfit} cannot be measured on the partners' words (leave out --partner)`);
  if (unfit)
    observer.note(`Skipped, as their words have no references, ratings, prompts or plugin to go by: ${unfit}.`);

  const set = metrics.flatMap(({ id, options: values }) =>
    Object.entries(values).flatMap(([name, value]) => (value === null ? [] : `${id}.${name}=${value}`)),
  );
  const choice = { metrics: metrics.map(({ id }) => id), set, plugins: plan.choice.plugins };
  const partners = await scoreCorpus(corpus, { ...plan, choice, subset: {} }, observer).catch((error: unknown) => {
    throw error instanceof InputError
      ? new InputError(`on the partner's words, ${error.problem}`, error.location)
      : error;
  });
  for (const [place, { id, signature }] of metrics.entries()) {
    const differences = signatureDifferences(signature, partners.metrics[place].signature);
    if (differences.length === 0 || plan.ignoreSignatures) continue;
    const remedy = "give the run's own lexicons and options, or pass --ignore-signatures";
    throw new InputError(`the partners' ${id} would be measured differently (${differences.join('; ')}): ${remedy}`);
  }
  return partners;
}

function idsOf(metrics: readonly ScoredMetric[]): string {
  return metrics.map(({ id }) => id).join(', ');
}
