// The page's behaviour. The user's text reaches the page only as textContent, never as HTML or through plotly.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const map = byId("map");
const MOST_SVG_POINTS = 3000; // small maps then need no WebGL

async function unpack(text, Type) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Type(await new Response(stream).arrayBuffer());
}

async function load(name) {
  const column = data.columns.find((column) => column.name === name);
  if (column.numbers) {
    const numbers = await unpack(column.numbers, Float32Array);
    return { name, numbers, text: (i) => (Number.isNaN(numbers[i]) ? "" : String(+numbers[i].toPrecision(7))) };
  }
  const [codes, groups] = await Promise.all([column.codes, column.groups].map((text) => unpack(text, Int32Array)));
  return { ...column, group: (i) => groups[codes[i]], text: (i) => column.values[codes[i]] };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (n) => n.toLocaleString("en");
const short = (number) => String(+number.toPrecision(4));
const rows = await unpack(data.rows, Int32Array);
const results = await Promise.all(data.results.map(load));
const beneath = await Promise.all(data.beneath.map((text) => unpack(text, Float32Array)));
const coordinates = (axis) => results.find((column) => column.name === axis).numbers;
const state = { view: data.axes.join(""), tool: "pan", column: null, groups: [], selected: null, drawings: 0 };
const nPoints = rows.length + (beneath[0]?.length ?? 0);

// A trace for each colour is far quicker to draw than a colour for each point.
function split(names, colours, groupOf) {
  const groups = colours.map((colour, g) => ({ name: names[g], colour, members: [], visible: true }));
  rows.forEach((_, i) => groups[groupOf(i)].members.push(i));
  return groups.filter((group) => group.members.length);
}

function colourByQuantity({ name, numbers }) {
  const { scale, grey } = data.colours;
  const sorted = numbers.filter(Number.isFinite).sort();
  const [least, most] = [sorted[0], sorted.at(-1)];
  // A few outliers must not leave all other points one colour.
  let [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  if (low === high) [low, high] = [least, most];
  if (name === "reliability") [low, high] = [0, 1];
  const step = (x) => Math.round(Math.min(1, Math.max(0, (x - low) / (high - low || 1))) * (scale.length - 1));
  state.groups = split([], [...scale, grey], (i) => (Number.isFinite(numbers[i]) ? step(numbers[i]) : scale.length));
  const ends = [(least < low ? "≤ " : "") + short(low), (most > high ? "≥ " : "") + short(high)];
  byId("legend").replaceChildren(
    element("div", { className: "scale", style: `background: linear-gradient(to right, ${scale})` }),
    element("div", { className: "ends" }, ...ends.map((end) => element("span", {}, end))),
  );
  return name === "reliability" ? "The share of a row's 10 nearest in the data that lie close to it here." : "";
}

function colourByClass(column) {
  state.groups = split(column.names, column.colours, column.group);
  const entries = state.groups.map((group) => {
    const dot = element("i", { style: `background: ${group.colour}` });
    const size = element("small", {}, count(group.members.length));
    const onclick = (event) => {
      const alone = state.groups.every((other) => other.visible === (other === group));
      if (event.shiftKey) state.groups.forEach((other) => (other.visible = alone || other === group));
      else group.visible = !group.visible;
      entries.forEach((entry, g) => (entry.ariaPressed = state.groups[g].visible));
      draw();
    };
    return element("button", { onclick, ariaPressed: true }, dot, element("span", {}, group.name), size);
  });
  byId("legend").replaceChildren(...entries);
  return "Click a class to hide it; shift-click to see it alone.";
}

async function colourBy(name) {
  state.column = name === null ? null : await load(name);
  byId("legend").replaceChildren();
  state.groups = split([], [data.colours.plain], () => 0);
  byId("hint").textContent = state.column ? (state.column.numbers ? colourByQuantity : colourByClass)(state.column) : "";
  await draw();
}

function trace(values, marker) {
  const solid = state.view.length === 3;
  const size = Math.min(10, Math.max(2.5, 70 / nPoints ** 0.3)) * (solid ? 0.65 : 1);
  return {
    type: solid ? "scatter3d" : nPoints > MOST_SVG_POINTS ? "scattergl" : "scatter",
    mode: "markers",
    marker: { size, opacity: solid ? 1 : 0.8, ...marker },
    ...Object.fromEntries([...state.view].map((axis, a) => ["xyz"[a], values(axis)])),
  };
}

async function draw() {
  map.ariaBusy = true;
  const largestFirst = state.groups.toSorted((a, b) => b.members.length - a.members.length);
  const traces = largestFirst.map((group) => ({
    ...trace((axis) => (group[axis] ??= pick(coordinates(axis), group.members)), { color: group.colour }),
    hoverinfo: "none",
    visible: group.visible,
    customdata: group.members,
    selectedpoints: state.selected && group.members.flatMap((i, at) => (state.selected.has(i) ? [at] : [])),
  }));
  if (beneath.length) {
    const fitted = trace((axis) => beneath[data.axes.indexOf(axis)], { color: data.colours.grey, opacity: 0.5 });
    traces.unshift({ ...fitted, hoverinfo: "skip" });
  }
  const hidden = () => ({ visible: false });
  const wall = (text) => ({ title: { text }, showticklabels: false, showspikes: false });
  const layout = {
    margin: { l: 8, r: 8, t: 8, b: 8 },
    showlegend: false,
    hovermode: "closest",
    dragmode: state.view.length === 3 ? "orbit" : state.tool,
    uirevision: state.view,
    selectionrevision: ++state.drawings, // drops the outline, by which plotly would select anew
    xaxis: hidden(),
    yaxis: { ...hidden(), scaleanchor: "x" },
    scene: { aspectmode: "data", xaxis: wall("x"), yaxis: wall("y"), zaxis: wall("z") },
  };
  const buttons = state.view.length === 3 ? ["resetCameraDefault3d"] : ["zoomIn2d", "zoomOut2d", "autoScale2d"];
  const config = { scrollZoom: true, responsive: true, displaylogo: false, displayModeBar: true };
  const fresh = map.layout?.uirevision !== state.view;
  await Plotly[fresh ? "newPlot" : "react"](map, traces, layout, { ...config, modeBarButtons: [[...buttons, "toImage"]] });
  if (fresh) listen();
  showControls();
  map.ariaBusy = false;
}

function listen() {
  map.on("plotly_hover", showTip);
  map.on("plotly_unhover", () => (byId("tip").hidden = true));
  map.on("plotly_deselect", () => map.ariaBusy === "false" && change({ selected: null }));
  map.on("plotly_selected", (event) => {
    if (map.ariaBusy === "true" || !(event?.range || event?.lassoPoints)) return;
    state.selected = new Set(event.points.map((point) => point.customdata));
    showControls();
  });
}

const pick = (numbers, members) => Float32Array.from(members, (i) => numbers[i]);

function chosen() {
  const shown = state.groups.flatMap((group) => (group.visible ? group.members : []));
  return shown.filter((i) => state.selected?.has(i) ?? true);
}

// Only relayout makes WebGL traces ready for selecting.
async function useTool(tool) {
  if (state.view.length === 3) return;
  map.ariaBusy = true;
  await Plotly.relayout(map, { dragmode: (state.tool = tool) });
  showControls();
  map.ariaBusy = false;
}

function showControls() {
  const solid = state.view.length === 3;
  for (const button of byId("tools").children) {
    button.ariaPressed = button.id === (solid ? "pan" : state.tool);
    button.disabled = solid && button.id !== "pan";
  }
  byId("export").textContent = `Export ${count(chosen().length)} ${state.selected ? "selected" : "shown"}`;
  byId("clear").disabled = !state.selected;
  byId("how").textContent = solid ? "Drag to turn. To select, choose a flat view." : "Scroll to zoom. Shift adds to a selection.";
}

const shownColumns = () => (state.column && !data.results.includes(state.column.name) ? [...results, state.column] : results);

function exportRows() {
  const formula = new RegExp(`^(?:${data.formula})`);
  const quote = (text) => (/[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const line = (cells) => cells.map((text) => quote(formula.test(text) ? `'${text}` : text)).join(",") + "\n";
  const columns = shownColumns();
  const lines = chosen().sort((a, b) => a - b).map((i) => line([String(rows[i]), ...columns.map((column) => column.text(i))]));
  const file = new Blob(["\ufeff", line(["row", ...columns.map((column) => column.name)]), ...lines], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "selection.csv" }).click();
}

function showTip({ points }) {
  const i = points[0].customdata;
  if (i === undefined) return;
  const columns = shownColumns().filter((column) => !data.axes.includes(column.name));
  const lines = columns.map((column) => element("div", {}, `${column.name}: `, element("b", {}, column.text(i))));
  byId("tip").replaceChildren(element("div", {}, `row ${count(rows[i])}`), ...lines);
  byId("tip").hidden = false;
}

function moveTip({ clientX: x, clientY: y }) {
  const flip = y > innerHeight - 160 ? "translateY(calc(-100% - 28px))" : "";
  Object.assign(byId("tip").style, { left: `${x + 14}px`, top: `${y + 14}px`, transform: flip });
}

document.title = byId("title").textContent = data.title;
const size = `${count(rows.length)} points${beneath.length ? ", on the saved map in grey" : ""}`;
byId("size").textContent = [size, ...data.limits].join(". ");
byId("views").hidden = data.axes.length < 3;
byId("trust").hidden = !data.scores.length;
for (const { name, value, meaning } of data.scores) {
  byId("scores").append(element("dt", {}, name, element("b", {}, value)), element("dd", {}, meaning));
}
byId("notes").append(...data.notes.map((note) => element("p", {}, note)));
const choices = [null, ...data.columns.map((column) => column.name).filter((name) => !data.axes.includes(name))];
byId("colour").append(...choices.map((name) => element("option", { selected: name === data.colourBy }, name ?? "(nothing)")));

const change = (changes) => Object.assign(state, changes) && draw();
byId("colour").onchange = (event) => colourBy(choices[event.target.selectedIndex]);
byId("view").onchange = (event) => change({ view: event.target.value });
byId("clear").onclick = () => change({ selected: null });
byId("export").onclick = exportRows;
for (const button of byId("tools").children) button.onclick = () => useTool(button.id);
addEventListener("mousemove", moveTip, true);
map.addEventListener("mouseleave", () => (byId("tip").hidden = true));

await colourBy(data.colourBy);
