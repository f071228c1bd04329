/**
 * Reference-free scores from 0 to 1, read off one cross-encoder that was trained on unrated dialogs to tell true
 * responses from false and damaged ones (docs/quality-model-card.md). A response is judged window by window, and its
 * logits are the windows' mean, weighted by length. A response with no word scores 0. Above a turn, the mean.
 */
import { readFileSync } from 'node:fs';
import type { Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { HEADS, judgeSignal, type Logits } from '../../models/quality/judge.js';
import type { Signal, Texts } from '../../models/signal.js';
import { packagePath } from '../../package.js';
import { functionWords } from '../human-centered/resources.js';
import { defineMetric, type Environment, meanOfTurns, type Metric } from '../metric.js';
import { hasWord, normalize } from './normalize.js';
import { isLong, notesOn } from './notes.js';
import { type Surface, surfaceOf } from './surface.js';
import { historyOf, windowsOf } from './view.js';

/** The weights that `training/quality/fit.py` chose on rated sets. */
interface Mix {
  quality: Logits & { copied: number };
  specificity: { topic: number };
}

interface Definition {
  id: string;
  description: string;
  /** Whether it reads the response after its history, alone, or both. */
  reads: readonly Reading[];
  score(logits: Logits, surface: Surface, mix: Mix): number;
}

type Reading = 'paired' | 'alone';

/** The distinct letters of a response of about ten words. */
const USUAL_LETTERS = 40;

const logistic = (logit: number): number => 1 / (1 + Math.exp(-logit));

const DEFINITIONS: readonly Definition[] = [
  {
    id: 'quality',
    description: 'How appropriate the response is overall, judged with no reference.',
    reads: ['paired', 'alone'],
    score(logits, { copied, repeated }, { quality }) {
      const mixed = HEADS.reduce((sum, head) => sum + quality[head] * logits[head], quality.copied * copied);
      return logistic(mixed) * (1 - repeated);
    },
  },
  {
    id: 'relevance',
    description: 'How well the response follows from the context.',
    reads: ['paired'],
    score: ({ topic, relevance, fit }) => logistic((topic + relevance + fit) / 3),
  },
  {
    id: 'fluency',
    description: 'How well formed the response is, whatever the context.',
    reads: ['alone'],
    score: ({ fluency }, { repeated }) => logistic(fluency) * (1 - repeated),
  },
  {
    id: 'specificity',
    description: 'How much the response says that is particular to the conversation.',
    reads: ['paired'],
    score: ({ topic }, { letters }, { specificity }) =>
      logistic(Math.log(letters / USUAL_LETTERS) + specificity.topic * topic),
  },
];

async function setUp({ runtime }: Environment): Promise<{ signal: Signal; mix: Mix }> {
  return {
    signal: judgeSignal(await resolveCheckpoint('roberta-base', runtime), packagePath('weights/quality.safetensors')),
    mix: JSON.parse(readFileSync(packagePath('weights/quality.json'), 'utf8')) as Mix,
  };
}

function inputsOf(reading: Reading, history: readonly string[], windows: readonly string[]): Texts[] {
  return windows.map((window) => (reading === 'paired' ? [...history, window] : [window]));
}

/** The heads of a reading that was not asked for stay at 0. */
function logitsOf(
  readings: readonly Reading[],
  history: readonly string[],
  windows: readonly string[],
  read: (texts: Texts) => readonly number[],
): Logits {
  const logits: Logits = { topic: 0, relevance: 0, fit: 0, fluency: 0 };
  const { length } = windows.join('');
  for (const reading of readings) {
    inputsOf(reading, history, windows).forEach((texts, window) => {
      read(texts).forEach((logit, place) => {
        const head = HEADS[place];
        if ((head === 'fluency') === (reading === 'alone')) logits[head] += (logit * windows[window].length) / length;
      });
    });
  }
  return logits;
}

function judged(definition: Definition): Metric {
  const { id, description, reads } = definition;
  return defineMetric({
    id,
    version: 1,
    kind: 'sums',
    description,
    range: () => [0, 1],
    direction: () => 'higher',
    requires: () => (reads.includes('paired') ? ['prompt'] : []),
    options: {},
    async prepare(_, environment) {
      const { signal, mix } = await environment.shared('judge', () => setUp(environment));
      const { lexicon } = await functionWords(environment, undefined);
      const { model, weights, adapter } = signal.signature;
      const inputs = (turn: Turn): Texts[] =>
        reads.flatMap((reading) => inputsOf(reading, historyOf(turn), windowsOf(normalize(turn.response))));
      return {
        signature: { model, weights, adapter },
        needs: [{ signal, inputs }],
        measure(turn, read) {
          const response = normalize(turn.response);
          if (!hasWord(response)) return [0, 1, 1, 0];
          const history = historyOf(turn);
          const logits = logitsOf(reads, history, windowsOf(response), (texts) => read(signal, texts));
          return [definition.score(logits, surfaceOf(response, history), mix), 1, 0, Number(isLong(turn))];
        },
        notes: (turns) => environment.shared('judge notes', () => notesOn(turns, lexicon)),
      };
    },
    value: meanOfTurns,
    details: ([, , blank, long]) => ({ blank, long }),
  });
}

export const JUDGED_METRICS: readonly Metric[] = DEFINITIONS.map(judged);
