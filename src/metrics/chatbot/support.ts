/** How surely its sources support each claim of a reply. docs/evidence/chatbot.md says which sets guided the weights. */
import type { Turn } from '../../hierarchy/levels.js';
import { sigmoid } from '../../models/predictors/classifier.js';
import type { Runtime, SignatureFields } from '../../models/signal.js';
import { stemsOf } from '../../text/stems.js';
import { loadValueReader } from '../../text/values/reader.js';
import type { ReadSignal, SignalNeed } from '../metric.js';
import { type JudgedPremise, prepareEntailment } from './entailed.js';
import type { Claim } from './grounds.js';
import { passagesFor } from './passages.js';
import type { Premise } from './premises.js';

/** The terms of a claim's logit: the model's logit of entailment, and the shares of its words that the passage has. */
const WEIGHTS = { bias: -2.5, entails: 0.42, contentWords: 3, allWords: 3, personal: -1.8 };
/** The model is often surer than it should be, so its logit is cut off at these bounds. */
const LOGIT = { least: -3.5, most: 4 };
/** The share of its support that a claim keeps, whatever its words, if it is contradicted or holds a wrong value. */
const KEPT = { contradicted: 0.4, wrongValue: 0.1 };
/** A contradiction is sure from this probability on, unless the cosine is lower than this: the model takes much that is unrelated for one. */
const SURE = { contradiction: 0.98, closeness: 0.3 };
/** With less support than this from words and entailment, a claim is surely unsupported. */
const BASELESS = 0.1;
/** An opinion or an experience of the agent's own. A source supports one only if it is in the first person too. */
const PERSONAL =
  /\b(?:my|i(?: ?' ?ve| have| ?' ?m| am| do| did| just| also| really)? (?:think|believe|guess|heard|love|like|know|was|used|never|an?|been|had|enjoy|prefer))\b/i;

export interface Verdict {
  readonly own: Claim;
  /** From 0 to 1. */
  readonly support: number;
  /** Why it is surely wrong, if it is. */
  readonly flaw?: 'contradicted' | 'wrong value';
  /** Neither its words nor its meaning are in the sources. */
  readonly isBaseless: boolean;
  /** Its cosine with the closest statement; 0 if there is none. */
  readonly closeness: number;
  /** The statement of the sources that is closest to it, if they have any. */
  readonly closest: string | undefined;
}

interface Support {
  readonly signature: SignatureFields;
  readonly needs: readonly SignalNeed[];
  readonly verdictsOf: (turn: Turn, read: ReadSignal) => Verdict[];
}

export async function prepareSupport(
  model: string,
  runtime: Runtime,
  claimsIn: (turn: Turn, read: ReadSignal) => readonly Claim[],
): Promise<Support> {
  const reader = await loadValueReader();
  const closestTo = new Map<Claim['claim'], string | undefined>();
  const choose = (own: Claim, premises: readonly Premise[]): Premise[] => {
    const { passages, closest } = passagesFor(own, premises, reader);
    closestTo.set(own.claim, closest);
    return passages;
  };
  const { signature, needs, judgedClaimsOf } = await prepareEntailment(model, runtime, claimsIn, choose);
  return {
    signature,
    needs,
    verdictsOf: (turn, read) =>
      judgedClaimsOf(turn, read).map((own) => ({ own, closest: closestTo.get(own.claim), ...weigh(own) })),
  };
}

/** The first passage is without the partner's statements, which support nothing that it contradicts. */
function weigh(own: Claim & { premises: JudgedPremise[] }): Omit<Verdict, 'own' | 'closest'> {
  if (own.premises.length === 0) return { support: 0, isBaseless: true, closeness: 0 };
  // The model cannot add. It takes a right sum for a contradiction, and so has no say on a claim that holds one.
  const isWorkedOut = own.values.some(({ support }) => support === 'arithmetic');
  const passages = isWorkedOut
    ? own.premises.map((passage) => ({ ...passage, entails: Math.max(passage.entails, 0.5), contradicts: 0 }))
    : own.premises;
  const readings = (passages[0].contradicts > 0.5 ? passages.slice(0, 1) : passages).map((passage) => ({
    fit: sigmoid(logitOf(own, passage)),
    contradicts: passage.contradicts,
  }));
  const { fit, contradicts } = readings.reduce((a, b) => (b.fit > a.fit ? b : a));
  const hasWrongValue = own.values.some(({ support }) => !support);
  const support = fit * (1 - (1 - KEPT.contradicted) * contradicts) * (hasWrongValue ? KEPT.wrongValue : 1);
  const [{ closeness }] = passages;
  // A claim of one word, such as "Not there.", says too little by itself to be contradicted.
  const isContradicted = contradicts >= SURE.contradiction && closeness >= SURE.closeness && own.claim.content.size > 1;
  const flaw = isContradicted ? 'contradicted' : hasWrongValue ? 'wrong value' : undefined;
  return { support, flaw, isBaseless: fit < BASELESS, closeness };
}

function logitOf({ claim, values }: Claim, { entails, all, text }: JudgedPremise): number {
  const inPassage = new Set(all);
  const inValues = new Set(values.flatMap(({ value, support }) => (support ? stemsOf(value.text).all : [])));
  const shareOf = (words: readonly string[]): number =>
    words.filter((word) => inPassage.has(word) || inValues.has(word)).length / words.length;
  return (
    WEIGHTS.bias +
    WEIGHTS.entails * Math.min(LOGIT.most, Math.max(LOGIT.least, Math.log(entails / (1 - entails)))) +
    WEIGHTS.contentWords * shareOf([...claim.content]) +
    WEIGHTS.allWords * shareOf(claim.all) +
    WEIGHTS.personal * Number(PERSONAL.test(claim.text) && !/\b(?:i|my)\b/i.test(text))
  );
}
