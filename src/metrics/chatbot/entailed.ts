/** What `groundedness` and `contradiction` share: their models, and the way from a turn to pairs of sentences. */
import type { Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { embeddingsOf, SENTENCE_ENCODER } from '../../models/embeddings.js';
import { entailmentSignal } from '../../models/entailment.js';
import type { Runtime, SignatureFields } from '../../models/signal.js';
import type { ModelNeeds, ReadSignal, SignalNeed } from '../metric.js';
import { type OptionSpecs, textOption } from '../options.js';
import { type Premise, premisesOf, type Shortlisted, textsToEmbed } from './premises.js';

export type EntailmentOptions = { model: string };

export const entailmentOptions = (model: string): OptionSpecs<EntailmentOptions> => ({
  model: textOption('the entailment model', model, 'a name on the Hub or a folder'),
});

export const entailmentModels = (usedBy: string): ModelNeeds<EntailmentOptions> => ({
  usedBy,
  needed: ({ model }) => [model, SENTENCE_ENCODER],
});

/** A premise that the model has read beside a claim, with the probabilities that it gave. */
export interface JudgedPremise extends Premise {
  readonly entails: number;
  readonly contradicts: number;
}

interface Entailment<Claim> {
  readonly signature: SignatureFields;
  readonly needs: readonly SignalNeed[];
  readonly judgedClaimsOf: (turn: Turn, read: ReadSignal) => (Claim & { premises: JudgedPremise[] })[];
}

/** `claimsIn` gives a turn's claims with their candidates, from the signals of stage 0, and `choose` the few premises that are read for one. */
export async function prepareEntailment<Claim extends Shortlisted>(
  model: string,
  runtime: Runtime,
  claimsIn: (turn: Turn, read: ReadSignal) => readonly Claim[],
  choose: (own: Claim, premises: readonly Premise[]) => Premise[],
): Promise<Entailment<Claim>> {
  const [checkpoint, encoder] = [
    await resolveCheckpoint(model, runtime),
    await resolveCheckpoint(SENTENCE_ENCODER, runtime),
  ];
  const [entailment, embeddings] = [entailmentSignal(checkpoint), embeddingsOf(encoder)];
  const chosen = new Map<Claim, Premise[]>();
  const premisesFor = (own: Claim, read: ReadSignal): Premise[] => {
    if (!chosen.has(own)) chosen.set(own, choose(own, premisesOf(own, embeddings, read)));
    return chosen.get(own)!;
  };
  return {
    signature: { model: checkpoint.name, weights: checkpoint.digest, encoder: encoder.digest },
    needs: [
      { signal: embeddings, stage: 1, inputs: (turn, read) => textsToEmbed(claimsIn(turn, read)) },
      {
        signal: entailment,
        stage: 2,
        inputs: (turn, read) =>
          claimsIn(turn, read).flatMap((own) => premisesFor(own, read).map(({ text }) => [text, own.claim.text])),
      },
    ],
    judgedClaimsOf: (turn, read) =>
      claimsIn(turn, read).map((own) => ({
        ...own,
        premises: premisesFor(own, read).map((premise) => {
          const [entails, contradicts] = read(entailment, [premise.text, own.claim.text]);
          return { ...premise, entails, contradicts };
        }),
      })),
  };
}
