/** The page. Users' text reaches it only as Preact's text nodes and attributes, or on a canvas: never as HTML. */
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { withRole } from "./columns";
import { data } from "./data";
import { genes } from "./genes";
import { MapView } from "./map/MapView";
import { handle } from "./notebook";
import { Colours } from "./panels/Colours";
import { EditsBar } from "./panels/Naming";
import { Clusters, Overview } from "./panels/Overview";
import { OpenedRow, Tooltip } from "./panels/Row";
import { First, Selected } from "./panels/Selected";
import { Toolbar } from "./panels/Toolbar";
import { clear, compared, opened, selection } from "./state";
import { inSlices } from "./tools";
import "./page.css";

const MOST_CELLS_AHEAD = 10_000_000;

function Inspector() {
  const panel = useRef<HTMLElement>(null);
  const [row, selected] = [opened.value, selection.value];
  const active = row !== undefined || selected || compared.value;
  useLayoutEffect(() => {
    panel.current?.scrollTo(0, 0);
    panel.current?.parentElement?.scrollTo(0, 0);
  }, [row, selected]);
  return (
    <aside id="inspector" ref={panel} class={active ? "active" : ""} aria-label="Rows and clusters">
      <EditsBar />
      {row !== undefined && <OpenedRow row={row} />}
      <First alone={!selected} />
      {selected && <Selected selection={selected} />}
      {!active && <Overview />}
      {!selected && (compared.value || !active) && <Clusters />}
    </aside>
  );
}

function onKey(event: KeyboardEvent): void {
  const field = event.target instanceof HTMLInputElement && event.target.type !== "checkbox" ? event.target : undefined;
  if (event.key === "Escape" && field) {
    event.preventDefault();
    field.value = "";
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
  } else if (event.key === "Escape") clear();
  else if (event.key === "/" && !field) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
}

/** Unpacks columns while the reader looks at the map, so that the first selection is as quick as any. */
function* unpackAhead(): Generator<void, void> {
  for (const column of withRole("result", "label", "input").slice(0, MOST_CELLS_AHEAD / data.size)) {
    if (!column.free) (column.numbers ?? column.classes)?.();
    yield;
  }
  for (const gene of genes) yield gene.each(() => {});
}

document.title = data.title;
Object.assign(window, { autodv: handle });
addEventListener("keydown", onKey);
render(
  <>
    <Toolbar />
    <MapView />
    <div class="panels">
      <Colours />
      <Inspector />
    </div>
    <Tooltip />
  </>,
  document.getElementById("app") as HTMLElement,
);
requestAnimationFrame(() => setTimeout(() => inSlices(unpackAhead())));
