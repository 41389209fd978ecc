/** Finds rows by any part of their text, or by a whole number. */
import { batch } from "@preact/signals";
import { type Column, columns, isLevel, withRole } from "./columns";
import { data } from "./data";
import { chosen, opened, query, selection } from "./state";

const searched = [...withRole("identifier", "label", "text", "input"), ...columns.filter(isLevel)];

function markMatches(column: Column, text: string, pattern: RegExp, rows: Uint8Array): void {
  if (column.numbers && !column.dates) {
    // Long numbers may be identifiers. Short ones would be found all over a table of measurements.
    const numbers = /^[-\d.]{4,}$/.test(text) ? column.numbers() : [];
    const wanted = Number(text);
    for (let row = 0; row < numbers.length; row++) if (numbers[row] === wanted) rows[row] = 1;
  } else if (column.classes && !column.free) {
    const { codes, names } = column.classes();
    const matches = names.map((name) => pattern.test(name));
    for (let row = 0; row < data.size; row++) if (matches[codes[row]]) rows[row] = 1;
  } else {
    for (let row = 0; row < data.size; row++) if (pattern.test(column.text(row))) rows[row] = 1;
  }
}

/** Selects the rows that hold the text, in any letter case. If there is just one, it is opened. */
export function search(typed: string): void {
  const text = typed.trim();
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pattern = new RegExp(`${literal.normalize("NFC")}|${literal.normalize("NFD")}`, "iu");
  const rows = new Uint8Array(data.size);
  if (text) for (const column of searched) markMatches(column, text, pattern, rows);
  batch(() => {
    query.value = typed;
    selection.value = text ? { title: `“${text}”`, rows } : undefined;
    opened.value = text && chosen.value.length === 1 ? chosen.value[0] : undefined;
  });
}
