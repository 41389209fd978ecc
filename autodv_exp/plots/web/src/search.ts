/** Finds the rows that hold a text or a number, in all the user's columns or in one that is asked for. */
import { batch } from "@preact/signals";
import { levels } from "./clusters";
import { type Column, withRole } from "./columns";
import { data } from "./data";
import { chosen, opened, query, type Search, selection } from "./state";
import { indicesOf, mask } from "./tools";
import { wholeWord } from "./words";

const own = withRole("identifier", "label", "text", "input");

function matches(column: Column, text: string, wholeWords: boolean): Uint8Array {
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const phrase = `(?:${literal.normalize("NFC")}|${literal.normalize("NFD")})`;
  if (column.numbers && !column.dates) {
    // A number is found whole, by its value or as it was typed: 15.9% is neither 115.9% nor -15.9%.
    const typed = new RegExp(`(?<![-\\d.,]|-\\p{Sc})${phrase}(?![.,]?\\d)`, "iu");
    if (column.plain && Number.isNaN(Number(text))) return new Uint8Array(0);
    const numbers = column.numbers();
    const wanted = numbers instanceof Float32Array ? Math.fround(Number(text)) : Number(text);
    return mask(data.size, (row) => numbers[row] === wanted || (!column.plain && typed.test(column.text(row))));
  }
  const pattern = new RegExp(wholeWords ? wholeWord(phrase) : phrase, "iu");
  if (!column.classes || column.free) return mask(data.size, (row) => pattern.test(column.text(row)));
  const { codes, names } = column.classes();
  const matching = names.map((name) => pattern.test(name));
  return mask(data.size, (row) => matching[codes[row]]);
}

/** Selects the rows that hold the text, in any letter case. If there is just one, it is opened. */
export function search(typed: string, options: Partial<Search> = selection.value?.search ?? {}): void {
  const { column, wholeWords = false } = options;
  const text = typed.trim();
  const hits = new Map<Column, Int32Array>();
  const rows = new Uint8Array(data.size);
  // A cluster's name is no part of its rows, so it counts only when it is asked for.
  for (const one of text ? [...own, ...levels.map((level) => level.column)] : []) {
    const found = indicesOf(matches(one, text, wholeWords)).slice();
    if (found.length || one === column) hits.set(one, found);
    if (column ? one === column : own.includes(one)) for (const row of found) rows[row] = 1;
  }
  batch(() => {
    query.value = typed;
    if (!text && !selection.value?.search) return; // an emptied field takes only its own selection with it
    selection.value = text ? { title: `“${text}”`, rows, search: { column, wholeWords, hits } } : undefined;
    opened.value = text && chosen.value.length === 1 ? chosen.value[0] : undefined;
  });
}
