/** The panel that chooses the colours and lists the filters. */
import { useSignal } from "@preact/signals";
import { colouring } from "../colouring";
import { type Column, columns, result, withRole } from "../columns";
import { data } from "../data";
import { count } from "../format";
import { genes, lackingGenes } from "../genes";
import { novelRows } from "../map/marks";
import { colourBy, type Filter, filters, selectClass, setFilter, shown } from "../state";
import { boundText, ClassLegend, ScaleLegend } from "./Legend";

const MEANINGS: Record<string, string> = {
  reliability:
    "The share of a row's 10 nearest in the data that lie close to it here. Read little into the place of a dark point.",
  novelty: "How unlike the fitted rows a new row is.",
};
const MOST_SUGGESTED = 30;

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
  const typed = useSignal({ name: "", finished: false });
  const { name, finished } = typed.value;
  const startingWith = (start: string) =>
    genes.filter((gene) => gene.name.toLowerCase().startsWith(start.toLowerCase()));
  const called = (name: string) =>
    genes.find((gene) => gene.name === name) ?? startingWith(name).find((gene) => gene.name.length === name.length);
  const choose = (text: string, finished: boolean) => {
    typed.value = { name: text.trim(), finished };
    colourBy.value = called(text.trim()) ?? colourBy.value;
  };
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
        {startingWith(name)
          .slice(0, MOST_SUGGESTED)
          .map((gene) => (
            <option key={gene} value={gene.name} />
          ))}
      </datalist>
      {name && finished && !called(name) && (
        <p class="warning" role="alert">
          {lackingGenes
            ? `${name} is not among the genes on this page. Name it in page(genes=…) or --page-gene.`
            : `The data has no gene ${name}.`}
        </p>
      )}
      <p class="quiet" id="held">
        This page holds {lackingGenes ? `${count(genes.length)} of` : "all"} {count(genes.length + lackingGenes)} genes.
      </p>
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
  const passes = shown.value;
  const between = (start: number, stop: number) => passes.subarray(start, stop).reduce((sum, flag) => sum + flag, 0);
  const entries = [
    ["new", "New rows", between(data.fitted, data.size), result("origin"), "new"],
    ["novel", "Novel: unlike the fitted", novelRows().filter((row) => passes[row]).length, result("novel"), "True"],
    ["fitted", "Fitted rows", between(0, data.fitted), result("origin"), "fitted"],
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
