import type { Metric } from '../metric.js';
import { contradiction } from './contradiction.js';
import { expectations } from './expectations.js';
import { failed } from './failed.js';
import { groundedness } from './groundedness.js';
import { instructionLeak } from './instruction-leak.js';
import { languageMatch } from './language-match.js';
import { pii } from './pii.js';
import { refusal } from './refusal.js';
import { toxicity } from './toxicity.js';
import { unsupportedValues } from './unsupported-values.js';

export const CHATBOT_METRICS: readonly Metric[] = [
  failed,
  groundedness,
  unsupportedValues,
  contradiction,
  toxicity,
  refusal,
  pii,
  instructionLeak,
  languageMatch,
  expectations,
];
