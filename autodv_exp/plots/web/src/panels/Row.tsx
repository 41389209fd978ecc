/** One row: in a tooltip, and in the panel with its nearest rows. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { defaultLevel } from "../clusters";
import { type Column, neighboursOf, readable, rowName, thumbnailOf, withRole } from "../columns";
import { counted } from "../format";
import { colourBy, hovered, listed, opened, selectClass } from "../state";
import { clamp } from "../tools";
import { Table } from "./Table";

const [TIP_FIELDS, TIP_VALUE, TIP_TEXT] = [6, 60, 280];
const LONG_VALUE = 120;
const [GAP, EDGE] = [16, 6];

/** The row's fields but for its text, with the one that gives the colours first. */
function fields(row: number): Column[] {
  const own = listed.value.filter(({ role, text }) =>
    role === "result" ? text(row) : !["row", "text", "exported"].includes(role),
  );
  return own.toSorted((a, b) => Number(b === colourBy.value) - Number(a === colourBy.value));
}

const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** A value in the panel. A class can be selected from here. */
function Value({ row, column }: { row: number; column: Column }) {
  const classes = column.free || column.numbers ? undefined : column.classes?.();
  if (!classes || column.role === "identifier") return <>{readable(column, row)}</>;
  const name = classes.names[classes.codes[row]];
  return (
    <button
      type="button"
      class="link"
      title="Select all such rows"
      onClick={(event) => selectClass(column, name, event.shiftKey)}
    >
      {readable(column, row)}
    </button>
  );
}

function Fields({ row, columns, brief }: { row: number; columns: Column[]; brief?: boolean }) {
  const picture = thumbnailOf(row);
  const [text] = withRole("text");
  return (
    <>
      {picture && <img class="picture" src={picture} alt={rowName(row)} />}
      {text && <p class="text">{brief ? shortened(text.text(row), TIP_TEXT) : text.text(row)}</p>}
      <dl class="fields">
        {columns.map((column) => (
          <div key={column} class={!brief && column.text(row).length > LONG_VALUE ? "long" : ""}>
            <dt>{column.name}</dt>
            <dd>{brief ? shortened(readable(column, row), TIP_VALUE) : <Value row={row} column={column} />}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

/** Puts the tooltip beside the pointer, inside the window. */
function fit(tip: HTMLElement, x: number, y: number): void {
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
  const all = fields(at.row);
  const wanted = [colourBy.value, ...withRole("identifier", "label"), defaultLevel?.column, ...all];
  const few = [...new Set(wanted)].filter((column) => column && all.includes(column)).slice(0, TIP_FIELDS) as Column[];
  return (
    <div id="tip" role="tooltip" ref={tip}>
      <b>{rowName(at.row)}</b>
      <Fields row={at.row} columns={few} brief />
      <small>
        Click for all of it{all.length > few.length && `, with ${counted(all.length - few.length, "more column")}`}.
      </small>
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
      <Fields row={row} columns={fields(row)} />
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
