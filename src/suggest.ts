import { closest, distance } from 'fastest-levenshtein';

/** The remedy for an unknown name: the nearest known one if it is near, else `otherwise`. */
export function suggest(name: string, known: readonly string[], otherwise: string): string {
  if (known.length === 0) return otherwise;
  const nearest = closest(name.toLowerCase(), known);
  return distance(name.toLowerCase(), nearest.toLowerCase()) <= 3 ? `did you mean "${nearest}"?` : otherwise;
}
