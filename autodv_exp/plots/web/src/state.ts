/** What the reader has chosen, and what follows from it. All that is drawn, listed or exported is read from here. */
import { batch, computed, signal } from "@preact/signals";
import { defaultLevel, type Level, levelOf } from "./clusters";
import { type Column, className, columns, named } from "./columns";
import { type Cluster, data } from "./data";
import { edits } from "./edits";
import { indicesOf, mask } from "./tools";

export interface Filter {
  hidden?: ReadonlySet<number>;
  low?: number;
  high?: number;
}

export interface Search {
  /** The one column to search in. */
  column?: Column;
  wholeWords: boolean;
  /** The rows that each column would give. */
  hits: ReadonlyMap<Column, Int32Array>;
}

export interface Selection {
  title: string;
  rows: Uint8Array;
  /** What it is, if it is a cluster or came from a search. */
  level?: Level;
  cluster?: Cluster;
  search?: Search;
}

export const tool = signal<"move" | "lasso" | "box">("move");
export const showNames = signal(true);
export const colourBy = signal(named(data.colourBy));
export const filters = signal<ReadonlyMap<Column, Filter>>(new Map());
export const selection = signal<Selection | undefined>(undefined);
/** An earlier selection, with which the present one is compared. */
export const compared = signal<Selection | undefined>(undefined);
export const query = signal("");
/** The row that was clicked. */
export const opened = signal<number | undefined>(undefined);
export const hovered = signal<{ row: number; x: number; y: number } | undefined>(undefined);

/** The rows that pass every filter. */
export const shown = computed(() => {
  const passes = new Uint8Array(data.size).fill(1);
  for (const [column, { hidden, low, high }] of filters.value) {
    const codes = hidden && column.classes?.().codes;
    const numbers = (low ?? high) !== undefined && column.numbers?.();
    for (let row = 0; row < data.size; row++) {
      if (codes && hidden.has(codes[row])) passes[row] = 0;
      if (numbers && !(numbers[row] >= (low ?? -Infinity) && numbers[row] <= (high ?? Infinity))) passes[row] = 0;
    }
  }
  return passes;
});

/** The rows that are shown and, if there is a selection, in it. */
export function shownOf(selected?: Selection): Int32Array {
  const both = shown.value.slice();
  if (selected) for (let row = 0; row < data.size; row++) both[row] &= selected.rows[row];
  return indicesOf(both);
}

export const chosen = computed(() => shownOf(selection.value));
export const chosenBefore = computed(() => compared.value && shownOf(compared.value));

/** The rows that stand out on the map: the selection, and any that it is compared with. */
export const pickedOut = computed(() => {
  const [rows, before] = [selection.value?.rows, compared.value?.rows];
  return rows && before ? rows.map((flag, row) => flag | before[row]) : rows;
});

/** The number of rows of each class that are shown. */
export function countShown(codes: ArrayLike<number>, classes: number): Int32Array {
  const [passes, counts] = [shown.value, new Int32Array(classes)];
  for (let row = 0; row < data.size; row++) counts[codes[row]] += passes[row];
  return counts;
}

/** The table's columns, and the gene if one gives the colours. */
export const listed = computed(() => (colourBy.value?.role === "gene" ? [...columns, colourBy.value] : columns));

export function setFilter(column: Column, filter: Filter): void {
  const next = new Map(filters.value).set(column, filter);
  if (!filter.hidden?.size && (filter.low ?? filter.high) === undefined) next.delete(column);
  filters.value = next;
}

// A filter knows classes by their places, which an edit changes.
edits.subscribe(() => defaultLevel && filters.value.has(defaultLevel.column) && setFilter(defaultLevel.column, {}));

/** Makes a selection, or with `add` grows the one there is. */
export function select(made: Selection, add = false): void {
  const before = add && selection.value?.rows;
  batch(() => {
    selection.value = before ? { title: "Selection", rows: made.rows.map((flag, row) => flag | before[row]) } : made;
    opened.value = undefined;
    query.value = "";
  });
}

export function selectClass(column: Column, name: string, add: boolean): void {
  const classes = column.classes?.();
  if (!classes) return;
  const code = classes.names.indexOf(name);
  const level = name ? levelOf(column) : undefined;
  const cluster = level?.clusters().find((cluster) => cluster.name === name);
  const title = cluster ? name : `${column.name}: ${className(column, name)}`;
  select({ title, level, cluster, rows: mask(data.size, (row) => classes.codes[row] === code) }, add);
}

/** Sets the selection aside, to be compared with the next one. */
export function compare(): void {
  batch(() => {
    const first = selection.value;
    clear();
    compared.value = first;
  });
}

export function clear(): void {
  batch(() => {
    selection.value = compared.value = opened.value = undefined;
    query.value = "";
  });
}
