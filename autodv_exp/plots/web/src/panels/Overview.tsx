/** What the panel shows while nothing is selected: how far to trust the map, its clusters, and how to use it. */
import { named, result } from "../columns";
import { data } from "../data";
import { count } from "../format";
import { solid } from "../map/camera";
import { colourBy, selectClass } from "../state";

const MOST_CLUSTERS = 100;
const HOW = [
  ["Zoom", "Scroll, pinch, or + and −"],
  solid ? ["Turn, move", "Drag or Shift-arrows; Alt-drag, two fingers or arrows"] : ["Move", "Drag, or arrows"],
  ["Open a row", "Click or tap it. Enter opens the one in the middle"],
  ["Select", "Lasso, Box, a name, a class, or search (/). A takes all in view"],
  ["Add to it", "Hold Shift"],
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

function Clusters() {
  const level = data.levels[Math.floor(data.levels.length / 2)];
  const column = level && named(level.column);
  if (!column || !level.clusters.length) return null;
  return (
    <section id="clusters">
      <h2>Clusters</h2>
      {level.clusters.slice(0, MOST_CLUSTERS).map(({ name, kind, evidence, size }) => (
        <button type="button" class="entry" key={name} onClick={(event) => selectClass(column, name, event.shiftKey)}>
          <span class="spread">
            <b>{name}</b>
            <small>{[kind, count(size)].filter(Boolean).join(" · ")}</small>
          </span>
          <span class="quiet">{evidence}</span>
        </button>
      ))}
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
      <Clusters />
    </>
  );
}
