/** The map: a canvas of dots, one of marks over it, and the clusters' names. */
import { computed, effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { hovered, opened, selectClass, tool } from "../state";
import { viewport } from "./camera";
import { paintDots } from "./dots";
import { listen, resetView, reveal, zoomBy } from "./gestures";
import { paintMarks } from "./marks";
import { FONT, LINE, leaders, names } from "./names";

const MOST_RATIO = 2;
const onRow = computed(() => hovered.value !== undefined);

function Names() {
  return (
    <>
      <svg aria-hidden="true">
        <path d={leaders} />
        <path d={leaders} />
      </svg>
      {names.value.map(({ column, name, lines, left, top, width, height }) => (
        <button
          type="button"
          class="name"
          key={name}
          tabIndex={-1}
          style={`font: ${FONT}; line-height: ${LINE}px; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`}
          onClick={(event) => selectClass(column, name, event.shiftKey)}
        >
          {lines.join("\n")}
        </button>
      ))}
    </>
  );
}

function start(map: HTMLElement): void {
  const [dots, marks] = map.querySelectorAll("canvas");
  const ratio = () => Math.min(devicePixelRatio, MOST_RATIO);
  const measure = () => {
    const [width, height] = [Math.max(1, map.clientWidth), Math.max(1, map.clientHeight)];
    if (width !== viewport.value.width || height !== viewport.value.height) viewport.value = { width, height };
  };
  measure();
  new ResizeObserver(measure).observe(map);
  listen(map);
  effect(() => paintDots(dots, ratio()));
  effect(() => {
    Object.assign(marks, { width: ratio() * viewport.value.width, height: ratio() * viewport.value.height });
    const pen = marks.getContext("2d") as CanvasRenderingContext2D;
    pen.scale(ratio(), ratio());
    paintMarks(pen);
  });
  opened.subscribe((row) => row !== undefined && reveal(row));
}

export function MapView() {
  const map = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => start(map.current as HTMLElement), []);
  const keys = "Arrows move, plus and minus zoom, Enter opens the row in the middle, and A selects all in view.";
  return (
    <div class="stage">
      <div
        id="map"
        ref={map}
        role="application"
        aria-label={`Map. ${keys}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the map takes keys
        tabIndex={0}
        data-tool={tool}
        data-on-row={onRow}
      >
        <canvas />
        <canvas />
        <Names />
      </div>
      <div class="group zoom">
        <button type="button" aria-label="Zoom in" onClick={() => zoomBy(2)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => zoomBy(0.5)}>
          −
        </button>
        <button type="button" onClick={resetView}>
          Fit
        </button>
      </div>
    </div>
  );
}
