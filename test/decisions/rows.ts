export { score } from '../../src/index.js';

/** A system's rows, one dialog each, with a number per row that the metric `meta.judge` reads. */
export const judged = (system, values, extra = () => ({})) =>
  values.map((judge, row) => ({ system, id: `q${row}`, response: `reply ${row}`, judge, ...extra(row) }));

export const JUDGE = { metrics: 'meta.judge', set: ['meta.judge.direction=higher'] };

export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));

/** Numbers between 0 and 1 with no pattern that matters. */
export const noise = (place, salt = 0) => Math.abs(Math.sin(12.9898 * place + 78.233 * salt + 1) * 43758.5453) % 1;
