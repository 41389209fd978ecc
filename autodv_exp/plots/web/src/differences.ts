/** What sets two sets of rows apart: the clearest differences in each direction, in columns, genes and words. */
import { type Column, withRole } from "./columns";
import { data } from "./data";
import { count, figures, pair, percent } from "./format";
import { genes } from "./genes";
import {
  A,
  B,
  both,
  bySide,
  cohensD,
  type Figures,
  medians,
  ofCounts,
  ofNumbers,
  ofSums,
  type Pair,
} from "./statistics";
import { indicesOf, mask, spread } from "./tools";
import { prose, wholeWord, wordsOf } from "./words";

const MOST = { words: 8, genes: 8, columns: 6 };
const SMALL_EFFECT = 0.2;
const TEXT_SAMPLE = 1500;
/** What is added to the other side's level in a fold change. */
const FLOOR = { genes: 0.1, words: 0.005 };

export type Kind = keyof typeof MOST;

interface Candidate extends Figures {
  name: string;
  column: Column;
  /** Whether its means are the shares of rows that have it. */
  share: boolean;
}

export interface Difference {
  kind: Kind;
  name: string;
  column: Column;
  share: boolean;
  /** Cohen's d: above 0 if it is higher in the first set. */
  effect: number;
  /** How clear it is, beside others of its kind. */
  rank: number;
  values: string[];
  /** For each side, what its value is of, unless that is the mean or share of all its rows. */
  remarks: string[];
}

/** Each row's side, and the number of rows on each. */
interface Sides {
  of: Uint8Array;
  sizes: Pair;
}

const textColumn = withRole("text", "input").find((column) => column.role === "text" || column.free);

function tally(sides: Uint8Array): Pair {
  const totals = new Int32Array(4);
  for (let row = 0; row < sides.length; row++) totals[sides[row]]++;
  return bySide(totals);
}

function inColumn(column: Column, sides: Sides): Candidate[] {
  if (column.numbers && !column.indicators) {
    const filled = ofNumbers(column.numbers(), sides.of);
    const empty = ofCounts(
      sides.sizes,
      both((side) => sides.sizes[side] - filled.sizes[side]),
    );
    return [
      { name: column.name, column, share: false, ...filled },
      { name: `${column.name} is empty`, column, share: true, ...empty },
    ];
  }
  const { indicators, classes } = column;
  if (!indicators || !classes) return [];
  const { codes } = classes();
  const hits = new Map(indicators.map((name) => [name, new Int32Array(4)]));
  const ofCode = indicators.map((name) => hits.get(name) as Int32Array);
  for (let row = 0; row < data.size; row++) ofCode[codes[row]][sides.of[row]]++;
  return [...hits].map(([name, totals]) => ({ name, column, share: true, ...ofCounts(sides.sizes, bySide(totals)) }));
}

function* inGenes(sides: Sides): Generator<void, Candidate[]> {
  const measured = new Map<string, Pair>();
  const found = [];
  for (const gene of genes) {
    const sizes = measured.get(`${gene.measured}`) ?? tally(sides.of.subarray(...gene.measured));
    measured.set(`${gene.measured}`, sizes);
    const [sums, squares] = [0, 0].map(() => [0, 0, 0, 0]);
    gene.each((row, value) => {
      sums[sides.of[row]] += value;
      squares[sides.of[row]] += value * value;
    });
    found.push({ name: gene.name, column: gene, share: false, ...ofSums(sizes, bySide(sums), bySide(squares)) });
    yield;
  }
  return found;
}

/** The words that are worth counting are chosen from a sample of each side. */
function* inSomeTexts(column: Column, sides: Sides): Generator<void, Candidate[]> {
  const hits = new Map<string, Pair>();
  const samples = [A, B].map((bit) =>
    spread(indicesOf(mask(data.size, (row) => (sides.of[row] & bit) > 0)), TEXT_SAMPLE),
  );
  for (const [side, rows] of samples.entries()) {
    for (const row of rows) {
      for (const word of wordsOf(column.text(row))) {
        const counts = hits.get(word) ?? [0, 0];
        counts[side]++;
        hits.set(word, counts);
      }
      yield;
    }
  }
  const sizes = both((side) => samples[side].length);
  return [...hits].map(([name, counts]) => ({ name, column, share: true, ...ofCounts(sizes, counts) }));
}

