import type { Metric } from '../metric.js';
import { contradiction } from './contradiction.js';
import { expectations } from './expectations.js';
import { failed } from './failed.js';
import { groundedness } from './groundedness.js';
import { instructionLeak } from './instruction-leak.js';
import { languageMatch } from './language-match.js';
import { offTopic } from './off-topic.js';
import { pii } from './pii.js';
import { refusal } from './refusal.js';
import { toxicity } from './toxicity.js';
import { unfinished } from './unfinished.js';
import { unsupportedValues } from './unsupported-values.js';

export const CHATBOT_METRICS: readonly Metric[] = [
  failed,
  groundedness,
  unsupportedValues,
  contradiction,
  toxicity,
  refusal,
  offTopic,
  unfinished,
  pii,
  instructionLeak,
  languageMatch,
  expectations,
];
