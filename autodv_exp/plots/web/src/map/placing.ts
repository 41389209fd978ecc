/** Where a name stands: on its own cluster, or else nearby with a line to it. names.py does the same for pictures. */
import { clamp } from "../tools";
import type { Point } from "./camera";

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Place extends Box {
  /** From the name's edge to its cluster. */
  line?: [Point, Point];
}

export interface Dot {
  x: number;
  y: number;
  code: number;
}

/** On its cluster, this share of the dots at a name are its own, and it hides no more than that share of them. */
const [OWN, MOST_HIDDEN] = [0.8, 0.45];
/** A dot this near to a name or a line seems to belong to it. */
const CLEARANCE = 6;
const SHIFTS = [0, -0.3, 0.3];
const GAPS = [15, 27, 45, 70, 100, 140];
const TURNS = [0, 6, 3, 9, 1, 11, 5, 7, 2, 10, 4, 8].map((hour) => (hour * Math.PI) / 6);
/** A place costs its gap, and the root of the dots that it touches. Those that its line runs over count little. */
const [PER_DOT, CROSSED] = [20, 0.15];
const LINE_POINTS = 16;

const holds = ({ left, top, width, height }: Box, x: number, y: number, margin = 0) =>
  x >= left - margin && x <= left + width + margin && y >= top - margin && y <= top + height + margin;
const overlap = (a: Box, b: Box) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
const along = ([[x0, y0], [x1, y1]]: [Point, Point]) =>
  Array.from({ length: LINE_POINTS }, (_, at): Point => {
    const share = at / (LINE_POINTS - 1);
    return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
  });

/** The line from a box's edge to a point, as if from its middle. */
function lineTo({ left, top, width, height }: Box, [x, y]: Point): [Point, Point] {
  const [right, down] = [x - left - width / 2, y - top - height / 2];
  const inside = 1 / Math.max(1, Math.abs(2 * right) / width, Math.abs(2 * down) / height);
  return [
    [x - (1 - inside) * right, y - (1 - inside) * down],
    [x, y],
  ];
}

function runsOver([[x0, y0], [x1, y1]]: [Point, Point], { x, y }: Dot): boolean {
  const [right, down] = [x1 - x0, y1 - y0];
  const [along, aside] = [(x - x0) * right + (y - y0) * down, (x - x0) * down - (y - y0) * right];
  return along > 0 && along < right ** 2 + down ** 2 && aside ** 2 < (CLEARANCE / 2) ** 2 * (right ** 2 + down ** 2);
}

/** Places names one after another, clear of each other, of each other's lines and of others' `reserved` points. */
export class Placer {
  private readonly taken: Box[] = [];

  constructor(
    private readonly view: { width: number; height: number },
    private readonly dots: Dot[],
    private readonly reserved: Point[],
  ) {}

  place(anchor: Point, code: number, width: number, height: number): Place | undefined {
    const [x, y] = anchor;
    const reach = Math.max(...GAPS);
    const near = this.dots.filter((dot) => Math.abs(dot.x - x) < width + reach && Math.abs(dot.y - y) < height + reach);
    const [own, others] = [true, false].map((side) => near.filter((dot) => (dot.code === code) === side));
    const hidden = (box: Box) => own.filter((dot) => holds(box, dot.x, dot.y)).length;
    const touched = (box: Box) => others.filter((dot) => holds(box, dot.x, dot.y, CLEARANCE)).length;
    const boxAt = (right: number, down: number): Box => ({
      left: clamp(x + right - width / 2, 0, this.view.width - width),
      top: clamp(y + down - height / 2, 0, this.view.height - height),
      width,
      height,
    });
    const free = (box: Box) =>
      !this.taken.some((other) => overlap(box, other)) &&
      !this.reserved.some((point) => point !== anchor && holds(box, ...point, CLEARANCE));
    const onIt = (box: Box) =>
      hidden(box) >= Math.max(1, OWN * (hidden(box) + touched(box))) && hidden(box) <= MOST_HIDDEN * own.length;

    let best: Place | undefined = SHIFTS.map((down) => boxAt(0, down * height)).find((box) => free(box) && onIt(box));
    let least = best ? 0 : Infinity;
    for (const gap of GAPS) {
      for (const turn of gap < least ? TURNS : []) {
        const [right, down] = [Math.sin(turn), -Math.cos(turn)];
        const edge = Math.max(Math.abs(right), Math.abs(down));
        const box = boxAt(right * (gap + width / 2 / edge), down * (gap + height / 2 / edge));
        const line = lineTo(box, anchor);
        if (Math.hypot(line[0][0] - x, line[0][1] - y) < 0.7 * gap || !free(box)) continue;
        if (along(line).some((point) => this.taken.some((other) => holds(other, ...point, CLEARANCE)))) continue;
        const crossed = others.filter((dot) => runsOver(line, dot)).length;
        const cost = gap + PER_DOT * Math.sqrt(hidden(box) + touched(box) + CROSSED * crossed);
        if (cost < least) [best, least] = [{ ...box, line }, cost];
      }
    }
    if (best) this.taken.push(best);
    if (best?.line) this.reserved.push(...along(best.line));
    return best;
  }
}
