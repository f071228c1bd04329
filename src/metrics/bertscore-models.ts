export interface UsualSetting {
  /** The layers that the checkpoint has, which tells it from a folder that merely shares its name. */
  readonly of: number;
  readonly layer: number;
  /** Mean P, R and F of unrelated English sentences at that layer. */
  readonly baseline: readonly [number, number, number];
}

/** The layers and rescaling baselines of the bert-score package 0.3.12 (Zhang et al. 2020; MIT licence). */
const USUAL_SETTINGS = new Map<string, UsualSetting>([
  ['roberta-base', { of: 12, layer: 10, baseline: [0.8146725, 0.8146619, 0.814463] }],
  ['roberta-large', { of: 24, layer: 17, baseline: [0.83150584, 0.8314941, 0.83122575] }],
  ['roberta-large-mnli', { of: 24, layer: 19, baseline: [0.6901594, 0.69018, 0.6896288] }],
  ['distilroberta-base', { of: 6, layer: 5, baseline: [0.84732, 0.84759504, 0.8473319] }],
  ['distilbert-base-uncased', { of: 6, layer: 5, baseline: [0.6666034, 0.66660464, 0.66620487] }],
  ['distilbert-base-multilingual-cased', { of: 6, layer: 5, baseline: [0.8164157, 0.81645757, 0.81623197] }],
  ['bert-base-uncased', { of: 12, layer: 9, baseline: [0.35375935, 0.3537393, 0.35219112] }],
  ['bert-large-uncased', { of: 24, layer: 18, baseline: [0.4278576, 0.42786714, 0.42646673] }],
  ['bert-base-multilingual-cased', { of: 12, layer: 9, baseline: [0.6320527, 0.6320019, 0.63146895] }],
  ['xlm-roberta-base', { of: 12, layer: 9, baseline: [0.81658614, 0.8165717, 0.81639785] }],
  ['xlm-roberta-large', { of: 24, layer: 17, baseline: [0.85291016, 0.8529066, 0.8525485] }],
  ['deberta-large-mnli', { of: 24, layer: 18, baseline: [0.45358238, 0.45362508, 0.45173016] }],
  ['deberta-xlarge-mnli', { of: 48, layer: 40, baseline: [0.5169066, 0.5170288, 0.5150192] }],
]);

export const MODELS_WITH_BASELINES = [...USUAL_SETTINGS.keys()];

export function usualSetting(model: string, layers: number): UsualSetting | undefined {
  const setting = USUAL_SETTINGS.get(model.replace(/^(FacebookAI|google-bert|distilbert|microsoft)\//, ''));
  return setting?.of === layers ? setting : undefined;
}
