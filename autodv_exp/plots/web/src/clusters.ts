/** The levels of clusters, the default one as the reader's edits leave it. */
import { computed } from "@preact/signals";
import { type Classes, type Column, named, positionOf, result, rowsAt } from "./columns";
import { type Cluster, data } from "./data";
import { type Edits, edited, edits, setEdits } from "./edits";

export interface Level {
  column: Column;
  clusters(): Cluster[];
}

/** From coarse to fine. */
export const levels: Level[] = data.levels.map(({ column, clusters }) => ({
  column: named(column) as Column,
  clusters: () => clusters,
}));
export const levelOf = (column: Column | undefined) => levels.find((level) => level.column === column);
export const defaultLevel = levelOf(result(data.defaultLevel));

const found = defaultLevel?.clusters() ?? [];
const nameOf = (cluster: Cluster, { rename }: Edits) => rename[cluster.cluster] ?? cluster.name;

/** The clusters and each row's class after the edits. A cluster whose rows have changed loses what was said of it. */
function regroup(before: Classes, { rename, assign }: Edits): { clusters: Cluster[]; classes: Classes } {
  const groups = new Map<string, Cluster>();
  for (const cluster of found) {
    const name = nameOf(cluster, { rename, assign });
    const earlier = groups.get(name);
    groups.set(name, earlier ? { cluster: Math.min(earlier.cluster, cluster.cluster), name } : { ...cluster, name });
  }
  const next = () => Math.max(-1, ...[...groups.values()].map(({ cluster }) => cluster)) + 1;
  for (const name of Object.keys(assign)) if (!groups.has(name)) groups.set(name, { cluster: next(), name });

  const clusters = [...groups.values()];
  const names = [...groups.keys(), ""];
  const renamed = new Map(found.map((cluster) => [cluster.name, nameOf(cluster, { rename, assign })]));
  const recoded = before.names.map((name) => names.indexOf(renamed.get(name) ?? ""));
  const codes = Int32Array.from(before.codes, (code) => recoded[code]);
  const changed = new Set<number>();
  for (const [name, positions] of Object.entries(assign)) {
    const code = names.indexOf(name);
    rowsAt(positions).forEach((moved, row) => {
      if (!moved || codes[row] === code) return;
      changed.add(codes[row]).add(code);
      codes[row] = code;
    });
  }
  const { palette, grey } = data.colours;
  return {
    clusters: clusters.map(({ cluster, name }, code) => (changed.has(code) ? { cluster, name } : clusters[code])),
    classes: { codes, names, colours: [...clusters.map(({ cluster }) => palette[cluster % palette.length]), grey] },
  };
}

/** Makes the level, its column and the column of its names follow the edits. */
function follow(level: Level): void {
  const { classes, text } = level.column as Required<Column>;
  const now = computed(() => (edited.value ? regroup(classes(), edits.value) : undefined));
  const clusterOf = (row: number) => now.value?.clusters[now.value.classes.codes[row]];
  level.clusters = () => now.value?.clusters ?? found;
  level.column.classes = () => now.value?.classes ?? classes();
  level.column.text = (row) => (now.value ? String(clusterOf(row)?.cluster ?? -1) : text(row));
  const names = named("cluster_name");
  const written = names?.text;
  if (names && written) names.text = (row) => (now.value ? (clusterOf(row)?.name ?? "") : written(row));
}

if (defaultLevel) follow(defaultLevel);

/** Gives `name` to the clusters that bear it or `old`, so that the file says which are meant. */
function renamed(name: string, old = name): Edits["rename"] {
  const meant = found.filter((cluster) => [old, name].includes(nameOf(cluster, edits.value)));
  return { ...edits.value.rename, ...Object.fromEntries(meant.map(({ cluster }) => [cluster, name])) };
}

function gathered(parts: [string, number[]][]): Edits["assign"] {
  const byName = new Map<string, number[]>();
  for (const [name, rows] of parts) if (rows.length) byName.set(name, rows.concat(byName.get(name) ?? []));
  return Object.fromEntries([...byName].map(([name, rows]) => [name, rows.toSorted((a, b) => a - b)]));
}

export function renameCluster(old: string, name: string): void {
  const parts = Object.entries(edits.value.assign);
  const assign = gathered(parts.map(([own, rows]) => [own === old ? name : own, rows]));
  setEdits({ rename: renamed(name, old), assign });
}

export function assignRows(rows: Int32Array, name: string): void {
  const moved = new Set(rows.map(positionOf));
  const parts = Object.entries(edits.value.assign);
  const left = parts.map(([own, positions]): [string, number[]] => [own, positions.filter((at) => !moved.has(at))]);
  setEdits({ rename: renamed(name), assign: gathered([...left, [name, [...moved]]]) });
}
