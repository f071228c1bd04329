import { InputError } from '../../errors.js';
import type { Said } from '../../hierarchy/rows.js';
import { groupBy } from '../../hierarchy/units.js';
import { nearest } from '../../models/nearest.js';
import type { Runtime } from '../../models/signal.js';
import type { References } from '../../readers/side-files/references.js';
import { seededRandom } from '../../stats/random.js';
import { chooseEncoders, encode, type Encoders } from './similarities.js';

/** A reply of the training set, and what was said before it. */
export interface Example {
  readonly context: readonly Said[];
  readonly reply: string;
  /** The same for the examples of one dialog. */
  readonly dialog: unknown;
}

export const BASELINES = ['parrot', 'generic', 'random', 'retrieval'] as const;
export type Baseline = (typeof BASELINES)[number];

export interface BaselinesResult {
  schema: 1;
  rows: { system: Baseline; file: string; turns: number }[];
  /** The number of training replies. */
  train: number;
  /** What `retrieval` compared contexts with. */
  encoders?: Record<keyof Encoders, string>;
  /** The file for `rerank`, if one was written. */
  candidates?: string;
  notes: string[];
}

/** All that a baseline is told of a row of the test set. */
export interface Question {
  readonly id: string;
  readonly context: readonly Said[];
}

export interface Retrieved {
  /** For each question, the examples with the nearest contexts, nearest first. */
  neighbours: Example[][];
  encoders: Record<keyof Encoders, string>;
}

const textOf = ({ context }: Question | Example): string => context.map(({ text }) => text).join(' ');
const hasContext = (row: Question | Example): boolean => textOf(row).trim() !== '';

export function questionsOf({ path: file, format, rows }: References, needContexts: boolean): Question[] {
  // Its lines may be the references themselves.
  if (format === 'text') throw new InputError('this is plain text: give rows with an "id" and a "context"', { file });
  return Array.from(rows.values(), ({ id, line, context = [] }) => {
    if (!needContexts || hasContext({ id, context })) return { id, context };
    throw new InputError(
      '"context" is missing or empty, and parrot and retrieval need it: add it, or use --systems generic,random',
      { file, line },
    );
  });
}

export function parrotReplies(questions: readonly Question[]): string[] {
  return questions.map(({ context }) => context[context.length - 1].text);
}

/** Of equally common replies, the first. */
export function genericReplies(questions: readonly Question[], examples: readonly Example[]): string[] {
  const alike = [...groupBy(examples, ({ reply }) => reply.trim()).values()];
  const [{ reply }] = alike.reduce((commonest, group) => (group.length > commonest.length ? group : commonest));
  return questions.map(() => reply);
}

export function randomReplies(questions: readonly Question[], examples: readonly Example[], seed: number): string[] {
  const random = seededRandom(seed);
  return questions.map(() => examples[Math.floor(random() * examples.length)].reply);
}

export async function retrieve(
  questions: readonly Question[],
  all: readonly Example[],
  { count, styleEncoder, useCache }: { count: number; styleEncoder?: string; useCache: boolean },
  runtime: Runtime,
): Promise<Retrieved> {
  const examples = all.filter(hasContext);
  if (examples.length === 0)
    throw new InputError('no training reply has a "context", which retrieval needs: add it, or choose with --systems');
  if (examples.length < all.length)
    runtime.observer.note(
      `Training replies with no context, which retrieval leaves out: ${all.length - examples.length}`,
    );
  const [asked, known] = [questions.map(textOf), examples.map(textOf)];
  const seen = new Set(known);
  const repeated = asked.filter((text) => seen.has(text)).length;
  if (repeated > 0)
    runtime.observer.note(
      `${repeated} of the ${asked.length} test contexts are in the training set too, word for word.`,
    );

  const { semantic, style, emotion } = await chooseEncoders(styleEncoder, runtime);
  const { data, width } = await encode([...known, ...asked], [semantic, style, emotion], runtime, useCache);
  const keys = { data: data.subarray(0, known.length * width), width };
  const places = await nearest({ data: data.subarray(keys.data.length), width }, keys, count, runtime);
  return {
    neighbours: places.map((row) => row.map((place) => examples[place])),
    encoders: { semantic: semantic.name, style: style.name, emotion: emotion.name },
  };
}

/**
 * Rows for `rerank`. The history is what the agent has said in the context. Where it has not spoken yet, the replies of
 * the nearest training dialog stand in, as the paper takes those of the nearest context's listener.
 */
export function candidateRows(
  questions: readonly Question[],
  examples: readonly Example[],
  neighbours: Retrieved['neighbours'],
): { id: string; history: string[]; candidates: string[] }[] {
  const dialogs = groupBy(examples, ({ dialog }) => dialog);
  return questions.map(({ id, context }, place) => {
    const own = context.filter(({ speaker, text }) => speaker === 'agent' && text.trim()).map(({ text }) => text);
    const history = own.length > 0 ? own : dialogs.get(neighbours[place][0].dialog)!.map(({ reply }) => reply);
    return { id, history, candidates: neighbours[place].map(({ reply }) => reply) };
  });
}
