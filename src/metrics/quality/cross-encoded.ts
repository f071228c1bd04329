/**
 * Reference-free scores from 0 to 1, read off one cross-encoder that was trained on unrated dialogs to tell true
 * responses from false and damaged ones (docs/quality-model-card.md). A response is judged window by window, and its
 * logits are the windows' mean, weighted by new text. A response with no word scores 0. Above a turn, the mean.
 */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Turn } from '../../hierarchy/levels.js';
import { resolveCheckpoint } from '../../models/checkpoint.js';
import { sigmoid } from '../../models/predictors/classifier.js';
import { crossEncoderSignal, HEADS, type Logits } from '../../models/quality/cross-encoder.js';
import type { Signal, Texts } from '../../models/signal.js';
import { packagePath } from '../../package.js';
import { functionWords } from '../human-centered/resources.js';
import { defineMetric, type Environment, meanOfTurns, type Metric } from '../metric.js';
import { hasWord, normalize } from './normalize.js';
import { isLong, notesOn, TERMS } from './notes.js';
import { type Surface, surfaceOf, weightsOf } from './surface.js';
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
  views: readonly View[];
  /** Whether it uses the fitted weights. */
  isMixed?: true;
  score(logits: Logits, surface: Surface, mix: Mix): number;
}

type View = 'paired' | 'alone';
/** The signal's numbers for each window. */
type Outputs = Partial<Record<View, (readonly number[])[]>>;

const BACKBONE = 'roberta-base';
/** The distinct letters of a response of about ten words. */
const USUAL_LETTERS = 40;

const DEFINITIONS: readonly Definition[] = [
  {
    id: 'quality',
    description: 'How appropriate the response is overall, judged with no reference.',
    views: ['paired', 'alone'],
    isMixed: true,
    score(logits, { copied, repeated }, { quality }) {
      const mixed = HEADS.reduce((sum, head) => sum + quality[head] * logits[head], quality.copied * copied);
      return sigmoid(mixed) * (1 - repeated) ** 2;
    },
  },
  {
    id: 'relevance',
    description: 'How well the response follows from the context.',
    views: ['paired'],
    score: ({ topic, relevance, fit }) => sigmoid((topic + relevance + fit) / 3),
  },
  {
    id: 'fluency',
    description: 'How well formed the response is, whatever the context.',
    views: ['alone'],
    score: ({ fluency }, { repeated }) => sigmoid(fluency) * (1 - repeated),
  },
  {
    id: 'specificity',
    description: 'How much the response says that is particular to the conversation.',
    views: ['paired'],
    isMixed: true,
    score: ({ topic }, { letters }, { specificity }) =>
      sigmoid(Math.log(letters / USUAL_LETTERS) + specificity.topic * topic),
  },
];

interface Setup {
  signal: Signal;
  mix: Mix;
  mixDigest: string;
  /** The turns whose prompts were too long to read whole. */
  cut: Set<Turn>;
}

async function setUp({ runtime }: Environment): Promise<Setup> {
  const mix = JSON.parse(readFileSync(packagePath('weights/quality.json'), 'utf8')) as Mix;
  return {
    signal: crossEncoderSignal(await resolveCheckpoint(BACKBONE, runtime), packagePath('weights/quality.safetensors')),
    mix,
    cut: new Set(),
    mixDigest: createHash('sha256').update(JSON.stringify(mix)).digest('hex').slice(0, 16),
  };
}

function inputsOf(view: View, history: readonly string[], windows: readonly string[]): Texts[] {
  return windows.map((window) => (view === 'paired' ? [...history, window] : [window]));
}

/** The heads of a view that was not asked for are 0. */
function logitsOf(outputs: Outputs, weights: readonly number[]): Logits {
  const total = weights.reduce((sum, weight) => sum + weight);
  const of = (view: View, head: keyof Logits): number[] =>
    outputs[view]?.map((numbers) => numbers[HEADS.indexOf(head)]) ?? [0];
  const mean = (logits: number[]): number => logits.reduce((sum, logit, at) => sum + (logit * weights[at]) / total, 0);
  const fluency = of('alone', 'fluency');
  return {
    topic: mean(of('paired', 'topic')),
    relevance: mean(of('paired', 'relevance')),
    fit: mean(of('paired', 'fit')),
    // Garbled words can look more on topic than prose, so the worst window has to weigh more than its share.
    fluency: (mean(fluency) + fluency.reduce((worst, logit) => Math.min(worst, logit))) / 2,
  };
}

function crossEncoded(definition: Definition): Metric {
  const { id, description, views } = definition;
  return defineMetric({
    id,
    version: 1,
    kind: 'sums',
    description,
    range: () => [0, 1],
    direction: () => 'higher',
    requires: () => (views.includes('paired') ? ['prompt'] : []),
    options: {},
    models: { usedBy: 'quality', needed: () => [BACKBONE] },
    async prepare(_, environment) {
      const { signal, mix, mixDigest, cut } = await environment.shared('cross-encoder', () => setUp(environment));
      const { lexicon } = await functionWords(environment, undefined);
      const { model, weights, adapter } = signal.signature;
      const inputs = (turn: Turn): Texts[] =>
        views.flatMap((view) => inputsOf(view, historyOf(turn), windowsOf(normalize(turn.response))));
      return {
        signature: {
          model: `${model}+quality-adapter`,
          weights,
          adapter,
          ...(definition.isMixed && { mix: mixDigest }),
        },
        needs: [{ signal, inputs }],
        measure(turn, read) {
          const response = normalize(turn.response);
          if (!hasWord(response)) return [0, 1, 1, 0];
          const history = historyOf(turn);
          const windows = windowsOf(response);
          const outputs: Outputs = {};
          for (const each of views)
            outputs[each] = inputsOf(each, history, windows).map((texts) => read(signal, texts));
          if (outputs.paired?.[0][HEADS.length]) cut.add(turn);
          const logits = logitsOf(outputs, weightsOf(windows));
          return [definition.score(logits, surfaceOf(response, history), mix), 1, 0, Number(isLong(turn))];
        },
        notes: [TERMS],
        notesOn: (turns) => environment.shared('cross-encoder notes', () => notesOn(turns, cut, lexicon)),
      };
    },
    value: meanOfTurns,
    details: ([, , blank, long]) => ({ blank, long }),
  });
}

export const CROSS_ENCODED_METRICS: readonly Metric[] = DEFINITIONS.map(crossEncoded);