function* inAllTexts(column: Column, words: Candidate[], sides: Sides): Generator<void, Candidate[]> {
  const counted = words.map((word) => ({ word, whole: new RegExp(wholeWord(word.name), "u"), hits: [0, 0, 0, 0] }));
  for (let row = 0; row < data.size && words.length; row++) {
    const text = sides.of[row] ? prose(column.text(row)) : "";
    for (const { word, whole, hits } of counted)
      if (text.includes(word.name) && whole.test(text)) hits[sides.of[row]]++;
    if (row % 64 === 0) yield;
  }
  return counted.map(({ word, hits }) => ({ ...word, ...ofCounts(sides.sizes, bySide(hits)) }));
}

/** The effect in standard errors. For shares that is Cohen's h, which holds for rare things too. */
function inErrors(candidate: Candidate): number {
  const [a, b] = candidate.means.map((mean) => 2 * Math.asin(Math.sqrt(mean)));
  const [n, m] = candidate.sizes;
  return Math.abs(candidate.share ? a - b : cohensD(candidate)) / Math.sqrt(1 / n + 1 / m);
}

/** Like Cohen's d, but finite, with the same weight for a small side, and less for what few rows have filled in. */
function rankOf(kind: Kind, { means, variances, sizes }: Candidate, sides: Sides): number {
  const gap = Math.abs(means[0] - means[1]);
  const effect = gap / Math.sqrt((variances[0] + variances[1]) / 2 + gap ** 2 / 100);
  if (kind === "columns") return effect * Math.min(sizes[0] / sides.sizes[0], sizes[1] / sides.sizes[1]);
  // Weighing by the fold change keeps out what is high everywhere: ribosomal genes, common words.
  return effect * Math.log1p(gap / (Math.abs(Math.min(...means)) + FLOOR[kind]));
}

/** The largest differences in each direction, without those that chance would give among so many candidates. */
function clearest(kind: Kind, found: Candidate[], sides: Sides): Candidate[] {
  const chance = 2 + Math.sqrt(Math.log(2 + found.length));
  const clear = found
    .filter((candidate) => Math.abs(cohensD(candidate)) > SMALL_EFFECT && inErrors(candidate) > chance)
    .sort((a, b) => rankOf(kind, b, sides) - rankOf(kind, a, sides));
  return [1, -1].flatMap((sign) => clear.filter((candidate) => sign * cohensD(candidate) > 0).slice(0, MOST[kind]));
}

function written(kind: Kind, candidate: Candidate, sides: Sides): Difference {
  const { name, column, share, means, sizes } = candidate;
  const middle = !share && column.skewed && column.numbers && medians(column.numbers(), sides.of);
  const median = middle && middle[0] !== middle[1];
  const [a, b] = median ? middle : means;
  const values = share ? means.map(percent) : column.dates ? pair(a, b, true) : figures(a, b);
  const remarks = sizes.map((size, side) => {
    const part =
      size < sides.sizes[side] &&
      `${kind === "genes" ? "known" : "filled"} in ${count(size)} of ${count(sides.sizes[side])}`;
    return [median && "median", part].filter(Boolean).join(", ");
  });
  return {
    kind,
    name,
    column,
    share,
    effect: cohensD(candidate),
    rank: rankOf(kind, candidate, sides),
    values,
    remarks,
  };
}

/** Compares the first rows with the second, or with all the others that are `shown`. */
export function* differences(
  first: Int32Array,
  second: Int32Array | undefined,
  shown: Uint8Array,
): Generator<void, Difference[]> {
  const of = shown.map((passes) => (second ? 0 : passes * B));
  for (let at = 0; at < first.length; at++) of[first[at]] = A;
  for (const row of second ?? []) of[row] |= B;
  const sides = { of, sizes: tally(of) };

  const columns: Candidate[] = [];
  for (const column of withRole("label", "input")) {
    columns.push(...inColumn(column, sides));
    yield;
  }
  const likely = textColumn && clearest("words", yield* inSomeTexts(textColumn, sides), sides);
  const found: Record<Kind, Candidate[]> = {
    words: likely ? yield* inAllTexts(textColumn, likely, sides) : [],
    genes: clearest("genes", yield* inGenes(sides), sides),
    columns: clearest("columns", columns, sides),
  };
  const kinds = Object.keys(MOST) as Kind[];
  return kinds.flatMap((kind) => found[kind].map((one) => written(kind, one, sides)).sort((a, b) => b.rank - a.rank));
}
