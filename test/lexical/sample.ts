import { write } from '../support/files.js';

export const FIVE = ['emotional_entropy', 'style_matching', 'emotion_matching', 'agreeableness', 'empathy'];
export const EMOTIONS = ['anger', 'anticipation', 'disgust', 'fear', 'joy', 'sadness', 'surprise', 'trust'];

export { score } from '../../src/index.js';

export const table = (...rows) => ['term,category,weight', ...rows, ''].join('\n');

export const EMOTION_ROWS = [
  'glad,joy,2',
  'glad,trust,1',
  'sad,sadness,1',
  'mad,anger,1',
  'soon,anticipation,1',
  'yuck,disgust,1',
  'eek,fear,1',
  'wow,surprise,1',
];

export const chat = (agent, dialog, ...texts) => ({
  system: 's',
  agent,
  dialog,
  messages: texts.map((content, place) => ({ role: place % 2 ? 'assistant' : 'user', content })),
});

/** Four turns, small enough to score by hand. */
export const ROWS = [
  chat('a1', 'd1', 'I am sad.', 'I am glad', 'You are not mad?', 'The cat is sad.', 'Bye, so glad!'),
  chat('a1', 'd2', 'So glad', 'Not mad!'),
  chat('a2', 'd3', 'Sad and mad', 'Glad and sad'),
];

/** Options that score the five with tiny lexicons. `glad the` would match only across two responses. */
export function tinyLexicons(...set) {
  const model = ['_intercept,x,3', 'glad,x,6', 'i am,x,3', 'i am glad,x,-1.5', 'sad,x,-4', 'glad the,x,100'];
  return {
    metrics: FIVE,
    emotionLexicon: write('emotions.csv', table(...EMOTION_ROWS)),
    set: [
      `agreeableness.weights=${write('agreeableness.csv', table(...model))}`,
      `empathy.weights=${write('empathy.csv', table('_intercept,x,1', 'sad,x,2', 'not mad,x,5'))}`,
      ...set,
    ],
  };
}
