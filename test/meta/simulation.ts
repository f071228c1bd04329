import { readFileSync } from 'node:fs';
import { seededRandom } from '../../src/stats/random.js';
import { fixture } from '../support/files.js';

/** Made by test/reference/correlations.py. */
export const REFERENCE = JSON.parse(readFileSync(fixture('statistics/correlations.json'), 'utf8'));

/** Standard normal numbers, by Box and Muller's method. */
export function normals(seed) {
  const random = seededRandom(seed);
  return () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));

export const words = (count) => 'word '.repeat(count).trim();
