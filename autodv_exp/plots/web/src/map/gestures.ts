/** The mouse, fingers and keys on the map. d3-zoom does the moving and zooming. */
import { select as d3Select, pointer } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { hovered, opened, select, tool } from "../state";
import { clamp } from "../tools";
import { FIRST_TURN, inView, type Point, rowOnScreen, solid, turn, viewport, zoomed } from "./camera";
import { radii } from "./dots";
import { outline } from "./marks";
import { nearestRow, rowsInside } from "./picking";

const [MOUSE_REACH, FINGER_REACH, SLIP] = [12, 24, 5];
const [KEY_STEP, KEY_ZOOM, TURN_PER_PIXEL] = [60, 1.5, 0.008];
const ARROWS: Record<string, Point> = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

type Press = MouseEvent | TouchEvent;

function meaningOfDrag({ shiftKey, altKey }: Press): "move" | "turn" | "lasso" | "box" {
  if (altKey) return "move";
  if (tool.value !== "move") return tool.value;
  return shiftKey ? "lasso" : solid ? "turn" : "move";
}

const zoomer = zoom<HTMLElement, unknown>()
  .scaleExtent([0.4, 5000])
  .clickDistance(SLIP)
  .filter((event: Press) => {
    if (event.type === "wheel" || ("touches" in event && event.touches.length > 1)) return true;
    return !("button" in event && event.button) && meaningOfDrag(event) === "move";
  })
  .on("zoom", ({ transform }) => {
    hovered.value = undefined;
    zoomed.value = transform;
  });

const surface = () => d3Select<HTMLElement, unknown>("#map");

export const zoomBy = (factor: number) => zoomer.scaleBy(surface(), factor);

export function resetView(): void {
  turn.value = FIRST_TURN;
  zoomer.transform(surface(), zoomIdentity);
}

function moveBy(x: number, y: number): void {
  zoomer.translateBy(surface(), x / zoomed.value.k, y / zoomed.value.k);
}

/** Moves the view to a row that lies outside it. */
export function reveal(row: number): void {
  const [x, y] = rowOnScreen(row);
  if (!inView([x, y])) moveBy(viewport.value.width / 2 - x, viewport.value.height / 2 - y);
}

function turnBy(x: number, y: number): void {
  const { yaw, pitch } = turn.value;
  turn.value = { yaw: yaw + TURN_PER_PIXEL * x, pitch: clamp(pitch + TURN_PER_PIXEL * y, -Math.PI / 2, Math.PI / 2) };
}

const box = ([x0, y0]: Point, [x1, y1]: Point): Point[] => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

function selectInside(points: Point[], add: boolean): void {
  select({ title: "Selection", rows: rowsInside(points, viewport.value.width, viewport.value.height) }, add);
}

function onKey(event: KeyboardEvent): void {
  if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
  const { width, height } = viewport.value;
  const arrow = ARROWS[event.key];
  if (arrow && event.shiftKey && solid) turnBy(-KEY_STEP * arrow[0] * 0.5, -KEY_STEP * arrow[1] * 0.5);
  else if (arrow) moveBy(KEY_STEP * arrow[0], KEY_STEP * arrow[1]);
  else if (event.key === "+" || event.key === "=") zoomBy(KEY_ZOOM);
  else if (event.key === "-") zoomBy(1 / KEY_ZOOM);
  else if (event.key === "0") resetView();
  else if (event.key === "Enter") opened.value = nearestRow([width / 2, height / 2], Infinity);
  else if (event.key.toLowerCase() === "a") selectInside(box([0, 0], [width, height]), event.shiftKey);
  else return;
  event.preventDefault();
}

/** The row that a pointer means. On a name it must touch a dot, or the name could never be clicked. */
function rowAt(at: Point, { target, pointerType, shiftKey }: PointerEvent): number | undefined {
  const reach = pointerType === "touch" ? FINGER_REACH : MOUSE_REACH;
  if (!(target instanceof HTMLButtonElement)) return nearestRow(at, reach);
  return shiftKey ? undefined : nearestRow(at, Math.max(...radii.value.slice(1)) + reach / 6);
}

export function listen(map: HTMLElement): void {
  let clickedRow = false;
  let drag: { meaning: string; start: Point; last: Point; moved: boolean } | undefined;
  const endDrag = () => {
    drag = undefined;
    outline.value = [];
  };

  surface().call(zoomer);
  map.addEventListener("keydown", onKey);
  map.addEventListener("pointercancel", endDrag);
  map.addEventListener("pointerleave", () => {
    hovered.value = undefined;
  });
  map.addEventListener("pointerdown", (event) => {
    endDrag(); // a second finger makes it a pinch
    const start = pointer(event, map);
    if (event.isPrimary && !event.button) drag = { meaning: meaningOfDrag(event), start, last: start, moved: false };
  });
  map.addEventListener("pointermove", (event) => {
    const at = pointer(event, map);
    const row = event.buttons ? undefined : rowAt(at, event);
    hovered.value = row === undefined ? undefined : { row, x: event.clientX, y: event.clientY };
    if (!event.buttons) endDrag();
    if (!drag || (!drag.moved && Math.hypot(at[0] - drag.start[0], at[1] - drag.start[1]) < SLIP)) return;
    map.setPointerCapture(event.pointerId);
    if (drag.meaning === "turn") turnBy(at[0] - drag.last[0], at[1] - drag.last[1]);
    if (drag.meaning === "box") outline.value = box(drag.start, at);
    if (drag.meaning === "lasso") outline.value = [...(drag.moved ? outline.value : [drag.start]), at];
    Object.assign(drag, { last: at, moved: true });
  });
  map.addEventListener("pointerup", (event) => {
    const row = drag && !drag.moved ? rowAt(drag.start, event) : undefined;
    clickedRow = row !== undefined;
    if (outline.value.length > 2) selectInside(outline.value, event.shiftKey);
    else if (drag && !drag.moved) opened.value = row;
    endDrag();
  });
  // A click that has opened a row must not also select the cluster whose name lies over it.
  map.addEventListener("click", (event) => event.detail && clickedRow && event.stopPropagation(), { capture: true });
}
