/** Rows as a table that can be sorted, and grows on request. */
import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { type Column, readable, rowName, thumbnailOf, withRole } from "../columns";
import { data } from "../data";
import { count } from "../format";
import { colourBy, opened } from "../state";

const [ROWS_AT_ONCE, MOST_COLUMNS, MOST_LETTERS] = [25, 40, 400];

function sorted(rows: ArrayLike<number>, column: Column, sign: number): number[] {
  const numbers = column.numbers?.();
  const classes = column.classes?.();
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const text = (row: number) => classes?.names[classes.codes[row]] ?? "";
  const missing = (row: number) => Number(numbers ? Number.isNaN(numbers[row]) : !text(row));
  const order = (a: number, b: number) => (numbers ? numbers[a] - numbers[b] : compare(text(a), text(b)));
  return Array.from(rows).sort((a, b) => missing(a) - missing(b) || sign * order(a, b));
}

export function Table({ rows }: { rows: ArrayLike<number> }) {
  const length = useSignal(ROWS_AT_ONCE);
  const sorting = useSignal<{ column: Column; sign: number } | undefined>(undefined);
  const by = sorting.value;
  const ordered = useMemo(() => (by ? sorted(rows, by.column, by.sign) : rows), [rows, by]);
  const visible = Array.from({ length: Math.min(length.value, rows.length) }, (_, at) => ordered[at]);
  const first = [...withRole("text", "identifier", "label"), ...(colourBy.value ? [colourBy.value] : [])];
  const all = [...new Set([...first, ...withRole("input", "result")])];
  const columns = all.slice(0, MOST_COLUMNS);
  const sortBy = (column: Column) => {
    sorting.value = { column, sign: by?.column === column ? -by.sign : 1 };
  };
  return (
    <>
      <div class="table">
        <table>
          <thead>
            <tr>
              <th>row</th>
              {columns.map((column) => (
                <th key={column} aria-sort={by?.column !== column ? "none" : by.sign > 0 ? "ascending" : "descending"}>
                  <button type="button" class="entry" title="Sort" onClick={() => sortBy(column)}>
                    {column.name}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {visible.map((row) => (
              <tr
                key={row}
                onClick={() => {
                  opened.value = row;
                }}
              >
                <td>
                  <button type="button" class="link" aria-label={rowName(row)}>
                    {data.thumbnails && <img src={thumbnailOf(row)} alt="" />}
                    {rowName(row).replace(/row /i, "").toLowerCase()}
                  </button>
                </td>
                {columns.map((column) => (
                  <td key={column} class={column.role}>
                    <div>{readable(column, row).slice(0, MOST_LETTERS)}</div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {all.length > columns.length && (
        <p class="quiet">Open a row, or export, for {count(all.length - columns.length)} more columns.</p>
      )}
      {rows.length > visible.length && (
        <button
          type="button"
          class="more"
          onClick={() => {
            length.value += 4 * ROWS_AT_ONCE;
          }}
        >
          Show more ({count(rows.length - visible.length)} left)
        </button>
      )}
    </>
  );
}
