/** The key to the colours, which also hides and selects classes, and narrows a range. */
import { useSignal } from "@preact/signals";
import { colouring, largest, type Scale, sizes } from "../colouring";
import { type Classes, type Column, className } from "../columns";
import { data } from "../data";
import { count, isoDate, single } from "../format";
import type { Gene } from "../genes";
import { filters, selectClass, setFilter, shown } from "../state";

const MOST_ENTRIES = 150;
const FINDER_FROM = 16;
const LAST_SECOND = 86_399.999;

export function ClassLegend({ column, classes: { names, colours } }: { column: Column; classes: Classes }) {
  const wanted = useSignal("");
  const hidden = filters.value.get(column)?.hidden ?? new Set();
  const all = [...names.keys()];
  const text = wanted.value.toLowerCase();
  const matching = text ? all.filter((code) => names[code].toLowerCase().includes(text)) : all;
  const hide = (codes: number[]) => setFilter(column, { hidden: new Set(codes) });
  const toggle = (code: number, alone: boolean) => {
    if (alone) hide(hidden.size === names.length - 1 && !hidden.has(code) ? [] : all.filter((other) => other !== code));
    else hide(all.filter((other) => hidden.has(other) !== (other === code)));
  };
  return (
    <>
      {names.length >= FINDER_FROM && (
        <input
          type="search"
          aria-label="Find a class"
          placeholder={`Find among ${count(names.length)}`}
          onInput={(event) => {
            wanted.value = event.currentTarget.value;
          }}
        />
      )}
      <p class="quiet spread">
        <span>A box hides, a name selects</span>
        <button type="button" class="link" onClick={() => hide(hidden.size ? [] : all)}>
          {hidden.size ? "All" : "None"}
        </button>
      </p>
      <ul id="legend">
        {largest(matching, MOST_ENTRIES).map((code) => (
          <li key={code} class={hidden.has(code) ? "off" : ""}>
            <input
              type="checkbox"
              aria-label={`Show ${className(column, names[code])}`}
              style={`color: ${colours[code]}`}
              checked={!hidden.has(code)}
              onClick={(event) => toggle(code, event.shiftKey)}
            />
            <button type="button" class="entry" onClick={(event) => selectClass(column, names[code], event.shiftKey)}>
              <span>{className(column, names[code])}</span>
              <small>{count(sizes.value[code])}</small>
            </button>
          </li>
        ))}
      </ul>
      {matching.length > MOST_ENTRIES && <p class="quiet">and {count(matching.length - MOST_ENTRIES)} more</p>}
    </>
  );
}

function Bound({ column, end }: { column: Column; end: "low" | "high" }) {
  const filter = filters.value.get(column);
  const value = filter?.[end];
  const onChange = ({ valueAsNumber }: HTMLInputElement) => {
    const bound = column.dates ? valueAsNumber / 1000 + (end === "high" ? LAST_SECOND : 0) : valueAsNumber;
    // Single-precision numbers must be met in kind, or "up to 0.1" would leave out 0.1.
    const exact = column.numbers?.() instanceof Float32Array ? Math.fround(bound) : bound;
    setFilter(column, { ...filter, [end]: Number.isNaN(bound) ? undefined : exact });
  };
  const shared = { step: "any", value: value === undefined ? "" : boundText(column, value) };
  return (
    <label>
      {end === "low" ? "Show from" : "up to"}
      <input
        {...shared}
        type={(column.dates ? "date" : "number") as "number"}
        onChange={(event) => onChange(event.currentTarget)}
      />
    </label>
  );
}

export function boundText(column: Column, value: number): string {
  if (column.dates) return isoDate(value).slice(0, 10);
  return column.numbers?.() instanceof Float32Array ? single(value) : String(value);
}

/** Why rows are grey. A gene that one side lacks is unknown there, which is not to have none of it. */
function greyLines(column: Column): string[] {
  const grey = sizes.value[colouring.value.beneath];
  if (column.role !== "gene") return grey ? [`${count(grey)} with no value`] : [];
  const [start, stop] = (column as Gene).measured;
  const unknown = shown.value.reduce((sum, passes, row) => sum + (row < start || row >= stop ? passes : 0), 0);
  return [
    ...(grey > unknown ? [`${count(grey - unknown)} with none of it`] : []),
    ...(unknown ? [`${count(unknown)} ${start ? "fitted" : "new"} rows, for which it is not known`] : []),
  ];
}

export function ScaleLegend({ column, scale }: { column: Column; scale: Scale }) {
  return (
    <div id="legend">
      <div class="scale" style={`background: linear-gradient(to right, ${data.colours.scale})`} />
      <p class="ends spread">
        <span>{scale.ends[0]}</span>
        <span>{scale.ends[1]}</span>
      </p>
      {greyLines(column).map((line) => (
        <p class="quiet" key={line}>
          Grey: {line}
        </p>
      ))}
      <div class="bounds">
        <Bound column={column} end="low" />
        <Bound column={column} end="high" />
      </div>
    </div>
  );
}
