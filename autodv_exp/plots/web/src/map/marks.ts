/** What is drawn over the dots: rings around novel rows, a row's nearest, A and B, the lasso, and the box of a 3-D map. */
import { computed, signal } from "@preact/signals";
import { colouring } from "../colouring";
import { neighboursOf, result } from "../columns";
import { data } from "../data";
import { chosen, chosenBefore, hovered, opened, pickedOut, selection, shown } from "../state";
import { indicesOf, mask, once, spread } from "../tools";
import { anchorOf } from "./anchors";
import { bounds, inView, onScreen, type Point, rowOnScreen, solid } from "./camera";
import { radii } from "./dots";

const INK = "#1d2430";
const MOST_RINGS = 5000;
export const SIDE_RADIUS = 10;

type Pen = CanvasRenderingContext2D;

/** The outline that is being dragged. */
export const outline = signal<Point[]>([]);

export const novelRows = once(() => {
  const novel = result("novel");
  return indicesOf(mask(novel ? data.size : 0, (row) => novel?.text(row) === "True"));
});

function ring(pen: Pen, [x, y]: Point, radius: number): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function path(pen: Pen, points: Point[]): void {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.closePath();
  pen.stroke();
}

function paintBox(pen: Pen): void {
  const corner = (bits: number) => onScreen(bounds.map((ends, axis) => ends[(bits >> axis) & 1]));
  Object.assign(pen, { strokeStyle: "#1d243022", lineWidth: 1 });
  for (let bits = 0; bits < 8; bits++) {
    for (const axis of [1, 2, 4]) if (!(bits & axis)) path(pen, [corner(bits), corner(bits | axis)]);
  }
}

function paintNovel(pen: Pen): void {
  const [passes, selected] = [shown.value, pickedOut.value];
  const visible = novelRows().filter((row) => passes[row] && (selected?.[row] ?? 1) && inView(rowOnScreen(row)));
  const [rows, radius] = [spread(visible, MOST_RINGS), radii.value.at(-1) ?? 0];
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.2 });
  for (const row of rows) ring(pen, rowOnScreen(row), radius + 1.5);
  // The dots once more, as the rings of a crowd would blot them out.
  const { codes, colours } = colouring.value;
  for (const row of rows) {
    pen.fillStyle = pen.strokeStyle = colours[codes[row]];
    ring(pen, rowOnScreen(row), Math.max(0, radius - 0.6));
    pen.fill();
  }
}

function paintRow(pen: Pen, row: number, radius: number): void {
  const { codes, colours } = colouring.value;
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 6, fillStyle: colours[codes[row]] });
  ring(pen, rowOnScreen(row), radius);
  pen.fill();
  Object.assign(pen, { strokeStyle: INK, lineWidth: 2 });
  pen.stroke();
}

function paintNeighbours(pen: Pen, row: number): void {
  const nearest = neighboursOf(row);
  Object.assign(pen, { strokeStyle: "#1d2430aa", lineWidth: 1 });
  for (const other of nearest) path(pen, [rowOnScreen(row), rowOnScreen(other)]);
  for (const other of nearest) paintRow(pen, other, 4.5);
  paintRow(pen, row, 8);
}

/** The rows that stand for the two sides of a comparison. */
export const sides = computed(() => {
  const both = chosenBefore.value ? [chosenBefore.value, selection.value && chosen.value] : [];
  return both.map((rows) => (rows?.length ? anchorOf(rows) : undefined));
});

function paintSide(pen: Pen, row: number, letter: string): void {
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, fillStyle: INK });
  ring(pen, rowOnScreen(row), SIDE_RADIUS);
  pen.fill();
  Object.assign(pen, { font: "600 13px system-ui", textAlign: "center", textBaseline: "middle", fillStyle: "#fff" });
  pen.fillText(letter, ...rowOnScreen(row));
}

export function paintMarks(pen: Pen): void {
  if (solid) paintBox(pen);
  paintNovel(pen);
  for (const [side, row] of sides.value.entries()) if (row !== undefined) paintSide(pen, row, "AB"[side]);
  if (opened.value !== undefined) paintNeighbours(pen, opened.value);
  if (hovered.value) paintRow(pen, hovered.value.row, 6);
  Object.assign(pen, { strokeStyle: INK, fillStyle: "#35608d18", lineWidth: 1.2 });
  path(pen, outline.value);
  pen.fill();
}
