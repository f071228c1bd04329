/**
 * Sums of the same numbers in another order differ in their last digits, which must not break a tie or fail a gate.
 * Twelve digits are kept, and more of a large number, such as a time stamp, whose last digits are what differs.
 */
export function withoutRoundingNoise(value: number): number {
  if (Number.isInteger(value)) return value;
  return Number(value.toPrecision(Math.abs(value) < 1e6 ? 12 : 15));
}
