/** The chosen rows as a CSV file, the edits as a JSON file, and the view as a PNG file. */
import { colouring, largest } from "./colouring";
import { type Column, className } from "./columns";
import { data } from "./data";
import { editsFile } from "./edits";
import { count } from "./format";
import { viewport } from "./map/camera";
import { paintDots } from "./map/dots";
import { paintMarks } from "./map/marks";
import { FONT, paintNames } from "./map/names";
import { chosen, colourBy, filters, listed } from "./state";
import { inSlices } from "./tools";

const LINES_AT_ONCE = 500;
const [RATIO, LINE, MARGIN, MOST_WIDTH, MOST_ENTRIES] = [2, 18, 16, 280, 100];

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function* csv(rows: Int32Array, columns: Column[]): Generator<void, Blob> {
  const formula = new RegExp(`^(?:${data.formula})`);
  const quote = (text: string) => (/[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const line = (cells: string[]) => `${cells.map((text) => quote(formula.test(text) ? `'${text}` : text)).join(",")}\n`;
  const parts = ["\ufeff", line(columns.map((column) => column.name))];
  for (let at = 0; at < rows.length; at += LINES_AT_ONCE) {
    const some = [...rows.subarray(at, at + LINES_AT_ONCE)];
    parts.push(some.map((row) => line(columns.map((column) => column.text(row)))).join(""));
    yield;
  }
  return new Blob(parts, { type: "text/csv" });
}

export function saveRows(): Promise<void> {
  return new Promise((resolve) => {
    inSlices(csv(chosen.value, listed.value), (file) => resolve(download(file, "selection.csv")));
  });
}

export function saveEdits(): void {
  download(new Blob([`${JSON.stringify(editsFile.value)}\n`], { type: "application/json" }), "edits.json");
}

/** The legend's lines, each a colour (or none) and a text. A scale is a stack of its colours. */
function legendLines(column: Column): [string, string][] {
  const { colours, scale } = colouring.value;
  if (scale) {
    const steps = data.colours.scale.filter((_, step) => step % 2 === 0).reverse();
    return steps.map((colour, at) => [colour, at === 0 ? scale.ends[1] : at === steps.length - 1 ? scale.ends[0] : ""]);
  }
  const names = column.classes?.().names ?? [];
  const visible = [...names.keys()].filter((code) => !filters.value.get(column)?.hidden?.has(code));
  const lines = largest(visible, MOST_ENTRIES).map((code): [string, string] => [
    colours[code],
    className(column, names[code]),
  ]);
  return visible.length > MOST_ENTRIES ? [...lines, ["", `and ${count(visible.length - MOST_ENTRIES)} more`]] : lines;
}

export function savePicture(): void {
  const { width, height } = viewport.value;
  const [picture, dots] = [document.createElement("canvas"), document.createElement("canvas")];
  const pen = picture.getContext("2d") as CanvasRenderingContext2D;
  const column = colourBy.value;
  const lines = column ? legendLines(column) : [];
  const perColumn = Math.max(11, Math.floor((height - 2 * MARGIN) / LINE) - 1);
  pen.font = FONT;
  const widths = [column?.name ?? "", ...lines.map(([, text]) => text)].map((text) => pen.measureText(text).width);
  const textWidth = Math.min(MOST_WIDTH, Math.max(...widths));
  const columnWidth = LINE + textWidth + MARGIN;
  picture.width = RATIO * (width + Math.ceil(lines.length / perColumn) * columnWidth);
  picture.height = RATIO * Math.max(height, (perColumn + 1) * LINE + 2 * MARGIN);

  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, picture.width, picture.height);
  paintDots(dots, RATIO);
  pen.drawImage(dots, 0, 0);
  pen.scale(RATIO, RATIO);
  pen.save();
  pen.rect(0, 0, width, height);
  pen.clip();
  paintMarks(pen);
  paintNames(pen);
  pen.restore();

  Object.assign(pen, { font: FONT, textBaseline: "middle", fillStyle: "#1d2430" });
  pen.fillText(column?.name ?? "", width, MARGIN + LINE / 2, textWidth + LINE);
  pen.font = FONT.replace("600", "400");
  const swatch = colouring.value.scale ? LINE : 11;
  lines.forEach(([colour, text], at) => {
    const [x, y] = [width + Math.floor(at / perColumn) * columnWidth, MARGIN + (1.5 + (at % perColumn)) * LINE];
    pen.fillStyle = colour || "#fff";
    pen.fillRect(x, y - swatch / 2, 11, swatch);
    pen.fillStyle = "#1d2430";
    pen.fillText(text, x + LINE, y, textWidth);
  });
  picture.toBlob((file) => file && download(file, "map.png"));
}
