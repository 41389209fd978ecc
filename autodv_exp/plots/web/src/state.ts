/** What the reader has chosen, and what follows from it. All that is drawn, listed or exported is read from here. */
import { batch, computed, signal } from "@preact/signals";
import { type Column, className, columns, named } from "./columns";
import { data } from "./data";
import { indicesOf, mask } from "./tools";

export interface Filter {
  hidden?: ReadonlySet<number>;
  low?: number;
  high?: number;
}

export interface Selection {
  title: string;
  detail?: string;
  rows: Uint8Array;
}

export const tool = signal<"move" | "lasso" | "box">("move");
export const showNames = signal(true);
export const colourBy = signal(named(data.colourBy));
export const filters = signal<ReadonlyMap<Column, Filter>>(new Map());
export const selection = signal<Selection | undefined>(undefined);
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
export const chosen = computed(() => {
  const [passes, selected] = [shown.value, selection.value?.rows];
  const both = passes.slice();
  if (selected) for (let row = 0; row < data.size; row++) both[row] &= selected[row];
  return indicesOf(both);
});

/** The table's columns, and the gene if one gives the colours. */
export const listed = computed(() => (colourBy.value?.role === "gene" ? [...columns, colourBy.value] : columns));

export function setFilter(column: Column, filter: Filter): void {
  const next = new Map(filters.value).set(column, filter);
  if (!filter.hidden?.size && (filter.low ?? filter.high) === undefined) next.delete(column);
  filters.value = next;
}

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
  const cluster = data.levels.find((level) => level.column === column.name)?.clusters.find((c) => c.name === name);
  const title = cluster ? name : `${column.name}: ${className(column, name)}`;
  const detail = cluster && [cluster.kind, cluster.evidence].filter(Boolean).join(" · ");
  select({ title, detail, rows: mask(data.size, (row) => classes.codes[row] === code) }, add);
}

export function clear(): void {
  batch(() => {
    selection.value = opened.value = undefined;
    query.value = "";
  });
}
