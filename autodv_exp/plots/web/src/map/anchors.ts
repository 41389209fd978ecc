/** The row that stands for a group on the map: one in its middle, where the dots around are its own. */
import { data } from "../data";
import { once, spread } from "../tools";
import { bounds, coordinates } from "./camera";

/** Along each axis: fewer for few rows, so that a cell holds several. */
const CELLS = Math.min(32, Math.ceil(data.size ** (1 / data.axes.length)));
const CANDIDATES = 100;
const NEARLY = 0.8;

/** Each row's cell in a grid over the map, and the number of rows in each cell. */
const grid = once(() => {
  const span = Math.max(...bounds.map(([low, high]) => high - low)) || 1;
  const cells = new Int32Array(data.size);
  coordinates.forEach((values, axis) => {
    const [low, perUnit] = [bounds[axis][0], (CELLS - 1) / span];
    for (let row = 0; row < data.size; row++)
      cells[row] = CELLS * cells[row] + Math.round((values[row] - low) * perUnit);
  });
  const totals = new Int32Array(CELLS ** 3);
  for (let row = 0; row < data.size; row++) totals[cells[row]]++;
  return { cells, totals };
});

const [xs, ys, zs] = coordinates;
const distance = (a: number, b: number) =>
  Math.sqrt((xs[a] - xs[b]) ** 2 + (ys[a] - ys[b]) ** 2 + (zs[a] - zs[b]) ** 2);

export function anchorOf(rows: ArrayLike<number>): number {
  const { cells, totals } = grid();
  const own = new Int32Array(totals.length);
  for (let at = 0; at < rows.length; at++) own[cells[rows[at]]]++;
  const sample = spread(rows, CANDIDATES);
  const shares = sample.map((row) => own[cells[row]] / (totals[cells[row]] + 0.5));
  const least = NEARLY * Math.max(...shares);
  const sums = sample.map((row, at) =>
    shares[at] < least ? Infinity : sample.reduce((sum, other) => sum + distance(row, other), 0),
  );
  return sample[sums.indexOf(Math.min(...sums))];
}
