import { type Dialog, LEVELS, type System, type Turn } from '../../hierarchy/levels.js';
import { countUnits, groupBy } from '../../hierarchy/units.js';
import { type RecordingObserver } from '../../observer.js';
import { VERSION } from '../../package.js';
import type { Run, ScoredMetric } from '../../scoring/run.js';
import { seededRandom, shuffledIndices } from '../../stats/random.js';
import { scoresOf } from '../agreement/correlations.js';
import { dimensionsOf } from '../agreement/dimensions.js';
import { scorerOf } from '../agreement/scorers.js';
import { correlationsOf, raterAgreementOf } from '../agreement/statistics.js';
import { profileMeasure } from '../profile/measure.js';
import { type Provenance, provenanceOf } from '../provenance.js';
import { leaderboard, type LeaderboardOptions } from '../ranking/leaderboard.js';
import { Conversations, rounded, scoresOn } from './conversations.js';
import type { ReportData, ReportDimension, ReportProfile } from './data.js';
import { binsFor, correlationMatrix, histogramOf, turnValues } from './distributions.js';

export interface ReportSettings extends Pick<LeaderboardOptions, 'primary' | 'pairBy' | 'seed'> {
  title?: string;
  /** Joins the files' ratings into one data set. */
  pool?: boolean;
}

export interface Report {
  data: ReportData;
  provenance: Provenance;
}

/** What a browser handles with ease. Scores, intervals, histograms and correlations with ratings use every turn. */
const MOST_TURNS = 50_000;
const MOST_POINTS = 600;

/** All that the report shows. */
export async function reportOn(run: Run, options: ReportSettings, observer: RecordingObserver): Promise<Report> {
  const { corpus, metrics } = run;
  const { primary, pairBy, seed } = options;
  const board = await leaderboard(run, { primary, pairBy, seed }, observer);

  const shown = new Set(corpus.systems.flatMap((system) => dialogsToShow(system, run, seed)));
  const shownTurns = corpus.turns.filter(({ dialog }) => shown.has(dialog));
  if (shownTurns.length < corpus.turns.length) {
    observer.note(
      `The conversations and the correlations between metrics are a sample: ${shownTurns.length} of ${corpus.turns.length} turns.`,
    );
  }

  const values = metrics.map((scored) => turnValues(scored, corpus.turns));
  const bins = values.map(binsFor);
  const conversations = new Conversations(metrics);
  const turnsBySystem = groupBy(corpus.turns, ({ dialog }) => dialog.agent.system.name);
  const systems = Array.from(
    groupBy(board.rows, ({ system }) => system),
    ([name, rows]) => {
      const turns = turnsBySystem.get(name) ?? [];
      const agents = groupBy(turns, ({ dialog }) => dialog.agent);
      return {
        name,
        turns: turns.length,
        standings: rows.map(({ score, ci, rank, undefined: reasons = {} }, place) => ({
          score,
          ci,
          rank,
          reason: score === null ? Object.keys(reasons).join(', ') : undefined,
          histogram: histogramOf(values[place], turns, bins[place]),
        })),
        agents: Array.from(agents, ([agent, own]) => ({
          name: agent.name,
          scores: agents.size > 1 ? scoresOn(metrics, own) : undefined,
          dialogs: agent.dialogs.filter((dialog) => shown.has(dialog)).map((dialog) => conversations.dialog(dialog)),
        })),
      };
    },
  );

  const provenance = provenanceOf(run, observer.notes);
  const data: ReportData = {
    title: options.title ?? 'Dialogue evaluation',
    version: VERSION,
    counts: countUnits(corpus),
    notes: provenance.notes,
    metrics: metrics.map((scored, place) => ({
      id: scored.id,
      description: scored.metric.description,
      direction: board.directions[scored.id],
      signature: scored.signature,
      bins: bins[place],
      profile: profileOf(scored, corpus.turns),
    })),
    primary: metrics.findIndex(({ id }) => id === board.primary),
    systems,
    dimensions: ratedDimensions(run, options.pool, seed),
    between: correlationMatrix(values, shownTurns),
    texts: conversations.texts,
  };
  return { data, provenance };
}

/** Whole dialogs: all of them, or in a large run the system's share of a seeded sample. */
function dialogsToShow(system: System, { corpus }: Run, seed: number): readonly Dialog[] {
  const dialogs = system.agents.flatMap((agent) => agent.dialogs);
  return sampleOf(dialogs, Math.ceil((dialogs.length * MOST_TURNS) / corpus.turns.length), seed);
}

function sampleOf<Item>(items: readonly Item[], most: number, seed: number): readonly Item[] {
  if (items.length <= most) return items;
  return Array.from(shuffledIndices(items.length, seededRandom(seed)).slice(0, most), (place) => items[place]);
}

function profileOf(scored: ScoredMetric, turns: readonly Turn[]): ReportProfile | undefined {
  const profile = profileMeasure(scored, turns);
  if (!profile) return undefined;
  const { icc, ci } = profile.stability;
  return { shares: LEVELS.toReversed().map((level) => profile.levels[level].share), icc, ci };
}

function ratedDimensions({ corpus, metrics }: Run, pool: boolean | undefined, seed: number): ReportDimension[] {
  return Array.from(dimensionsOf(corpus.turns, { pool }), (dimension) => {
    const { key, ratings } = dimension;
    const drawn = sampleOf([...ratings.keys()], MOST_POINTS, seed);
    return {
      name: corpus.sources.length > 1 && !pool ? `${key.dataset}: ${key.dimension}` : key.dimension,
      rated: key.rated,
      ceiling: raterAgreementOf(dimension).ceiling,
      ratings: drawn.map((unit) => rounded(ratings[unit]) ?? ratings[unit]),
      agreements: metrics.map((scored) => {
        const { values } = scoresOf(scorerOf(scored), dimension);
        const { n, spearman, ci } = correlationsOf(values, dimension);
        return { values: drawn.map((unit) => rounded(values[unit])), n, spearman, ci };
      }),
    };
  });
}
