/** The table's columns, each unpacked when it is first needed. */
import { type ColumnData, data, LazyArray } from "./data";
import { single } from "./format";
import { mask, once } from "./tools";

export interface Classes {
  codes: ArrayLike<number>;
  /** Rows with no value are the class "". */
  names: string[];
  colours: string[];
}

export interface Column extends Pick<ColumnData, "cut" | "skewed" | "indicators"> {
  name: string;
  role: ColumnData["role"] | "gene";
  dates: boolean;
  /** A row's value as it was typed. */
  text(row: number): string;
  /** Only a quantity has numbers, and only one with few values has classes too. */
  numbers?: () => ArrayLike<number>;
  classes?: () => Classes;
  /** Whether it is text with too many values to be a set of classes, such as identifiers. */
  free: boolean;
  /** Whether it is numbers that are written with no more than digits, a sign and a point. */
  plain?: boolean;
}

function tableColumn({ dates = false, text, classes, numbers, ...facts }: ColumnData): Column {
  const column: Column = { ...facts, dates, free: !classes && !numbers, text: () => "" };
  column.plain = numbers === "text" || (numbers && !text);
  if (classes) {
    const codes = new LazyArray<number>(classes.codes);
    column.text = (row) => classes.names[codes.at(row)];
    column.classes = once(() => ({ ...classes, codes: codes.all() }));
  }
  if (numbers === "text") {
    column.numbers = once(() => new Float64Array(data.size).map((_, row) => Number.parseFloat(column.text(row))));
  } else if (numbers) {
    const values = new LazyArray<number>(numbers);
    const write = numbers.type === "f4" ? single : String;
    column.text = (row) => (Number.isNaN(values.at(row)) ? "" : write(values.at(row)));
    column.numbers = () => values.all();
  }
  if (text) {
    const cells = new LazyArray<string>(text);
    column.text = (row) => cells.at(row);
  }
  if (column.free) column.classes = once(() => distinctValues(column));
  return column;
}

function distinctValues(column: Column): Classes {
  const codeOf = new Map<string, number>();
  const codes = new Int32Array(data.size).map((_, row) => {
    const value = column.text(row);
    if (!codeOf.has(value)) codeOf.set(value, codeOf.size);
    return codeOf.get(value) ?? 0;
  });
  const names = [...codeOf.keys()];
  const { palette, grey } = data.colours;
  return { codes, names, colours: names.map((name, code) => (name ? palette[code % palette.length] : grey)) };
}

export const columns = data.columns.map(tableColumn);
export const named = (name: string | null) => columns.find((column) => column.name === name);
export const result = (name: string | null) =>
  columns.find((column) => column.name === name && column.role === "result");
export const withRole = (...roles: Column["role"][]) =>
  roles.flatMap((role) => columns.filter((column) => column.role === role));
export const isLevel = (column: Column) => data.levels.some((level) => level.column === column.name);

/** What a class is called where it is listed. */
export const className = (column: Column, name: string) => name || (isLevel(column) ? "(unassigned)" : "(none)");

/** A value for reading: a cluster by its name, and what AutoDV computed in few digits. */
export function readable(column: Column, row: number): string {
  const text = column.text(row);
  if (text && isLevel(column) && column.classes) {
    const { codes, names } = column.classes();
    return className(column, names[codes[row]]);
  }
  return column.role === "result" && column.numbers && text.includes(".")
    ? String(Number(Number(text).toPrecision(3)))
    : text;
}

export function rowName(row: number): string {
  const kind = !data.fitted ? "Row" : row < data.fitted ? "Fitted row" : "New row";
  return `${kind} ${columns[0].text(row)}`;
}

/** A row's position from 0 among all rows, of which a page may hold a sample. New rows count on after the fitted. */
export const positionOf = (row: number) =>
  (columns[0].numbers?.()[row] ?? 0) - 1 + (row < data.fitted ? 0 : data.allFitted);

export function rowsAt(positions: Iterable<number>): Uint8Array {
  const wanted = new Set(positions);
  return mask(data.size, (row) => wanted.has(positionOf(row)));
}

const nearest = data.neighbours && new LazyArray<number>(data.neighbours);

/** A row's nearest in the data, the nearest first. */
export function neighboursOf(row: number): number[] {
  if (!nearest) return [];
  const width = nearest.packed.length / data.size;
  const rows = Array.from({ length: width }, (_, rank) => nearest.at(row * width + rank));
  return rows.filter((other) => other >= 0 && other !== row);
}

const thumbnails = data.thumbnails && new LazyArray<string>(data.thumbnails);

export function thumbnailOf(row: number): string | undefined {
  const jpeg = thumbnails?.at(row);
  return jpeg ? `data:image/jpeg;base64,${jpeg}` : undefined;
}
