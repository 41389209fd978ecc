/** One row: in a tooltip, and in the panel with its nearest rows. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Column, neighboursOf, readable, rowName, thumbnailOf, withRole } from "../columns";
import { count } from "../format";
import { colourBy, hovered, listed, opened } from "../state";
import { clamp } from "../tools";
import { Table } from "./Table";

const MOST_TIP_FIELDS = 120;
const LONG_VALUE = 120;
const [GAP, EDGE] = [16, 6];
const TIP_WIDTHS = [320, 620, 920, 1220];

/** The row's fields but for its text, with the one that gives the colours first. */
function fields(): Column[] {
  const own = listed.value.filter(({ role }) => role !== "row" && role !== "text" && role !== "exported");
  return own.toSorted((a, b) => Number(b === colourBy.value) - Number(a === colourBy.value));
}

function Fields({ row, columns }: { row: number; columns: Column[] }) {
  const picture = thumbnailOf(row);
  const [text] = withRole("text");
  return (
    <>
      {picture && <img class="picture" src={picture} alt={rowName(row)} />}
      {text && <p class="text">{text.text(row)}</p>}
      <dl class="fields">
        {columns.map(
          (column) =>
            (column.role !== "result" || column.text(row)) && (
              <div key={column} class={column.text(row).length > LONG_VALUE ? "long" : ""}>
                <dt>{column.name}</dt>
                <dd>{readable(column, row)}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}

/** Widens the tooltip until it fits the window's height, and puts it beside the pointer, inside the window. */
function fit(tip: HTMLElement, x: number, y: number): void {
  const fits = TIP_WIDTHS.some((width) => {
    tip.style.width = `${Math.min(width, innerWidth - 2 * EDGE)}px`;
    return tip.scrollHeight <= Math.min(tip.clientHeight, width < 600 ? 520 : Infinity);
  });
  tip.classList.toggle("cut", !fits);
  const left = x + GAP + tip.offsetWidth < innerWidth ? x + GAP : x - GAP - tip.offsetWidth;
  tip.style.left = `${Math.max(EDGE, left)}px`;
  tip.style.top = `${clamp(y + GAP, EDGE, innerHeight - EDGE - tip.offsetHeight)}px`;
}

export function Tooltip() {
  const tip = useRef<HTMLDivElement>(null);
  const at = hovered.value;
  useLayoutEffect(() => {
    if (at && tip.current) fit(tip.current, at.x, at.y);
  });
  if (!at || at.row === opened.value) return null;
  const columns = fields();
  return (
    <div id="tip" role="tooltip" ref={tip}>
      <b>{rowName(at.row)}</b>
      <Fields row={at.row} columns={columns.slice(0, MOST_TIP_FIELDS)} />
      {columns.length > MOST_TIP_FIELDS && <p>Click for {count(columns.length - MOST_TIP_FIELDS)} more columns.</p>}
    </div>
  );
}

export function OpenedRow({ row }: { row: number }) {
  const nearest = neighboursOf(row);
  return (
    <section id="row">
      <div class="heading">
        <h2>{rowName(row)}</h2>
        <button
          type="button"
          onClick={() => {
            opened.value = undefined;
          }}
        >
          Close
        </button>
      </div>
      <Fields row={row} columns={fields()} />
      {nearest.length > 0 && (
        <>
          <h3>Its {nearest.length} nearest in the data</h3>
          <p class="quiet">They are ringed on the map. Long lines mean that the map has torn them apart.</p>
          <Table key={row} rows={nearest} />
        </>
      )}
    </section>
  );
}
