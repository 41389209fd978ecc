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

const holds = ({ left, top, width, height }: Box, point: Point, margin: number) =>
  point[0] >= left - margin &&
  point[0] <= left + width + margin &&
  point[1] >= top - margin &&
  point[1] <= top + height + margin;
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
  const outside = 1 - 1 / Math.max(1, Math.abs(2 * right) / width, Math.abs(2 * down) / height);
  return [
    [x - outside * right, y - outside * down],
    [x, y],
  ];
}

/** The number of dots in a box, or `most` if that is less. This runs thousands of times for each frame. */
function inside(box: Box, dots: Point[], margin: number, most = Infinity): number {
  let found = 0;
  for (let at = 0; at < dots.length && found < most; at++) if (holds(box, dots[at], margin)) found++;
  return found;
}

function crossed([[x0, y0], [x1, y1]]: [Point, Point], dots: Point[]): number {
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [right, down] = [(x1 - x0) / length, (y1 - y0) / length];
  let found = 0;
  for (const dot of dots) {
    const ahead = (dot[0] - x0) * right + (dot[1] - y0) * down;
    const aside = (dot[0] - x0) * down - (dot[1] - y0) * right;
    if (ahead > 0 && ahead < length && Math.abs(aside) < CLEARANCE / 2) found++;
  }
  return found;
}

/** Places names one after another, clear of each other, of each other's lines and of others' `reserved` points. */
export class Placer {
  private readonly taken: Box[] = [];

  constructor(
    private readonly view: { width: number; height: number },
    private readonly dots: Point[],
    private readonly codes: number[],
    private readonly reserved: Point[],
  ) {}

  place(anchor: Point, code: number, width: number, height: number): Place | undefined {
    const [x, y] = anchor;
    const around = { left: x - width, top: y - height, width: 2 * width, height: 2 * height };
    const own = this.dots.filter((_, at) => this.codes[at] === code);
    const othersWithin = (gap: number) =>
      this.dots.filter((dot, at) => this.codes[at] !== code && holds(around, dot, gap + CLEARANCE));
    const reserved = this.reserved.filter((point) => point !== anchor);
    const free = (box: Box) => !this.taken.some((other) => overlap(box, other)) && !inside(box, reserved, CLEARANCE, 1);
    const boxAt = (right: number, down: number): Box => ({
      left: clamp(x + right - width / 2, 0, this.view.width - width),
      top: clamp(y + down - height / 2, 0, this.view.height - height),
      width,
      height,
    });

    const nearest = othersWithin(0);
    let best: Place | undefined = SHIFTS.map((down) => boxAt(0, down * height)).find((box) => {
      const [hidden, touched] = [inside(box, own, 0), inside(box, nearest, CLEARANCE)];
      return free(box) && hidden >= Math.max(1, OWN * (hidden + touched)) && hidden <= MOST_HIDDEN * own.length;
    });
    let least = best ? 0 : Infinity;
    for (const gap of GAPS) {
      if (gap >= least) break;
      const others = othersWithin(gap);
      for (const turn of TURNS) {
        const [right, down] = [Math.sin(turn), -Math.cos(turn)];
        const edge = Math.max(Math.abs(right), Math.abs(down));
        const box = boxAt(right * (gap + width / 2 / edge), down * (gap + height / 2 / edge));
        const line = lineTo(box, anchor);
        if (Math.hypot(line[0][0] - x, line[0][1] - y) < 0.7 * gap || !free(box)) continue;
        const tooMany = ((least - gap) / PER_DOT) ** 2;
        const covered = inside(box, own, 0, tooMany) + inside(box, others, CLEARANCE, tooMany);
        if (covered >= tooMany) continue;
        const [cost, points] = [gap + PER_DOT * Math.sqrt(covered + CROSSED * crossed(line, others)), along(line)];
        if (cost < least && !this.taken.some((other) => inside(other, points, CLEARANCE, 1))) {
          [best, least] = [{ ...box, line }, cost];
        }
      }
    }
    if (best) this.taken.push(best);
    if (best?.line) this.reserved.push(...along(best.line));
    return best;
  }
}
