/** The genes, as columns that are unpacked when they are first needed. */
import type { Column } from "./columns";
import { data, type GenesData, LazyArray, unpack } from "./data";
import { once } from "./tools";

export interface Gene extends Column {
  /** It was measured in the rows from the first of these up to the second: after `place`, one side may lack it. */
  measured: [number, number];
  /** Visits the rows where it is not zero. */
  each(visit: (row: number, value: number) => void): void;
}

function geneColumns(packed: GenesData): Gene[] {
  const [starts, lows, units] = [packed.starts, packed.lows, packed.units].map(unpack);
  const [steps, levels] = [packed.steps, packed.levels].map((values) => new LazyArray<number>(values));
  const [onlyFitted, onlyNew] = packed.only.map((names) => new Set(names));
  return packed.names.map((name, gene) => {
    const measured: Gene["measured"] = [
      onlyNew.has(name) ? data.fitted : 0,
      onlyFitted.has(name) ? data.fitted : data.size,
    ];
    const stored = once(() => [steps, levels].map((values) => values.slice(starts[gene], starts[gene + 1])));
    const each: Gene["each"] = (visit) => {
      const [step, level] = stored();
      for (let at = 0, row = 0; at < step.length; at++) {
        row += step[at];
        visit(row, lows[gene] + level[at] * units[gene]);
      }
    };
    const numbers = once(() => {
      const values = new Float32Array(data.size).fill(Number.NaN).fill(0, ...measured);
      each((row, value) => {
        values[row] = value;
      });
      return values;
    });
    const text = (row: number) => (Number.isNaN(numbers()[row]) ? "" : String(Number(numbers()[row].toPrecision(3))));
    return { name, role: "gene", dates: false, free: false, measured, each, numbers, text };
  });
}

export const genes = data.genes ? geneColumns(data.genes) : [];
export const lackingGenes = (data.genes?.all ?? 0) - genes.length;
