/** What the panel shows while nothing is selected: how far to trust the map, its clusters, and how to use it. */
import { defaultLevel } from "../clusters";
import { result } from "../columns";
import { type Cluster, data } from "../data";
import { count } from "../format";
import { solid } from "../map/camera";
import { colourBy, countShown, selectClass } from "../state";

const MOST_CLUSTERS = 100;
const KINDS =
  "An island lies apart, a touching cluster meets another, and a stretch is cut from a continuum. Stability, from 0 to 1, is how much of it another sample should give again.";
const HOW = [
  ["Zoom", "Scroll, pinch, or + and −"],
  solid ? ["Turn, move", "Drag or Shift-arrows; Alt-drag, two fingers or arrows"] : ["Move", "Drag, or arrows"],
  ["Open a row", "Click or tap it. Enter opens the one in the middle"],
  ["Select", "Lasso, Box, a name, a class, or search (/). A takes all in view"],
  ["Add to it", "Hold Shift"],
  ["Name or compare", "Select a cluster or some rows, and look at the top of this panel"],
  ["Clear", "Esc"],
];

function Trust() {
  const reliability = result("reliability");
  return (
    <section id="trust">
      <h2>Can I trust this map?</h2>
      <dl>
        {data.scores.map(({ name, value, meaning }) => (
          <div key={name}>
            <dt class="spread">
              {name} <b>{value}</b>
            </dt>
            <dd class="quiet">{meaning}</dd>
          </div>
        ))}
      </dl>
      {reliability && (
        <button
          type="button"
          onClick={() => {
            colourBy.value = reliability;
          }}
        >
          Show where it is reliable
        </button>
      )}
    </section>
  );
}

/** What Python found of a cluster. After `place`, that is of its fitted rows, unless it has none. */
export function Character({ cluster: { kind, stability, change, quality, evidence } }: { cluster: Cluster }) {
  const facts = [kind, stability !== undefined && `stability ${stability.toFixed(2)}`, change !== kind && change];
  return (
    <>
      <small>{facts.filter(Boolean).join(" · ")}</small>
      {quality && <span class="warning">{quality}</span>}
      <span class="quiet">
        {evidence && data.fitted > 0 && kind !== "new" && "In the fitted rows: "}
        {evidence}
      </span>
    </>
  );
}

export function Clusters() {
  const classes = defaultLevel?.column.classes?.();
  if (!defaultLevel || !classes) return null;
  const { column } = defaultLevel;
  const counts = countShown(classes.codes, classes.names.length);
  const clusters = defaultLevel
    .clusters()
    .map((cluster) => ({ cluster, size: counts[classes.names.indexOf(cluster.name)] }))
    .filter(({ size }) => size)
    .sort((a, b) => b.size - a.size);
  return (
    <section id="clusters">
      <h2>Clusters</h2>
      {clusters.some(({ cluster }) => cluster.stability !== undefined) && <p class="quiet">{KINDS}</p>}
      {clusters.slice(0, MOST_CLUSTERS).map(({ cluster, size }) => (
        <button
          type="button"
          class="entry"
          key={cluster.name}
          onClick={(event) => selectClass(column, cluster.name, event.shiftKey)}
        >
          <span class="spread">
            <b>{cluster.name}</b>
            <small>{count(size)}</small>
          </span>
          <Character cluster={cluster} />
        </button>
      ))}
      {clusters.length > MOST_CLUSTERS && (
        <p class="quiet">and {count(clusters.length - MOST_CLUSTERS)} smaller ones</p>
      )}
    </section>
  );
}

export function Overview() {
  return (
    <>
      {data.limits.map((limit) => (
        <p class="warning" key={limit}>
          {limit}.
        </p>
      ))}
      {(data.scores.length > 0 || result("reliability")) && <Trust />}
      <section>
        <details>
          <summary>How to use this page</summary>
          <dl class="fields">
            {HOW.map(([aim, way]) => (
              <div key={aim}>
                <dt>{aim}</dt>
                <dd>{way}</dd>
              </div>
            ))}
          </dl>
        </details>
        {data.notes.length > 0 && (
          <details id="notes">
            <summary>What was done to the file</summary>
            {data.notes.map((note) => (
              <p class="quiet" key={note}>
                {note}
              </p>
            ))}
          </details>
        )}
      </section>
    </>
  );
}
