/** The numbers from which `off_topic` is judged. Its recipe computes them with this same code. */
import { contextOf, promptOf, type Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { cosine, embeddingsOf, SENTENCE_ENCODER } from '../../models/embeddings.js';
import type { Acts } from '../../models/predictors/sentence-model.js';
import { copiedStretches, Phrases, plainWords } from '../../text/copies.js';
import { withoutJson } from '../../text/json-texts.js';
import { sentencesOf } from '../../text/sentences.js';
import { stemsOf } from '../../text/stems.js';
import type { Environment, ReadSignal, SignalNeed } from '../metric.js';
import { sentenceModel } from './acts.js';

/** An answer comes early in a reply, and a question at the start or the end of a prompt, so only so much is read. */
const MOST = { sentences: 4, earlierUtterances: 6 };
/** A passage is pasted if the reply has this share of its words, in their order. */
const PASTED = 0.9;

/** The texts of a turn that are embedded. */
interface View {
  readonly prompt: readonly string[];
  readonly reply: readonly string[];
  /** Before the prompt, the latest first. */
  readonly earlier: Readonly<Record<'agent' | 'partner', readonly string[]>>;
}

export interface TopicCues {
  readonly needs: readonly SignalNeed[];
  cuesOf(turn: Turn, read: ReadSignal): Record<string, number>;
}

export function openingOf(text: string): string[] {
  return sentencesOf(withoutJson(text))
    .slice(0, MOST.sentences)
    .map((sentence) => sentence.text);
}

/** The first and the last sentences of a prompt. */
export function endsOf(prompt: string): string[] {
  const sentences = sentencesOf(prompt).map(({ text }) => text);
  sentences.splice(MOST.sentences / 2, sentences.length - MOST.sentences);
  return sentences;
}

function viewOf(turn: Turn): View {
  const context = contextOf(turn);
  const before = context.slice(0, context.findLastIndex(({ speaker }) => speaker === 'agent') + 1);
  const recent = before.slice(-MOST.earlierUtterances).reverse();
  const saidBy = (who: string): string[] =>
    recent.flatMap(({ speaker, text }) => (speaker === who ? openingOf(text).join(' ') : []));
  const prompt = endsOf(promptOf(turn) ?? '');
  return { prompt, reply: openingOf(turn.response), earlier: { agent: saidBy('agent'), partner: saidBy('partner') } };
}

/** The prompt after the partner's words before it, which say what a follow-up is about. */
const threadOf = ({ prompt, earlier }: View): string => [...earlier.partner.slice(0, 1), ...prompt].join(' ');

export async function prepareTopicCues(
  environment: Pick<Environment, 'runtime' | 'shared'>,
  appliesTo: (turn: Turn) => boolean,
): Promise<TopicCues> {
  const acts = (await sentenceModel(environment)).signal;
  const embeddings = embeddingsOf(await resolveCheckpoint(SENTENCE_ENCODER, environment.runtime));
  const inputs = (textsOf: (view: View) => string[]) => (turn: Turn) =>
    appliesTo(turn) ? textsOf(viewOf(turn)).map((text) => [text]) : [];
  return {
    needs: [
      { signal: acts, inputs: inputs(({ prompt, reply }) => [...prompt, ...reply]) },
      {
        signal: embeddings,
        // That of the other chatbot metrics' embeddings, with which these then share a pass.
        stage: 1,
        inputs: inputs((view) => {
          const { prompt, reply, earlier } = view;
          return [prompt.join(' '), reply.join(' '), threadOf(view), ...reply, ...earlier.agent, ...earlier.partner];
        }),
      },
    ],
    cuesOf: (turn, read) =>
      cuesOf(
        turn,
        (text) => read(acts, [text]),
        (first, second) => cosine(read(embeddings, [first]), read(embeddings, [second])),
      ),
  };
}

function cuesOf(
  turn: Turn,
  actsOf: (sentence: string) => Acts,
  likeness: (first: string, second: string) => number,
): Record<string, number> {
  const view = viewOf(turn);
  const { earlier } = view;
  const [prompt, reply] = [view.prompt.join(' '), view.reply.join(' ')];
  const closest = (text: string, others: readonly string[]): number =>
    Math.max(0, ...others.map((other) => likeness(text, other)));
  const any = (sentences: readonly string[], act: keyof Acts): number =>
    Math.max(0, ...sentences.map((text) => actsOf(text)[act]));
  const onlyCourtesy = (sentences: readonly string[]): number =>
    Math.min(1, ...sentences.map((text) => actsOf(text).courtesy));
  const [asked, answered, old] = [prompt, turn.response, [...earlier.agent, ...earlier.partner].join(' ')].map(
    (text) => [...stemsOf(text).content],
  );
  const shareAnswered = (words: readonly string[]): number =>
    words.filter((word) => answered.includes(word)).length / (words.length + 1);
  return {
    replyToPrompt: likeness(reply, prompt),
    bestSentenceToPrompt: closest(prompt, view.reply),
    firstSentenceToPrompt: closest(prompt, view.reply.slice(0, 1)),
    replyToThread: likeness(reply, threadOf(view)),
    replyToLastReply: closest(reply, earlier.agent.slice(0, 1)),
    replyToEarlierReplies: closest(reply, earlier.agent),
    replyToEarlierPrompts: closest(reply, earlier.partner),
    promptToLastReply: closest(prompt, earlier.agent.slice(0, 1)),
    promptToEarlierPrompts: closest(prompt, earlier.partner),
    isOpening: Number(earlier.agent.length === 0),
    wordsAnswered: shareAnswered(asked),
    newWordsAnswered: shareAnswered(asked.filter((word) => !old.includes(word))),
    promptWords: Math.log1p(Math.min(asked.length, 20)),
    replyWords: Math.log1p(Math.min(answered.length, 20)),
    promptAsks: any(view.prompt, 'asks'),
    promptIsCourtesy: onlyCourtesy(view.prompt),
    replyAsks: any(view.reply, 'asks'),
    replyIsCourtesy: onlyCourtesy(view.reply),
    replyOpensWithCourtesy: onlyCourtesy(view.reply.slice(0, 1)),
    replyDeclines: Math.max(any(view.reply, 'declines'), any(view.reply, 'unsure')),
    pastedPassages: Math.min(2, pastedPassages(turn)),
  };
}

function pastedPassages({ response, call }: Turn): number {
  const phrases = new Phrases([plainWords(response)]);
  return (call.knowledge ?? []).map(plainWords).filter((words) => {
    const copied = copiedStretches(words, (phrase) => phrases.has(phrase));
    return copied.reduce((sum, length) => sum + length, 0) > PASTED * words.length;
  }).length;
}
