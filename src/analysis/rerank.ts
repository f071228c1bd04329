import { CorpusBuilder } from '../hierarchy/builder.js';
import type { Source } from '../hierarchy/levels.js';
import { type Trait, TRAITS } from '../models/predictors/labels.js';
import { type Observer } from '../observer.js';
import { type CandidateSet } from '../readers/candidates.js';
import { scoreCorpus } from '../scoring/corpus.js';
import type { RunPlan } from '../scoring/plan.js';
import { meanOf } from '../stats/correlation.js';
import { type Provenance, provenanceOf } from './provenance.js';

type Personality = Record<Trait, number>;

interface RankedCandidate {
  /** From 1. Equal margins keep the input's order, and blank candidates come last. */
  rank: number;
  /** Its place among the row's candidates, from 0. */
  index: number;
  response: string;
  margin: number;
  signals: Personality;
}

interface RerankRow {
  id: string;
  /** The mean of the predictions for the past responses. */
  personality: Personality;
  candidates: RankedCandidate[];
}

export interface RerankResult extends Provenance {
  schema: 1;
  rows: RerankRow[];
}

const personality = (valueOf: (trait: Trait) => number): Personality =>
  Object.fromEntries(TRAITS.map((trait) => [trait, valueOf(trait)])) as Personality;

/** Orders candidates by the sum of their squared distances from the speaker's traits (Fu et al. 2024, equation 8). */
export async function rerankSets(
  source: Source,
  sets: readonly CandidateSet[],
  plan: RunPlan,
  observer: Observer,
): Promise<RerankResult> {
  const texts = new Set(sets.flatMap(({ history, candidates }) => [...history, ...candidates]));
  const builder = new CorpusBuilder();
  [...texts].forEach((response, index) => builder.add({ response }, source, index + 1));
  const run = await scoreCorpus(builder.finish(), { ...plan, choice: { metrics: TRAITS } }, observer);
  const predicted = new Map([...texts].map((text, index) => [text, run.predictions![index]!.signals as Personality]));
  return {
    schema: 1,
    ...provenanceOf(run, run.notes),
    rows: sets.map((set) => ranked(set, (text) => predicted.get(text)!)),
  };
}

function ranked({ id, history, candidates }: CandidateSet, predict: (text: string) => Personality): RerankRow {
  const speaker = personality((trait) => meanOf(history.map((text) => predict(text)[trait])));
  const measured = candidates.map((response, index) => {
    const signals = personality((trait) => predict(response)[trait]);
    const margin = TRAITS.reduce((sum, trait) => sum + (signals[trait] - speaker[trait]) ** 2, 0);
    return { index, response, margin, signals };
  });
  measured.sort((a, b) => Number(a.response.trim() === '') - Number(b.response.trim() === '') || a.margin - b.margin);
  return { id, personality: speaker, candidates: measured.map((each, place) => ({ rank: place + 1, ...each })) };
}
