import type { Metric } from '../metric.js';
import { agreementMetric } from './agreement.js';
import { meanPredictionMetric } from './mean-prediction.js';
import { personalityMetric } from './personality.js';

export const PREDICTED_METRICS: readonly Metric[] = [
  personalityMetric(
    'personality_ei',
    ['extraversion', 'introversion'],
    'Correlation with the references in predicted extraversion and introversion.',
  ),
  personalityMetric('personality_t', ['thinking'], 'Correlation with the references in predicted MBTI thinking.'),
  agreementMetric('eacc', ['emotion', 'er'], 'Agreement with the reference on emotion and emotional reaction.'),
  agreementMetric('ip_ex', ['ip', 'ex'], 'Agreement with the reference on interpretation and exploration.'),
  agreementMetric('intent', ['intent'], 'Agreement with the reference on nine empathetic intents.'),
  meanPredictionMetric('er', 'The share of responses that express warmth or concern: an emotional reaction.'),
  meanPredictionMetric('ip', "The share of responses that show an understanding of the partner's experience."),
  meanPredictionMetric('ex', "The share of responses that explore the partner's experience."),
  meanPredictionMetric('extraversion', 'The mean predicted Big Five extraversion of the responses.'),
  meanPredictionMetric('introversion', 'The mean predicted MBTI introversion of the responses.'),
  meanPredictionMetric('thinking', 'The mean predicted MBTI thinking of the responses.'),
];
