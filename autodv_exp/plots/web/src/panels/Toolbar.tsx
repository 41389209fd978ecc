/** Search, the tools for selecting, and what can be saved. */
import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { columns } from "../columns";
import { data } from "../data";
import { savePicture, saveRows } from "../download";
import { count, counted } from "../format";
import { solid } from "../map/camera";
import { search } from "../search";
import { chosen, query, selection, showNames, tool } from "../state";

const PAUSE_MS = 150;
const TOOLS = [
  ["move", solid ? "Turn" : "Move"],
  ["lasso", "Lasso"],
  ["box", "Box"],
] as const;

function Search() {
  const timer = useRef(0);
  const onInput = (text: string) => {
    query.value = text;
    clearTimeout(timer.current);
    timer.current = setTimeout(() => query.value === text && search(text), PAUSE_MS);
  };
  return (
    <input
      id="search"
      type="search"
      placeholder="Search text or numbers"
      aria-label="Search"
      value={query}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

function Export() {
  const busy = useSignal(false);
  const onClick = async () => {
    busy.value = true;
    await saveRows();
    busy.value = false;
  };
  const rows = `${count(chosen.value.length)} ${selection.value ? "selected" : "shown"}`;
  return (
    <button
      type="button"
      class="export"
      title="Save these rows as CSV"
      aria-busy={busy}
      disabled={!chosen.value.length}
      onClick={onClick}
    >
      {busy.value ? "Exporting…" : `Export ${rows}${columns.some(({ cut }) => cut) ? ", texts cut" : ""}`}
    </button>
  );
}

export function Toolbar() {
  const placed = `${counted(data.size - data.fitted, "new row")} on ${count(data.fitted)} fitted`;
  return (
    <header>
      <div class="title">
        <h1>{data.title}</h1>
        <span class="quiet">{data.fitted ? placed : counted(data.size, "row")}</span>
      </div>
      <Search />
      <div class="group">
        {TOOLS.map(([name, caption]) => (
          <button
            type="button"
            key={name}
            aria-pressed={tool.value === name}
            onClick={() => {
              tool.value = name;
            }}
          >
            {caption}
          </button>
        ))}
      </div>
      {data.levels.length > 0 && (
        <label class="switch">
          <input
            type="checkbox"
            checked={showNames}
            onChange={(event) => {
              showNames.value = event.currentTarget.checked;
            }}
          />
          Names
        </label>
      )}
      <div class="group saving">
        <Export />
        <button type="button" title="Save the view with its legend" onClick={savePicture}>
          PNG
        </button>
      </div>
    </header>
  );
}
