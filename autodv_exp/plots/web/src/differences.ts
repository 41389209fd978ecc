/** What sets the chosen rows apart from the other rows that are shown. */
import { type Column, genes, withRole } from "./columns";
import { data } from "./data";
import { pair, percent } from "./format";
import { indicesOf, mask, spread } from "./tools";

const MOST = { columns: 6, genes: 8, words: 8 };
const SMALL_EFFECT = 0.2;
const TEXT_SAMPLE = 1500;
/** A row's side in the comparison. Hidden rows are on side 0, which is counted but never read. */
const [REST, CHOSEN] = [1, 2];

/** A count or a sum for each side. */
type Tally = number[] | Float64Array;

export interface Difference {
  name: string;
  /** The mean or the share, in the chosen rows and in the rest. */
  values: [string, string];
  /** Cohen's d of means, or his h of shares. */
  effect: number;
  /** The effect in standard errors. */
  z: number;
  column?: Column;
}

export type Differences = Record<keyof typeof MOST, Difference[]>;

const inErrors = (effect: number, [, rest, chosen]: Tally) => Math.abs(effect) / Math.sqrt(1 / rest + 1 / chosen);

function ofShares(name: string, hits: Tally, sizes: Tally, column?: Column): Difference {
  const [rest, chosen] = [hits[REST] / sizes[REST], hits[CHOSEN] / sizes[CHOSEN]];
  const effect = 2 * (Math.asin(Math.sqrt(chosen)) - Math.asin(Math.sqrt(rest)));
  return { name, column, effect, z: inErrors(effect, sizes), values: [percent(chosen), percent(rest)] };
}

/** From each side's sum and sum of squares, taken around `origin`. */
function ofMeans(column: Column, sizes: Tally, sums: Tally, squares: Tally, origin = 0): Difference {
  const [rest, chosen] = [REST, CHOSEN].map((side) => sums[side] / sizes[side]);
  const variance = (squares[REST] / sizes[REST] - rest ** 2 + squares[CHOSEN] / sizes[CHOSEN] - chosen ** 2) / 2;
  // The gap counts a little towards the spread, so that two constants differ by a finite effect.
  const effect = (chosen - rest) / Math.sqrt(variance + (chosen - rest) ** 2 / 25);
  const values = Number.isFinite(effect) ? pair(origin + chosen, origin + rest, column.dates) : undefined;
  return { name: column.name, column, effect, z: inErrors(effect, sizes), values: values ?? ["", ""] };
}

function inNumbers(column: Column, numbers: ArrayLike<number>, sides: Uint8Array): Difference {
  const [sizes, sums, squares] = [0, 0, 0].map(() => new Float64Array(3));
  let origin = Number.NaN;
  for (let row = 0; row < data.size; row++) {
    if (!Number.isFinite(numbers[row])) continue;
    if (Number.isNaN(origin)) origin = numbers[row];
    const value = numbers[row] - origin;
    sizes[sides[row]]++;
    sums[sides[row]] += value;
    squares[sides[row]] += value * value;
  }
  return ofMeans(column, sizes, sums, squares, origin);
}

function inClasses(column: Column, sides: Uint8Array): Difference[] {
  const { codes, names } = column.classes?.() ?? { codes: [], names: [] };
  const hits = names.map(() => [0, 0, 0]);
  for (let row = 0; row < codes.length; row++) hits[codes[row]][sides[row]]++;
  const known = [...names.keys()].filter((code) => names[code]);
  const sizes = [0, REST, CHOSEN].map((side) => known.reduce((sum, code) => sum + hits[code][side], 0));
  const shares = known.map((code) => ofShares(`${column.name}: ${names[code]}`, hits[code], sizes, column));
  return shares.filter(({ effect }) => effect > 0);
}

function* inGenes(sides: Uint8Array): Generator<void, Difference[]> {
  const sizes = [0, 0, 0];
  if (genes.length) for (let row = data.fitted; row < data.size; row++) sizes[sides[row]]++;
  const found = [];
  for (const gene of genes) {
    const [sums, squares] = [0, 0].map(() => new Float64Array(3));
    gene.each((row, value) => {
      sums[sides[row]] += value;
      squares[sides[row]] += value * value;
    });
    found.push(ofMeans(gene, sizes, sums, squares));
    yield;
  }
  return found.filter(({ effect }) => effect > 0);
}

function* inWords(column: Column, sides: Uint8Array): Generator<void, Difference[]> {
  const hits = new Map<string, number[]>();
  const sizes = [0, 0, 0];
  for (const side of [CHOSEN, REST]) {
    for (const row of spread(indicesOf(mask(data.size, (row) => sides[row] === side)), TEXT_SAMPLE)) {
      const text = column.text(row).toLowerCase();
      if (text) sizes[side]++;
      for (const word of new Set(text.match(/[\p{L}\p{M}]{3,}/gu))) {
        if (side === CHOSEN && !hits.has(word)) hits.set(word, [0, 0, 0]);
        const counts = hits.get(word);
        if (counts) counts[side]++;
      }
      yield;
    }
  }
  return [...hits].map(([word, counts]) => ofShares(word, counts, sizes)).filter(({ effect }) => effect > 0);
}

/** The largest differences, without those that chance would give among so many candidates. */
function clearest(found: Difference[], most: number): Difference[] {
  const chance = 2 + Math.sqrt(Math.log(2 + found.length));
  const clear = found.filter(({ effect, z }) => Math.abs(effect) > SMALL_EFFECT && z > chance);
  return clear.sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect)).slice(0, most);
}

export function* differences(chosen: Int32Array, shown: Uint8Array): Generator<void, Differences> {
  const sides = shown.slice();
  for (let at = 0; at < chosen.length; at++) sides[chosen[at]] = CHOSEN;
  const found: Difference[] = [];
  for (const column of withRole("label", "input")) {
    if (column.numbers) found.push(inNumbers(column, column.numbers(), sides));
    else if (!column.free) found.push(...inClasses(column, sides));
    yield;
  }
  const text = withRole("text", "input").find((column) => column.role === "text" || column.free);
  return {
    columns: clearest(found, MOST.columns),
    genes: clearest(yield* inGenes(sides), MOST.genes),
    words: text ? clearest(yield* inWords(text, sides), MOST.words) : [],
  };
}
