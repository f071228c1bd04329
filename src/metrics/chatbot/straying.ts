/**
 * Finds the replies that have left their subject since the baseline, or come back to it. A change of style moves `off_topic`
 * too, but leaves a reply like the one that it replaces.
 */
import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { cosine, embeddingsOf, SENTENCE_ENCODER } from '../../models/embeddings.js';
import type { ModelAccess, TurnPair } from '../metric.js';
import { openingOf } from './topic-cues.js';

/** A reply has strayed if its cosine with the other is below this, and its value is this high and has risen this much. */
const UNLIKE = { cosine: 0.25, value: 0.6, rise: 0.3 };
/** So it has if it is closer by this much to the other run's answer to another prompt, and its value has risen at all. */
const MISPLACED = { margin: 0.35, rise: 0.03 };
const MOST_OTHERS = 200;

type Side = keyof TurnPair['statistics'];

/** 1 for each new turn that has strayed, and -1 for each whose counterpart had. All the turns have a value. */
export async function strayingIn(
  pairs: readonly TurnPair[],
  { runtime, compute }: ModelAccess,
): Promise<Map<Turn, number>> {
  const riseOf = ({ statistics }: TurnPair): number => statistics.now![0] - statistics.before![0];
  const moved = pairs.filter((pair) => Math.abs(riseOf(pair)) >= MISPLACED.rise);
  if (moved.length === 0) return new Map();
  const others = pairs.filter((_, place) => place % Math.ceil(pairs.length / MOST_OTHERS) === 0);
  const turns = [...moved, ...others].flatMap(({ now, before }) => [now, before]);
  const texts = new Map(turns.map((turn) => [turn, [openingOf(turn.response).join(' ')]]));
  const signal = embeddingsOf(await resolveCheckpoint(SENTENCE_ENCODER, runtime));
  const read = await compute([{ signal, inputs: (turn) => [texts.get(turn)!] }], turns);
  const likeness = (a: Turn, b: Turn): number => cosine(read(signal, texts.get(a)!), read(signal, texts.get(b)!));

  const hasStrayed = (pair: TurnPair, worse: Side, better: Side): boolean => {
    const own = likeness(pair.now, pair.before);
    const isOff = pair.statistics[worse]![0] >= UNLIKE.value && Math.abs(riseOf(pair)) >= UNLIKE.rise;
    const answers = (other: TurnPair): boolean =>
      promptOf(other.now) !== promptOf(pair.now) && likeness(pair[worse], other[better]) >= own + MISPLACED.margin;
    return (isOff && own < UNLIKE.cosine) || others.some(answers);
  };
  return new Map(
    moved.map((pair) => [
      pair.now,
      riseOf(pair) > 0 ? Number(hasStrayed(pair, 'now', 'before')) : -Number(hasStrayed(pair, 'before', 'now')),
    ]),
  );
}
