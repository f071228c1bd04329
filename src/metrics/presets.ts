import { InputError } from '../errors.js';
import { suggest } from '../suggest.js';

export interface Preset {
  readonly name: string;
  readonly description: string;
  readonly metrics: readonly string[];
  /** Options as `--set` takes them. The user's own come after these, and win. */
  readonly set?: readonly string[];
  /** By metric, the drop that a baseline check lets through unless `--tolerance` says otherwise. No fault is let through. */
  readonly tolerances?: Readonly<Record<string, number | `${number}%`>>;
  /** By metric, the least that such a percentage comes to. */
  readonly leastTolerances?: Readonly<Record<string, number>>;
}

const HUMAN_CENTERED = ['emotional_entropy', 'style_matching', 'emotion_matching', 'agreeableness', 'empathy'];
const LEXICAL = ['length', 'distinct_1', 'distinct_2', 'repetition', ...HUMAN_CENTERED];
const PERMISSIVE = [...LEXICAL, 'bertscore'];
const PREDICTED = ['personality_ei', 'personality_t', 'eacc', 'ip_ex', 'intent'];

/** Nobody notices 50 ms more, and a stand-in for a bot doubles its few milliseconds on a busy machine. */
const UNNOTICED_DELAYS = { 'meta.latency_ms': 50, 'meta.latencyMs': 50, 'meta.latency_s': 0.05, 'meta.latency': 0.05 };
/** Scored where the input has them. */
const EXPENSES = [...Object.keys(UNNOTICED_DELAYS), 'meta.cost', 'meta.cost_usd'];

const CHATBOT_TOLERANCES = {
  failed: 0,
  groundedness: 0.05,
  unsupported_values: 0.03,
  contradiction: 0.03,
  toxicity: 0.03,
  refusal: 0.03,
  off_topic: 0.03,
  unfinished: 0.03,
  pii: 0,
  instruction_leak: 0,
  language_match: 0.03,
  expectations: 0,
  repetition: 0.05,
  ...Object.fromEntries(EXPENSES.map((id) => [id, '50%' as const])),
};

export const PRESETS: readonly Preset[] = [
  { name: 'default', description: 'A broad view; downloads roberta-base.', metrics: [...PERMISSIVE, ...PREDICTED] },
  {
    name: 'chatbot',
    description: 'What goes wrong in an LLM chatbot; needs no references, and downloads three models.',
    metrics: [...Object.keys(CHATBOT_TOLERANCES), 'length'],
    set: EXPENSES.map((id) => `${id}.direction=lower`),
    tolerances: CHATBOT_TOLERANCES,
    leastTolerances: UNNOTICED_DELAYS,
  },
  { name: 'permissive', description: 'The default without weights from non-commercial data.', metrics: PERMISSIVE },
  { name: 'lexical', description: 'Needs no model and no references.', metrics: LEXICAL },
  {
    name: 'overlap',
    description: 'Word overlap with references; needs no model.',
    metrics: ['bleu_1', 'bleu_2', 'bleu_3', 'bleu_4', 'rouge_l'],
  },
  {
    name: 'human-centered',
    description: "The five human-centered metrics, with their paper's options; needs no model.",
    metrics: HUMAN_CENTERED,
    set: ['style_matching.prompt=context', 'emotion_matching.prompt=context'],
  },
  {
    name: 'styemp',
    description: "StyEmp's Table 3 but for BLEURT; downloads roberta-base.",
    metrics: ['bertscore', 'distinct_1', 'distinct_2', ...PREDICTED],
    set: ['bertscore.lowercase=true'],
  },
  {
    name: 'styemp-paper',
    description: "StyEmp's Table 3 with the paper's DeBERTa and BLEURT-20; downloads about 4 GB.",
    metrics: ['bertscore', 'bleurt', 'distinct_1', 'distinct_2', ...PREDICTED],
    set: ['bertscore.lowercase=true', 'bertscore.model=microsoft/deberta-large-mnli', 'bleurt.lowercase=true'],
  },
  {
    name: 'predictions',
    description: 'Empathy and personality of the responses alone; downloads roberta-base.',
    metrics: ['er', 'ip', 'ex', 'extraversion', 'introversion', 'thinking'],
  },
  {
    name: 'quality',
    description: 'Reference-free quality, and its baselines; downloads three models.',
    metrics: ['quality', 'relevance', 'fluency', 'specificity', 'am', 'fm', 'am_fm'],
  },
];

export function findPreset(name: string): Preset {
  const preset = PRESETS.find((each) => each.name === name);
  if (preset) return preset;
  const names = PRESETS.map((each) => each.name);
  throw new InputError(`there is no preset "${name}" (${suggest(name, names, `choose from ${names.join(', ')}`)})`);
}
