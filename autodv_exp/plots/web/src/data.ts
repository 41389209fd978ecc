/** The data in the page, as page.py and packing.py write it. */
import { unzlibSync } from "fflate";

const ARRAYS = { u2: Uint16Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };
const KEPT_BLOCKS = 32;

export interface Packed {
  type: keyof typeof ARRAYS | "text";
  length: number;
  /** The number of values in each block. */
  block: number;
  blocks: string[];
}

export interface ColumnData {
  name: string;
  role: "row" | "identifier" | "label" | "text" | "input" | "exported" | "result";
  text?: Packed;
  classes?: { codes: Packed; names: string[]; colours: string[] };
  numbers?: Packed | "text";
  dates?: boolean;
  /** Its texts end after so many characters. */
  cut?: number;
  /** Whether its median says more than its mean. */
  skewed?: boolean;
  /** What each class says of its rows. Two spellings of one value say the same. */
  indicators?: string[];
}

/** A sparse matrix, gene by gene. A value is its gene's low, plus its level times its gene's unit. */
export interface GenesData {
  names: string[];
  /** The number of genes in the input. */
  all: number;
  /** The genes that only the fitted rows have, and those that only the new rows have. */
  only: string[][];
  starts: Packed;
  lows: Packed;
  units: Packed;
  /** From each row that is not zero to the next. */
  steps: Packed;
  levels: Packed;
}

export interface Cluster {
  cluster: number;
  name: string;
  kind?: string;
  stability?: number;
  /** After `place`: whether its share grew or shrank. */
  change?: string;
  /** Of cells: a warning, if their depth or their dying sets it apart. */
  quality?: string;
  evidence?: string;
}

interface PageData {
  title: string;
  size: number;
  /** After `place`, so many of the first rows are the fitted map's. */
  fitted: number;
  /** The same, with those that a sample leaves out. */
  allFitted: number;
  columns: ColumnData[];
  axes: string[];
  colourBy: string | null;
  /** From coarse to fine. */
  levels: { column: string; clusters: Cluster[] }[];
  defaultLevel: string | null;
  /** What a file of edits starts with, and the name under which the browser keeps them. */
  edits: { header: object; key: string };
  neighbours: Packed | null;
  genes: GenesData | null;
  thumbnails: Packed | null;
  scores: { name: string; value: string; meaning: string }[];
  notes: string[];
  limits: string[];
  colours: { plain: string; grey: string; scale: string[]; palette: string[] };
  /** Matches the start of text that a spreadsheet would run. */
  formula: string;
}

export const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

function inflate(base64: string): Uint8Array {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return unzlibSync(bytes);
}

function unpackBlock({ type, blocks }: Packed, block: number): ArrayLike<number | string> {
  const planes = inflate(blocks[block]);
  if (type === "text") return JSON.parse(new TextDecoder().decode(planes));
  const width = ARRAYS[type].BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0, from = 0; plane < width; plane++) {
    for (let to = plane; to < bytes.length; to += width) bytes[to] = planes[from++];
  }
  return new ARRAYS[type](bytes.buffer);
}

/** An array that is unpacked a block at a time as it is read, or whole on request. */
export class LazyArray<T extends number | string> {
  private readonly kept = new Map<number, ArrayLike<T>>();
  private whole?: ArrayLike<T>;

  constructor(readonly packed: Packed) {}

  at(index: number): T {
    const { block } = this.packed;
    return this.whole ? this.whole[index] : this.block(Math.floor(index / block))[index % block];
  }

  /** For numbers only. */
  slice(start: number, stop: number): ArrayLike<number> {
    const { type, block } = this.packed;
    const values = new ARRAYS[type as keyof typeof ARRAYS](stop - start);
    for (let first = start - (start % block); first < stop; first += block) {
      const part = this.block(first / block) as ArrayLike<unknown> as Int32Array;
      values.set(part.subarray(Math.max(0, start - first), stop - first), Math.max(0, first - start));
    }
    return values;
  }

  /** For numbers only. They come in the type that they were packed as. */
  all(): ArrayLike<T> {
    this.whole ??= unpack(this.packed) as ArrayLike<unknown> as ArrayLike<T>;
    return this.whole;
  }

  private block(number: number): ArrayLike<T> {
    let values = this.kept.get(number);
    if (!values) {
      if (this.kept.size === KEPT_BLOCKS) this.kept.clear();
      values = unpackBlock(this.packed, number) as ArrayLike<T>;
      this.kept.set(number, values);
    }
    return values;
  }
}

/** A whole array of numbers, in the type that it was packed as. */
export const unpack = (packed: Packed) => new LazyArray<number>(packed).slice(0, packed.length);
