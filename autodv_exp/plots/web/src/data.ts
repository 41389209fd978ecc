/** The data in the page, as page.py and packing.py write it. */
import { unzlibSync } from "fflate";

const ARRAYS = { u1: Uint8Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };
const KEPT_BLOCKS = 32;

export interface Packed {
  type: keyof typeof ARRAYS | "text";
  length: number;
  blocks: string[];
}

export interface ColumnData {
  name: string;
  role: "row" | "identifier" | "label" | "text" | "input" | "exported" | "result";
  text?: Packed;
  classes?: { codes: Packed; names: string[]; colours: string[] };
  numbers?: Packed | "text";
  dates?: boolean;
}

export interface GeneData {
  name: string;
  marker: boolean;
  low: number;
  high: number;
  steps: Packed;
  levels: Packed;
}

export interface Cluster {
  name: string;
  kind: string;
  evidence: string;
  size: number;
  position: number[];
  radius: number;
}

interface PageData {
  title: string;
  size: number;
  /** After `place`, so many of the first rows are the fitted map's. */
  fitted: number;
  block: number;
  columns: ColumnData[];
  axes: string[];
  colourBy: string | null;
  /** From coarse to fine, each with its largest cluster first. */
  levels: { column: string; clusters: Cluster[] }[];
  neighbours: Packed | null;
  genes: GeneData[];
  allGenes: number;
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
    return this.whole ? this.whole[index] : this.block(Math.floor(index / data.block))[index % data.block];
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
export function unpack(packed: Packed) {
  const values = new ARRAYS[packed.type as keyof typeof ARRAYS](packed.length);
  for (let block = 0; block < packed.blocks.length; block++) {
    values.set(unpackBlock(packed, block) as ArrayLike<number>, block * data.block);
  }
  return values;
}
