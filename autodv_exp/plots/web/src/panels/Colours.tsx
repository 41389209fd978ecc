/** The panel that chooses the colours and lists the filters. */
import { useSignal } from "@preact/signals";
import { colouring } from "../colouring";
import { type Column, columns, genes, result, withRole } from "../columns";
import { data } from "../data";
import { count } from "../format";
import { novelRows } from "../map/marks";
import { colourBy, type Filter, filters, selectClass, setFilter } from "../state";
import { boundText, ClassLegend, ScaleLegend } from "./Legend";

const MEANINGS: Record<string, string> = {
  reliability:
    "The share of a row's 10 nearest in the data that lie close to it here. Read little into the place of a dark point.",
  novelty: "How unlike the fitted rows a new row is.",
};
const sortedGenes = genes.toSorted((a, b) => (a.name < b.name ? -1 : 1));

function ColumnChoice() {
  const current = colourBy.value;
  const options = (some: Column[]) =>
    some.map((column) => (
      <option key={column} value={columns.indexOf(column)}>
        {column.name}
      </option>
    ));
  return (
    <select
      id="colour"
      value={current?.role === "gene" ? "gene" : current ? columns.indexOf(current) : -1}
      onChange={(event) => {
        colourBy.value = columns[Number(event.currentTarget.value)];
      }}
    >
      <option value={-1}>(nothing)</option>
      {current?.role === "gene" && <option value="gene">{current.name}</option>}
      <optgroup label="Found by AutoDV">{options(withRole("result"))}</optgroup>
      <optgroup label="Your columns">{options(withRole("label", "input", "identifier", "text"))}</optgroup>
    </select>
  );
}

function GeneChoice() {
  const lacking = useSignal("");
  const choose = (typed: string, finished: boolean) => {
    const name = typed.trim();
    const gene = genes.find((g) => g.name === name) ?? genes.find((g) => g.name.toLowerCase() === name.toLowerCase());
    if (gene) colourBy.value = gene;
    lacking.value = finished && !gene ? name : "";
  };
  const names = (marker: boolean) =>
    sortedGenes
      .filter((gene) => gene.marker === marker)
      .map((gene) => gene.name)
      .join(", ");
  return (
    <>
      <input
        type="search"
        list="genes"
        aria-label="Colour by gene"
        placeholder="or a gene's name"
        onInput={(event) => choose(event.currentTarget.value, false)}
        onChange={(event) => choose(event.currentTarget.value, true)}
      />
      <datalist id="genes">
        {sortedGenes.map((gene) => (
          <option key={gene} value={gene.name} />
        ))}
      </datalist>
      {lacking.value && (
        <p class="warning" role="alert">
          {lacking} is not among the genes on this page.
        </p>
      )}
      <details class="quiet">
        <summary>
          This page holds {count(genes.length)} of {count(data.allGenes)} genes
        </summary>
        <div class="genes">
          <p>
            <b>The clusters' markers:</b> {names(true) || "none"}
          </p>
          <p>
            <b>Others:</b> {names(false) || "none"}
          </p>
        </div>
      </details>
    </>
  );
}

function describe(column: Column, { hidden, low, high }: Filter): string {
  if (hidden) return `${count(hidden.size)} hidden`;
  const [from, to] = [low, high].map((bound) => bound !== undefined && boundText(column, bound));
  return [from && `from ${from}`, to && `up to ${to}`].filter(Boolean).join(" ");
}

function Filters() {
  return (
    <div class="filters">
      {[...filters.value].map(([column, filter]) => (
        <button type="button" key={column} title="Remove this filter" onClick={() => setFilter(column, {})}>
          {column.name}: {describe(column, filter)} ×
        </button>
      ))}
    </div>
  );
}

function PlacedKey() {
  const entries = [
    ["new", "New rows", data.size - data.fitted, result("origin"), "new"],
    ["novel", "Novel: unlike the fitted", novelRows().length, result("novel"), "True"],
    ["fitted", "Fitted rows", data.fitted, result("origin"), "fitted"],
  ] as const;
  return (
    <ul id="placed">
      {entries.map(
        ([mark, caption, size, column, value]) =>
          column && (
            <li key={mark}>
              <i class={mark} />
              <button type="button" class="entry" onClick={(event) => selectClass(column, value, event.shiftKey)}>
                <span>{caption}</span>
                <small>{count(size)}</small>
              </button>
            </li>
          ),
      )}
    </ul>
  );
}

function Key() {
  const [column, { scale }] = [colourBy.value, colouring.value];
  if (!column) return null;
  return (
    <>
      {column.role === "result" && <p class="quiet">{MEANINGS[column.name]}</p>}
      {column.classes && <ClassLegend key={column} column={column} classes={column.classes()} />}
      {scale && <ScaleLegend key={column} column={column} scale={scale} />}
    </>
  );
}

export function Colours() {
  return (
    <aside id="colours" aria-label="Colours and filters">
      {data.fitted > 0 && <PlacedKey />}
      <h2>
        <label for="colour">Colour by</label>
      </h2>
      <ColumnChoice />
      {genes.length > 0 && <GeneChoice />}
      <Key />
      <Filters />
    </aside>
  );
}
