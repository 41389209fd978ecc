/** Which clusters are named in the view, and in which lines. */
import { computed } from "@preact/signals";
import { defaultLevel, type Level, levelOf, levels } from "../clusters";
import type { Column } from "../columns";
import { data } from "../data";
import { edited } from "../edits";
import { colourBy, showNames, shown } from "../state";
import { indicesOf, spread } from "../tools";
import { anchorOf } from "./anchors";
import { inView, type Point, rowOnScreen, viewport, zoomed } from "./camera";
import { SIDE_RADIUS, sides } from "./marks";
import { type Place, Placer } from "./placing";

export const FONT = "600 12px system-ui, sans-serif";
export const LINE = 15;
const [PADDING, MOST_WIDTH, MOST_LINES, MOST_LETTERS] = [3, 125, 3, 28];
/** The area of the screen, in pixels, that each name should have. */
const ROOM = 13_000;
const ZOOM_PER_LEVEL = 2;
const MOST_DOTS = 3000;

export interface Name extends Place {
  column: Column;
  name: string;
  lines: string[];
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
  if (lines.length <= MOST_LINES) return lines;
  // A long name loses whole terms, since one without its "low" or "not" is false. Then the last loses its middle.
  const fewer = name.replace(/, …$/, "").split(", ").slice(0, -1);
  return fewer.length ? wrap([...fewer, "…"].join(", ")) : [lines[0], `…${lines.at(-2)}`, ...lines.slice(-1)];
}

/** Each level's clusters that have a row left to show, largest first, each with the row that its name belongs at. */
const anchored = levels.map(({ column }) =>
  computed(() => {
    const { codes, names } = (column as Required<Column>).classes();
    const [passes, members] = [shown.value, names.map((): number[] => [])];
    for (let row = 0; row < data.size; row++) if (passes[row]) members[codes[row]].push(row);
    const present = [...names.keys()].filter((code) => names[code] && members[code].length);
    const clusters = present
      .sort((a, b) => members[b].length - members[a].length)
      .map((code) => ({ code, name: names[code], row: anchorOf(members[code]) }));
    return { column, codes, clusters };
  }),
);

/** The rows by which it is judged what a name would cover. */
const sample = computed(() => spread(indicesOf(shown.value), MOST_DOTS));

const colouredLevel = computed(() => levelOf(colourBy.value));

/**
 * Another level's names go with its colours. Else they are the default level's at first, finer as one zooms in, and
 * coarser where there is far too little room. The names that the reader has given stay.
 */
function levelInView(room: number): number {
  const [coloured, first] = [colouredLevel.value, levels.indexOf(defaultLevel as Level)];
  if (coloured && coloured !== defaultLevel) return levels.indexOf(coloured);
  if (edited.value) return first;
  let at = Math.min(levels.length - 1, first + Math.floor(Math.log(zoomed.value.k) / Math.log(ZOOM_PER_LEVEL)));
  while (at > 0 && anchored[at].value.clusters.filter(({ row }) => inView(rowOnScreen(row))).length > 2 * room) at--;
  return Math.max(0, at);
}

export const names = computed(() => {
  if (!showNames.value || !levels.length) return [];
  const room = (viewport.value.width * viewport.value.height) / ROOM;
  const { column, codes, clusters } = anchored[levelInView(room)].value;
  const wanted = clusters
    .map((cluster) => ({ ...cluster, anchor: rowOnScreen(cluster.row) }))
    .filter(({ anchor }) => inView(anchor))
    .slice(0, room + 1);
  const [dots, dotCodes] = [sample.value.map(rowOnScreen), sample.value.map((row) => codes[row])];
  const letters = sides.value.flatMap((row) => (row === undefined ? [] : [rowOnScreen(row)]));
  const ends = letters.flatMap(([x, y]) => [-1, 0, 1].map((end): Point => [x, y + end * SIDE_RADIUS]));
  const placer = new Placer(viewport.value, dots, dotCodes, [...wanted.map(({ anchor }) => anchor), ...ends]);
  return wanted.flatMap(({ code, name, anchor }): Name[] => {
    const lines = wrap(name);
    const [width, height] = [Math.max(...lines.map(widthOf)) + 2 * PADDING, lines.length * LINE + 2 * PADDING];
    const place = placer.place(anchor, code, width, height);
    return place ? [{ ...place, column, name, lines }] : [];
  });
});

/** The lines from names to their clusters, as an SVG path. */
export const leaders = computed(() => names.value.map(({ line }) => (line ? `M${line.join("L")}` : "")).join(""));

/** For a picture. On the page the names are buttons. */
export function paintNames(pen: CanvasRenderingContext2D): void {
  Object.assign(pen, { strokeStyle: "#fffc", lineWidth: 3 }).stroke(new Path2D(leaders.value));
  Object.assign(pen, { strokeStyle: "#1d2430", lineWidth: 1 }).stroke(new Path2D(leaders.value));
  Object.assign(pen, { font: FONT, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5 });
  Object.assign(pen, { strokeStyle: "#fff", fillStyle: "#1d2430" });
  for (const { lines, left, top, width } of names.value) {
    lines.forEach((line, at) => {
      pen.strokeText(line, left + width / 2, top + PADDING + (at + 0.5) * LINE);
      pen.fillText(line, left + width / 2, top + PADDING + (at + 0.5) * LINE);
    });
  }
}
