/** The selection: what sets it apart, and its rows. */
import { useLayoutEffect, useState } from "preact/hooks";
import { type Difference, type Differences, differences } from "../differences";
import { counted } from "../format";
import { search } from "../search";
import { chosen, clear, colourBy, type Selection, shown } from "../state";
import { inSlices } from "../tools";
import { Table } from "./Table";

const HEADINGS = { words: "Word", genes: "Gene", columns: "Column" } as const;
const LARGE_EFFECT = 3;

function Line({ difference: { name, values, effect, column } }: { difference: Difference }) {
  const show = () => {
    if (column) colourBy.value = column;
    else search(name);
  };
  return (
    <tr>
      <td>
        <button type="button" class="link" title={column ? "Colour by this" : "Search for this"} onClick={show}>
          {name}
        </button>
      </td>
      <td>
        <meter
          class={effect > 0 ? "higher" : "lower"}
          value={Math.abs(effect)}
          max={LARGE_EFFECT}
          title={`Effect size ${effect.toFixed(1)}`}
        />
      </td>
      <td>
        <b>
          {effect > 0 ? "↑" : "↓"} {values[0]}
        </b>
      </td>
      <td>{values[1]}</td>
    </tr>
  );
}

function Apart({ rows }: { rows: Int32Array }) {
  const [last, setLast] = useState<{ rows: Int32Array; found: Differences }>();
  useLayoutEffect(() => inSlices(differences(rows, shown.value), (found) => setLast({ rows, found })), [rows]);
  if (last?.rows !== rows) return <p class="quiet">Comparing…</p>;
  const kinds = (["words", "genes", "columns"] as const).filter((kind) => last.found[kind].length);
  if (!kinds.length)
    return (
      <p id="apart" class="quiet">
        Nothing sets these rows clearly apart from the rest.
      </p>
    );
  return (
    <table id="apart">
      {kinds.map((kind) => (
        <tbody key={kind}>
          <tr>
            <th colSpan={2}>{HEADINGS[kind]}</th>
            <th>Here</th>
            <th>Rest</th>
          </tr>
          {last.found[kind].map((difference) => (
            <Line key={difference.name} difference={difference} />
          ))}
        </tbody>
      ))}
    </table>
  );
}

export function Selected({ selection: { title, detail } }: { selection: Selection }) {
  const rows = chosen.value;
  return (
    <section id="selection">
      <div class="heading">
        <h2>
          {title} <small role="status">{counted(rows.length, "row")}</small>
        </h2>
        <button type="button" onClick={clear}>
          Clear
        </button>
      </div>
      {detail && <p class="quiet">{detail}</p>}
      {rows.length > 1 && (
        <>
          <h3>What sets them apart</h3>
          <Apart rows={rows} />
          <h3>Rows</h3>
        </>
      )}
      {rows.length > 0 && <Table key={rows} rows={rows} />}
    </section>
  );
}
