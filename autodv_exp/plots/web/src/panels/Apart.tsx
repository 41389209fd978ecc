/** What sets a selection apart from the rest, or two selections from each other. */
import { useLayoutEffect, useState } from "preact/hooks";
import { type Difference, differences } from "../differences";
import { count } from "../format";
import { genes, lackingGenes } from "../genes";
import { search } from "../search";
import { colourBy, shown } from "../state";
import { inSlices } from "../tools";

const HEADINGS = { words: "Word", genes: "Gene", columns: "Column" } as const;
const MOST_LINES = 8;
/** From here on an effect is that between two constants, but for rounding. */
const ENDLESS = 1e5;

function Line({
  difference: { kind, name, values, remarks, effect, column },
  sign,
}: {
  difference: Difference;
  sign: number;
}) {
  const show = () => {
    if (kind === "words") search(name, { column, wholeWords: true });
    else colourBy.value = column;
  };
  return (
    <tr>
      <td>
        <button
          type="button"
          class="link"
          title={kind === "words" ? "Search for this" : "Colour by this"}
          onClick={show}
        >
          {name}
        </button>
      </td>
      {values.map((value, side) => (
        <td key={side}>
          {side === Number(sign < 0) ? <b>{value}</b> : <span>{value}</span>}
          <small>{remarks[side]}</small>
        </td>
      ))}
      <td>
        {sign * effect > 0 ? "↑" : "↓"} {Math.abs(effect) < ENDLESS ? Math.abs(effect).toFixed(2) : "∞"}
      </td>
    </tr>
  );
}

/** `sign` is 1 for a list about the first side, and -1 for one about the second. */
function Lines({ id, found, sides, sign }: { id: string; found: Difference[]; sides: string[]; sign: number }) {
  if (!found.length)
    return (
      <p id={id} class="quiet">
        Nothing stands out clearly.
      </p>
    );
  return (
    <table id={id} class="apart">
      {[...new Set(found.map(({ kind }) => kind))].map((kind) => (
        <tbody key={kind}>
          <tr>
            <th>{HEADINGS[kind]}</th>
            <th>{sides[0]}</th>
            <th>{sides[1]}</th>
            <th title="The difference of the means, in pooled standard deviations">Cohen's d</th>
          </tr>
          {found
            .filter((difference) => difference.kind === kind)
            .slice(0, MOST_LINES)
            .map((difference) => (
              <Line key={difference.name} difference={difference} sign={sign} />
            ))}
        </tbody>
      ))}
    </table>
  );
}

export function Apart({ first, second }: { first: Int32Array; second?: Int32Array }) {
  const [last, setLast] = useState<{ first: Int32Array; second?: Int32Array; found: Difference[] }>();
  useLayoutEffect(
    () => inSlices(differences(first, second, shown.value), (found) => setLast({ first, second, found })),
    [first, second],
  );
  if (last?.first !== first || last.second !== second) return <p class="quiet">Comparing…</p>;
  const higher = (sign: number) => last.found.filter(({ effect }) => sign * effect > 0);
  // Against the rest, what the rows lack says little, but for a low quantity.
  const own = last.found.filter(({ kind, share, effect }) => effect > 0 || (kind === "columns" && !share));
  return (
    <>
      {second ? (
        ["A", "B"].map((side, at) => (
          <div key={side}>
            <h3>Higher in {side}</h3>
            <Lines id={`higher-${side}`} found={higher(at ? -1 : 1)} sides={["A", "B"]} sign={at ? -1 : 1} />
          </div>
        ))
      ) : (
        <>
          <h3>What sets them apart</h3>
          <Lines id="apart" found={own} sides={["Here", "Rest"]} sign={1} />
        </>
      )}
      {lackingGenes > 0 && (
        <p class="warning">
          Only the {count(genes.length)} genes on this page were compared, and not the other {count(lackingGenes)}.
        </p>
      )}
    </>
  );
}
