/**
 * How surely a reply fails to address what the partner last said, given the dialog, from 0 to 1; .5 divides. A small
 * network weighs how the reply relates to the prompt and to what was said before (docs/reply-models-card.md).
 */
import { readFileSync } from 'node:fs';
import { promptOf, type Turn } from '../../hierarchy/levels.js';
import { sha256Of } from '../../models/model-file.js';
import { sigmoid } from '../../models/predictors/classifier.js';
import { packagePath } from '../../package.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { NOT_ENGLISH, sentenceModel, sentenceModelNeeds } from './acts.js';
import { strayingIn } from './straying.js';
import { prepareTopicCues } from './topic-cues.js';

const WEIGHTS = packagePath('weights/off-topic.json');
const OFF_TOPIC = 0.5;

/** One hidden layer of rectified units. */
interface Network {
  readonly cues: readonly string[];
  readonly units: readonly { weights: readonly number[]; bias: number; output: number }[];
  readonly bias: number;
}

export const offTopic = defineMetric({
  id: 'off_topic',
  version: 1,
  kind: 'sums',
  description: 'How surely the reply fails to address what the partner last said',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  requires: () => ['prompt'],
  options: {},
  models: sentenceModelNeeds('off_topic'),
  async prepare(_, environment) {
    const { signature, isEnglish } = await sentenceModel(environment);
    const isInEnglish = (turn: Turn): boolean => isEnglish(turn.response) && isEnglish(promptOf(turn) ?? '');
    const topic = await prepareTopicCues(environment, isInEnglish);
    const network = JSON.parse(readFileSync(WEIGHTS, 'utf8')) as Network;
    return {
      signature: { ...signature, head: sha256Of(WEIGHTS).slice(0, 16) },
      needs: topic.needs,
      measure(turn, read, showEvidence) {
        if (!isInEnglish(turn)) return NOT_ENGLISH;
        const value = probabilityOf(topic.cuesOf(turn, read), network);
        if (value >= OFF_TOPIC) showEvidence('the reply does not address what the partner last said');
        return [value, 1];
      },
    };
  },
  changesSince: (pairs, _, models) => strayingIn(pairs, models),
  isSeldomWrong: true,
  value: meanOfTurns,
});

function probabilityOf(values: Record<string, number>, { cues, units, bias }: Network): number {
  const outputs = units.map(({ weights, bias: own, output }) => {
    const input = weights.reduce((sum, weight, place) => sum + weight * values[cues[place]], own);
    return output * Math.max(0, input);
  });
  return sigmoid(outputs.reduce((sum, output) => sum + output, bias));
}
