/** What the page offers to the notebook widget that holds it in a frame: see widget.ts. */
import { computed } from "@preact/signals";
import { positionOf, rowsAt } from "./columns";
import { data } from "./data";
import { editsFile } from "./edits";
import { chosen, clear, select, selection } from "./state";

export interface PageHandle {
  /** Positions are those in the atlas's table, which after `place` has the new rows alone. */
  select(positions: Int32Array): void;
  onSelection(tell: (positions: Int32Array) => void): void;
  onEdits(tell: (file: object) => void): void;
}

const selected = computed(() =>
  selection.value
    ? chosen.value.filter((row) => row >= data.fitted).map((row) => positionOf(row) - data.allFitted)
    : new Int32Array(),
);

export const handle: PageHandle = {
  select(positions) {
    if (positions.length)
      select({ title: "Selected in Python", rows: rowsAt(positions.map((at) => at + data.allFitted)) });
    else clear();
  },
  onSelection: (tell) => selected.subscribe(tell),
  onEdits: (tell) => editsFile.subscribe(tell),
};
