import type { Example } from '../../analysis/baselines/baselines.js';
import { InputError } from '../../errors.js';
import { contextOf, type Source } from '../../hierarchy/levels.js';
import { type Observer, recording, UNOBSERVED } from '../../observer.js';
import { readCorpus, type ReadOptions } from '../../readers/read.js';
import { readReferences } from '../../readers/side-files/references.js';

export interface TrainingSet {
  /** Never empty, and no reply is blank. */
  readonly examples: readonly Example[];
  readonly sources: readonly Pick<Source, 'digest'>[];
}

/** Reads conversations, or a file in the shape of a gold file. A row's reply is its reference, or else its response. */
export async function readTraining(path: string, options: ReadOptions, observer: Observer): Promise<TrainingSet> {
  const problems: InputError[] = [];
  for (const read of [asConversations, asGoldFile]) {
    const noting = recording({ ...UNOBSERVED, signal: observer.signal });
    const set = await read(path, options, noting).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      problems.push(error);
    });
    if (!set) continue;
    for (const { message } of noting.notes) observer.note(message);
    const examples = set.examples.filter(({ reply }) => reply.trim() !== '');
    if (examples.length === 0) throw new InputError('every training reply is blank', { file: path });
    if (examples.length < set.examples.length)
      observer.note(`${path}: blank replies, which are left out: ${set.examples.length - examples.length}`);
    return { ...set, examples };
  }
  // The reading that got further is the one that was meant.
  const [first, second] = problems;
  throw (second.location?.line ?? 0) > (first.location?.line ?? Infinity) ? second : first;
}

async function asConversations(path: string, options: ReadOptions, observer: Observer): Promise<TrainingSet> {
  const { turns, sources } = await readCorpus(path, options, observer);
  const examples = turns.map((turn) => ({
    context: contextOf(turn),
    reply: turn.references.at(0) ?? turn.response,
    dialog: turn.dialog,
  }));
  return { examples, sources };
}

async function asGoldFile(path: string, options: ReadOptions, observer: Observer): Promise<TrainingSet> {
  const file = await readReferences(path, options, observer);
  const examples = Array.from(file.rows.values(), ({ id, dialog = id, context = [], references: [reply] }) => ({
    context,
    reply,
    dialog,
  }));
  return { examples, sources: [file] };
}
