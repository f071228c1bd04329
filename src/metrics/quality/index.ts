import type { Metric } from '../metric.js';
import { am, amFm, fm } from './am-fm.js';
import { JUDGED_METRICS } from './judged.js';

export const QUALITY_METRICS: readonly Metric[] = [...JUDGED_METRICS, am, fm, amFm];
