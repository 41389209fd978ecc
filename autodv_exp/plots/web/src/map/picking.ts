/** Which of the shown rows lie at a place on the screen. */
import { data } from "../data";
import { shown } from "../state";
import { lens, type Point, plane } from "./camera";

export function nearestRow([x, y]: Point, reach: number): number | undefined {
  const { rows, us, vs } = plane.value;
  const { scale, left, top } = lens.value;
  const passes = shown.value;
  let [nearest, least] = [-1, reach ** 2];
  for (let at = 0; at < data.size; at++) {
    const squared = (left + scale * us[at] - x) ** 2 + (top + scale * vs[at] - y) ** 2;
    if (squared > least || !passes[rows[at]]) continue;
    nearest = rows[at];
    least = squared;
  }
  return nearest < 0 ? undefined : nearest;
}

/** The outline is filled on a canvas, and each point looks up its pixel, so a long outline costs no more. */
export function rowsInside(outline: Point[], width: number, height: number): Uint8Array {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  for (const [x, y] of outline) pen.lineTo(x, y);
  pen.fill();
  const filled = pen.getImageData(0, 0, width, height).data;
  const { rows, us, vs } = plane.value;
  const { scale, left, top } = lens.value;
  const [passes, inside] = [shown.value, new Uint8Array(data.size)];
  for (let at = 0; at < data.size; at++) {
    const x = Math.floor(left + scale * us[at]);
    const y = Math.floor(top + scale * vs[at]);
    if (x >= 0 && x < width && filled[4 * (y * width + x) + 3] > 127) inside[rows[at]] = passes[rows[at]];
  }
  return inside;
}
