/** The selection: what it is, what sets it apart, and its rows. */
import { defaultLevel, levelOf } from "../clusters";
import { type Column, columns } from "../columns";
import { count, counted } from "../format";
import { search } from "../search";
import { chosen, chosenBefore, clear, compare, compared, query, type Search, type Selection, shown } from "../state";
import { Apart } from "./Apart";
import { NameForm } from "./Naming";
import { Character } from "./Overview";
import { Table } from "./Table";

/** The choice of one column to search in, among those that hold the text, and of whole words. */
function Scope({ options }: { options: Search }) {
  const { column, wholeWords, hits } = options;
  const passes = shown.value;
  const caption = (one: Column, rows: Int32Array) =>
    `in ${levelOf(one) ? `the names of ${one.name}` : one.name}: ${count(rows.filter((row) => passes[row]).length)}`;
  const again = (changed: Partial<Search>) => search(query.value, { ...options, ...changed });
  return (
    <div class="scope">
      <select
        aria-label="Column to search in"
        value={column ? columns.indexOf(column) : -1}
        onChange={(event) => again({ column: columns[Number(event.currentTarget.value)] })}
      >
        <option value={-1}>in all your columns</option>
        {[...hits].map(([one, rows]) => (
          <option key={one} value={columns.indexOf(one)}>
            {caption(one, rows)}
          </option>
        ))}
      </select>
      <label class="switch">
        <input type="checkbox" checked={wholeWords} onChange={() => again({ wholeWords: !wholeWords })} />
        Whole words
      </label>
    </div>
  );
}

function Title({ side, title, rows }: { side?: string; title: string; rows: Int32Array }) {
  return (
    <h2>
      {side && <span class="side">{side}</span>}
      {title} <small role="status">{counted(rows.length, "row")}</small>
    </h2>
  );
}

/** The first side of a comparison, and while there is no second, what to do. */
export function First({ alone }: { alone: boolean }) {
  if (!compared.value || !chosenBefore.value) return null;
  return (
    <section id="first">
      <div class="heading">
        <Title side="A" title={compared.value.title} rows={chosenBefore.value} />
        <button type="button" onClick={clear}>
          Stop comparing
        </button>
      </div>
      {alone && <p>Now select the rows to compare them with, in any way.</p>}
    </section>
  );
}

export function Selected({ selection }: { selection: Selection }) {
  const { title, cluster, search } = selection;
  const [rows, first] = [chosen.value, chosenBefore.value];
  const shared = first?.filter((row) => selection.rows[row]).length;
  return (
    <section id="selection">
      <div class="heading">
        <Title side={first && "B"} title={title} rows={rows} />
        {!first && (
          <div class="group">
            <button
              type="button"
              title="Compare these rows with the next selection"
              disabled={!rows.length}
              onClick={compare}
            >
              Compare
            </button>
            <button type="button" onClick={clear}>
              Clear
            </button>
          </div>
        )}
      </div>
      {cluster && !first && (
        <p class="character">
          <Character cluster={cluster} />
        </p>
      )}
      {search && <Scope options={search} />}
      {columns.map(
        ({ name, cut }) =>
          cut && (
            <p class="warning" key={name}>
              Only the first {count(cut)} characters of {name} are searched, compared and exported.
            </p>
          ),
      )}
      {defaultLevel && !first && rows.length > 0 && (
        <NameForm key={selection} level={defaultLevel} selection={selection} />
      )}
      {shared ? <p class="quiet">{counted(shared, "row")} in both A and B, counted in both.</p> : null}
      {rows.length > 1 && (
        <>
          {first ? <Apart first={first} second={rows} /> : <Apart first={rows} />}
          <h3>{first ? "Rows of B" : "Rows"}</h3>
        </>
      )}
      {rows.length > 0 && <Table key={rows} rows={rows} />}
    </section>
  );
}
