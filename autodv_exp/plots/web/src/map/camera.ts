/** From the map's coordinates to the screen. The view depends on all rows, so no filter moves it. */
import { computed, signal } from "@preact/signals";
import { zoomIdentity } from "d3-zoom";
import { named } from "../columns";
import { data } from "../data";

const MARGIN = 28;
const DEPTHS = 1024;

export type Point = [x: number, y: number];

export const solid = data.axes.length === 3;
export const viewport = signal({ width: 0, height: 0 });
export const zoomed = signal(zoomIdentity);
export const FIRST_TURN = solid ? { yaw: 0.5, pitch: 0.35 } : { yaw: 0, pitch: 0 };
export const turn = signal(FIRST_TURN);

export const coordinates = [0, 1, 2].map((a) => named(data.axes[a])?.numbers?.() ?? new Float32Array(data.size));
const [xs, ys, zs] = coordinates;
export const bounds = coordinates.map((values) => {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < data.size; row++) {
    if (values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  return [low, high];
});
const [cx, cy, cz] = bounds.map(([low, high]) => (low + high) / 2);
const spans = bounds.map(([low, high]) => high - low);

/** How far a position lies to the right, downwards and towards the reader. */
const directions = computed(() => {
  const { yaw, pitch } = turn.value;
  const [cos, sin, level, tilt] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const along = (a: number, b: number, c: number) => (x: number, y: number, z: number) =>
    a * (x - cx) + b * (y - cy) + c * (z - cz);
  return [along(cos, 0, sin), along(-sin * tilt, -level, cos * tilt), along(-sin * level, tilt, cos * level)];
});

/** A step that visits every row once, in an order in which no class hides the others. */
function scatteringStep(): number {
  const divisor = (a: number, b: number): number => (b ? divisor(b, a % b) : a);
  let step = Math.ceil(data.size * 0.618);
  while (divisor(step, data.size) > 1) step++;
  return step;
}

function farthestFirst(): Int32Array {
  const towards = directions.value[2];
  const perUnit = (DEPTHS - 1) / (Math.hypot(...spans) || 1);
  const depths = new Uint16Array(data.size).map((_, row) => DEPTHS / 2 + perUnit * towards(xs[row], ys[row], zs[row]));
  const starts = new Int32Array(DEPTHS + 1);
  for (const depth of depths) starts[depth + 1]++;
  for (let depth = 1; depth < DEPTHS; depth++) starts[depth] += starts[depth - 1];
  const order = new Int32Array(data.size);
  for (let row = 0; row < data.size; row++) order[starts[depths[row]]++] = row;
  return order;
}

/** The rows in the order of drawing, and where each of those lies in the plane of the screen. */
export const plane = computed(() => {
  const [right, down] = directions.value;
  const step = scatteringStep();
  const rows = solid ? farthestFirst() : new Int32Array(data.size).map((_, at) => (at * step) % data.size);
  const [us, vs] = [new Float32Array(data.size), new Float32Array(data.size)];
  for (let at = 0; at < data.size; at++) {
    const row = rows[at];
    us[at] = right(xs[row], ys[row], zs[row]);
    vs[at] = down(xs[row], ys[row], zs[row]);
  }
  return { rows, us, vs };
});

/** A point (u, v) of the plane is at (left + scale * u, top + scale * v) on the screen. */
export const lens = computed(() => {
  const { width, height } = viewport.value;
  const { k, x, y } = zoomed.value;
  const [across, down] = solid ? [0, 0].map(() => 0.85 * Math.hypot(...spans)) : spans;
  const fit = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down);
  return { scale: k * (Number.isFinite(fit) ? fit : 1), left: x + (k * width) / 2, top: y + (k * height) / 2 };
});

export function onScreen([x, y, z = 0]: number[]): Point {
  const [right, down] = directions.value;
  const { scale, left, top } = lens.value;
  return [left + scale * right(x, y, z), top + scale * down(x, y, z)];
}

export const rowOnScreen = (row: number) => onScreen([xs[row], ys[row], zs[row]]);

export function inView([x, y]: Point): boolean {
  return x >= 0 && y >= 0 && x <= viewport.value.width && y <= viewport.value.height;
}
