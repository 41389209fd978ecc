/** Which clusters are named in the view, and where, so that no name covers another. */
import { computed } from "@preact/signals";
import { type Column, named } from "../columns";
import { type Cluster, data } from "../data";
import { filters, showNames, shown } from "../state";
import { clamp } from "../tools";
import { inView, lens, onScreen, viewport, zoomed } from "./camera";

export const FONT = "600 12px system-ui, sans-serif";
export const LINE = 15;
const [PADDING, MOST_WIDTH, MOST_LINES, MOST_LETTERS] = [3, 125, 3, 28];
/** The area of the screen, in pixels, that each name should have. */
const ROOM = 13_000;
const ZOOM_PER_LEVEL = 2;
/** A name would hide a cluster whose radius is fewer pixels than this, so it stands above or below. */
const SMALL = 24;

export interface Name {
  column: Column;
  cluster: Cluster;
  lines: string[];
  left: number;
  top: number;
  width: number;
  height: number;
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.font = FONT;
const widthOf = (text: string) => ruler.measureText(text).width;

function wrap(name: string): string[] {
  const lines: string[] = [];
  // Lines break between a name's terms, and inside one only if it is very long.
  const pieces = name.split(/(?<=,) /).flatMap((term) => (term.length > MOST_LETTERS ? term.split(/\s+/) : term));
  for (const word of pieces) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && widthOf(longer) <= MOST_WIDTH) lines[lines.length - 1] = longer;
    else lines.push(word.length > MOST_LETTERS ? `${word.slice(0, MOST_LETTERS - 1)}…` : word);
  }
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), `${lines[MOST_LINES - 1]}…`] : lines;
}

/** Each level's clusters that have a row left to show. */
const levels = computed(() =>
  data.levels.map((level) => {
    const column = named(level.column) as Column;
    const classes = filters.value.size ? column.classes?.() : undefined;
    if (!classes) return { column, clusters: level.clusters };
    const [passes, present] = [shown.value, new Uint8Array(classes.names.length)];
    for (let row = 0; row < data.size; row++) present[classes.codes[row]] |= passes[row];
    const left = new Set(classes.names.filter((_, code) => present[code]));
    return { column, clusters: level.clusters.filter(({ name }) => left.has(name)) };
  }),
);

const overlap = (a: Name, b: Name) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

export const names = computed(() => {
  if (!showNames.value || !data.levels.length) return [];
  const view = viewport.value;
  const room = (view.width * view.height) / ROOM;
  // The middle level at first, finer ones as one zooms in, and a coarser one where there is far too little room.
  const finest = Math.floor(data.levels.length / 2) + Math.floor(Math.log(zoomed.value.k) / Math.log(ZOOM_PER_LEVEL));
  const candidates = levels.value.slice(0, Math.max(0, finest) + 1).map(({ column, clusters }) => ({
    column,
    clusters: clusters.filter(({ position }) => inView(onScreen(position))),
  }));
  const { column, clusters } = candidates.findLast((level) => level.clusters.length <= 2 * room) ?? candidates[0];

  const placed: Name[] = [];
  for (const cluster of clusters) {
    if (placed.length > room) break;
    const lines = wrap(cluster.name);
    const [width, height] = [Math.max(...lines.map(widthOf)) + 2 * PADDING, lines.length * LINE + 2 * PADDING];
    const [x, y] = onScreen(cluster.position);
    const radius = cluster.radius * lens.value.scale;
    const aside = radius < SMALL ? radius + height / 2 : 0.6 * height;
    const free = (radius < SMALL ? [-aside, aside, 0] : [0, -aside, aside])
      .map((shift) => {
        const left = clamp(x - width / 2, 0, view.width - width);
        const top = clamp(y - height / 2 + shift, 0, view.height - height);
        return { column, cluster, lines, left, top, width, height };
      })
      .find((name) => !placed.some((other) => overlap(name, other)));
    if (free) placed.push(free);
  }
  return placed;
});

/** For a picture. On the page the names are buttons. */
export function paintNames(pen: CanvasRenderingContext2D): void {
  Object.assign(pen, { font: FONT, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5 });
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#1d2430" });
  for (const { lines, left, top, width } of names.value) {
    lines.forEach((line, at) => {
      pen.strokeText(line, left + width / 2, top + PADDING + (at + 0.5) * LINE);
      pen.fillText(line, left + width / 2, top + PADDING + (at + 0.5) * LINE);
    });
  }
}
