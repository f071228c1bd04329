import type { Interval, Score } from '../../analysis/report/data.js';

export function showScore(score: Score): string {
  if (score === null) return 'n/a';
  const size = Math.abs(score);
  if (size > 0 && size < 0.0005) return score.toPrecision(2);
  return score.toFixed(size >= 1000 ? 0 : size >= 10 ? 2 : size >= 1 ? 3 : 4);
}

export const showChange = (change: Score): string => `${change !== null && change > 0 ? '+' : ''}${showScore(change)}`;

export const showInterval = (ci: Interval, show = showScore): string => (ci ? ci.map(show).join(' to ') : '');

export const twoDecimals = (score: Score): string => score?.toFixed(2).replace('-0.00', '0.00') ?? 'n/a';

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
