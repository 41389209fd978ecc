/** The figures of two sets of rows, as explain/markers.py and pandas define them. */
import { data } from "./data";

/** A row's side is made of these bits: it may be on both, or on neither. */
export const [A, B] = [1, 2];
export type Pair = [a: number, b: number];

export interface Figures {
  /** The number of values on each side. */
  sizes: Pair;
  means: Pair;
  /** With n - 1 in the denominator. */
  variances: Pair;
}

/** From a total for each combination of the bits to one for each side. */
export const bySide = (totals: ArrayLike<number>): Pair => [totals[A] + totals[A | B], totals[B] + totals[A | B]];
export const both = (figure: (side: number) => number): Pair => [figure(0), figure(1)];

/** From each side's sum and sum of squares, taken around `origin`. */
export function ofSums(sizes: Pair, sums: Pair, squares: Pair, origin = 0): Figures {
  const means = both((side) => origin + sums[side] / sizes[side]);
  const deviations = both((side) => Math.max(0, squares[side] - sums[side] ** 2 / sizes[side]));
  return { sizes, means, variances: both((side) => deviations[side] / Math.max(1, sizes[side] - 1)) };
}

export const ofCounts = (sizes: Pair, hits: Pair) => ofSums(sizes, hits, hits);

/** Empty cells are left out. */
export function ofNumbers(numbers: ArrayLike<number>, sides: Uint8Array): Figures {
  const [sizes, sums, squares] = [0, 0, 0].map(() => new Float64Array(4));
  let origin = Number.NaN;
  for (let row = 0; row < data.size; row++) {
    if (!sides[row] || !Number.isFinite(numbers[row])) continue;
    if (Number.isNaN(origin)) origin = numbers[row];
    const value = numbers[row] - origin;
    sizes[sides[row]]++;
    sums[sides[row]] += value;
    squares[sides[row]] += value * value;
  }
  return ofSums(bySide(sizes), bySide(sums), bySide(squares), origin);
}

export function medians(numbers: ArrayLike<number>, sides: Uint8Array): Pair {
  return both((side) => {
    const sorted = Float64Array.from(numbers)
      .filter((value, row) => sides[row] & [A, B][side] && Number.isFinite(value))
      .sort();
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  });
}

/** Cohen's d, with the pooled standard deviation. It is infinite between two constants. */
export function cohensD({ sizes: [n, m], means: [a, b], variances }: Figures): number {
  return (a - b) / Math.sqrt(((n - 1) * variances[0] + (m - 1) * variances[1]) / (n + m - 2));
}
