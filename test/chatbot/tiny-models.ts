import { cpSync, readFileSync } from 'node:fs';
import { fixture, scratch, write } from '../support/files.js';

/** A folder with the tiny classifier, under a changed config. */
export function tinyClassifier(changes) {
  const folder = scratch();
  cpSync(fixture('predictors/classifier'), folder, { recursive: true });
  const config = JSON.parse(readFileSync(fixture('predictors/classifier/config.json'), 'utf8'));
  write('config.json', JSON.stringify({ ...config, ...changes }), folder);
  return folder;
}

export const entailmentModel = () =>
  tinyClassifier({ id2label: { 0: 'contradiction', 1: 'entailment', 2: 'neutral' } });
