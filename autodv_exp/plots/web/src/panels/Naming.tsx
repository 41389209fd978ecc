/** Giving names: to the selected cluster or rows, and what has been given so far. */
import { batch, useSignal } from "@preact/signals";
import { assignRows, type Level, renameCluster } from "../clusters";
import { saveEdits } from "../download";
import { canUndo, edited, edits, kept, NO_EDITS, setEdits, undo } from "../edits";
import { counted } from "../format";
import { chosen, clear, type Selection, selectClass } from "../state";
import { indicesOf } from "../tools";

export function NameForm({ level, selection }: { level: Level; selection: Selection }) {
  const rows = chosen.value;
  const whole = selection.level === level && rows.length === indicesOf(selection.rows).length;
  const typed = useSignal("");
  const given = () => typed.value.trim().normalize("NFC");
  const taken = level.clusters().some(({ name }) => name === given() && !(whole && name === selection.title));
  const onSubmit = (event: Event) => {
    event.preventDefault();
    const name = given();
    if (!name) return;
    batch(() => {
      if (whole) renameCluster(selection.title, name);
      else assignRows(rows, name);
      selectClass(level.column, name, false);
    });
  };
  return (
    <form class="naming" onSubmit={onSubmit}>
      <input
        aria-label={whole ? "New name of this cluster" : "Name for these rows"}
        placeholder={whole ? "A new name" : "Name these rows"}
        list="names"
        required
        value={typed}
        onInput={(event) => {
          typed.value = event.currentTarget.value;
        }}
      />
      <datalist id="names">
        {level.clusters().map((cluster) => (
          <option key={cluster.name} value={cluster.name} />
        ))}
      </datalist>
      <button type="submit">{whole ? (taken ? "Merge" : "Rename") : taken ? "Move there" : "Make cluster"}</button>
    </form>
  );
}

export function EditsBar() {
  if (!edited.value && !canUndo.value) return null;
  const { rename, assign } = edits.value;
  const [clusters, rows] = [Object.keys(rename).length, Object.values(assign).flat().length];
  const made = [clusters && `${counted(clusters, "cluster")} named`, rows && `${counted(rows, "row")} moved`];
  // The selection may be a cluster that is no more.
  const change = (how: () => void) => () =>
    batch(() => {
      clear();
      how();
    });
  return (
    <section id="edits">
      <p>
        <b>Your edits:</b> {made.filter(Boolean).join(", ") || "none"}
      </p>
      <div class="group">
        <button
          type="button"
          title="A file for atlas.apply_edits, or for autodv edit MAP --edits"
          disabled={!edited.value}
          onClick={saveEdits}
        >
          Download edits
        </button>
        <button type="button" disabled={!canUndo.value} onClick={change(undo)}>
          Undo
        </button>
        <button type="button" disabled={!edited.value} onClick={change(() => setEdits(NO_EDITS))}>
          Discard all
        </button>
      </div>
      {!kept.value && (
        <p class="warning" role="alert">
          This browser could not store them. Download them before you reload or leave.
        </p>
      )}
    </section>
  );
}
