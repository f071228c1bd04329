/** An adjusted p below this is significant. */
export const SIGNIFICANCE = 0.05;

/** Holm's step-down adjustment, in the order given. A `null` is no test, and does not count. */
export function holm(ps: readonly (number | null)[]): (number | null)[] {
  const tests = ps.flatMap((p, place) => (p === null ? [] : [{ p, place }])).sort((a, b) => a.p - b.p);
  const adjusted = ps.map((): number | null => null);
  let highest = 0;
  tests.forEach(({ p, place }, smaller) => {
    highest = Math.max(highest, Math.min(1, p * (tests.length - smaller)));
    adjusted[place] = highest;
  });
  return adjusted;
}
