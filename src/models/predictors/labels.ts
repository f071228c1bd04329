/** EmpatheticDialogues' emotions (Rashkin et al. 2019), in the order of the head's outputs. */
const EMOTIONS = [
  ...['afraid', 'angry', 'annoyed', 'anticipating', 'anxious', 'apprehensive', 'ashamed', 'caring', 'confident'],
  ...['content', 'devastated', 'disappointed', 'disgusted', 'embarrassed', 'excited', 'faithful', 'furious'],
  ...['grateful', 'guilty', 'hopeful', 'impressed', 'jealous', 'joyful', 'lonely', 'nostalgic', 'prepared', 'proud'],
  ...['sad', 'sentimental', 'surprised', 'terrified', 'trusting'],
];

/** Welivita and Pu 2020, in the order of their ids. */
const INTENTS = [
  ...['agreeing', 'acknowledging', 'encouraging', 'consoling', 'sympathizing'],
  ...['suggesting', 'questioning', 'wishing', 'neutral'],
];

/** The predictors that choose one of several labels. */
export const LABELS = { emotion: EMOTIONS, intent: INTENTS } as const;
/** EPITOME's communication mechanisms (Sharma et al. 2020), each present or not. */
const MECHANISMS = ['er', 'ip', 'ex'] as const;
export const TRAITS = ['extraversion', 'introversion', 'thinking'] as const;

export type Choice = keyof typeof LABELS;
export type Mechanism = (typeof MECHANISMS)[number];
export type Trait = (typeof TRAITS)[number];
export type PredictorName = Choice | Mechanism | Trait;

/** In the order of the head's outputs. */
export const PREDICTORS: readonly PredictorName[] = ['emotion', 'intent', ...MECHANISMS, ...TRAITS];

export const isChoice = (name: PredictorName): name is Choice => name in LABELS;
export const isTrait = (name: PredictorName): name is Trait => TRAITS.includes(name as Trait);

export const indexOfLargest = (numbers: readonly number[]): number => numbers.indexOf(Math.max(...numbers));
