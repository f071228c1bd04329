/** Sums of the same numbers in another order differ in their last digits, which must not break a tie or fail a gate. */
export function withoutRoundingNoise(value: number): number {
  return Number(value.toPrecision(12));
}
