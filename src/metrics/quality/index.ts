import type { Metric } from '../metric.js';
import { am, amFm, fm } from './am-fm.js';
import { CROSS_ENCODED_METRICS } from './cross-encoded.js';

export const QUALITY_METRICS: readonly Metric[] = [...CROSS_ENCODED_METRICS, am, fm, amFm];
