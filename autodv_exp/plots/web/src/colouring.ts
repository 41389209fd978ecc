/** Each row's colour, from the column that is chosen. */
import { computed } from "@preact/signals";
import type { Column } from "./columns";
import { data } from "./data";
import { pair } from "./format";
import { colourBy, countShown } from "./state";
import { clamp, spread } from "./tools";

const SHARES = ["reliability", "novelty", "confidence"];
const TAIL = 0.01;
const SAMPLE = 20_000;

export interface Scale {
  low: number;
  high: number;
  ends: [string, string];
}

export interface Colouring {
  /** For each row, its place in `colours`. */
  codes: ArrayLike<number>;
  colours: string[];
  /** The code of the rows that are drawn beneath the others: those with no value, or none of a gene. */
  beneath: number;
  scale?: Scale;
}

function scaleOf(column: Column, numbers: ArrayLike<number>): Scale {
  let [least, most] = [Infinity, -Infinity];
  for (let row = 0; row < numbers.length; row++) {
    if (Number.isFinite(numbers[row])) [least, most] = [Math.min(least, numbers[row]), Math.max(most, numbers[row])];
  }
  if (least > most) [least, most] = [0, 0];
  // A few outliers must not leave all other points one colour.
  const counts = (value: number) => Number.isFinite(value) && (value !== 0 || column.role !== "gene");
  const sorted = Float64Array.from(spread(numbers, SAMPLE).filter(counts)).sort();
  let [low, high] = [TAIL, 1 - TAIL].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  if (!(low < high) || most - least < 1.5 * (high - low)) [low, high] = [least, most];
  if (column.role === "gene" && least === 0) low = 0;
  if (column.role === "result" && SHARES.includes(column.name)) [low, high] = [0, 1];
  const [left, right] = pair(low, high, column.dates);
  return { low, high, ends: [(least < low ? "≤ " : "") + left, (most > high ? "≥ " : "") + right] };
}

function alongScale(column: Column, numbers: ArrayLike<number>): Colouring {
  const scale = scaleOf(column, numbers);
  const steps = data.colours.scale.length;
  const perUnit = (steps - 1) / (scale.high - scale.low || 1);
  const absent = column.role === "gene" ? 0 : Number.NaN;
  const codes = new Uint8Array(data.size);
  for (let row = 0; row < data.size; row++) {
    const value = numbers[row];
    const known = Number.isFinite(value) && value !== absent;
    codes[row] = known ? clamp(Math.round((value - scale.low) * perUnit), 0, steps - 1) : steps;
  }
  return { codes, colours: [...data.colours.scale, data.colours.grey], beneath: steps, scale };
}

export const colouring = computed((): Colouring => {
  const column = colourBy.value;
  const classes = column?.classes?.();
  if (classes) return { ...classes, beneath: classes.names.indexOf("") };
  if (column?.numbers) return alongScale(column, column.numbers());
  return { codes: new Uint8Array(data.size), colours: [data.colours.plain], beneath: -1 };
});

/** The number of rows of each colour that are shown. */
export const sizes = computed(() => countShown(colouring.value.codes, colouring.value.colours.length));

/** The same with the hidden rows, so that a filter never changes which classes are listed. */
const fullSizes = computed(() => {
  const { codes, colours } = colouring.value;
  const counts = new Int32Array(colours.length);
  for (let row = 0; row < data.size; row++) counts[codes[row]]++;
  return counts;
});

/** The classes to list: the largest of `codes`, in their own order. */
export function largest(codes: number[], most: number): number[] {
  const size = fullSizes.value;
  return codes
    .filter((code) => size[code])
    .toSorted((a, b) => size[b] - size[a])
    .slice(0, most)
    .sort((a, b) => a - b);
}
