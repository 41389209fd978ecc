/** The anywidget module of widget.py: the page in a frame, its selection and edits kept in step with Python's. */
import type { PageHandle } from "./notebook";

interface Model {
  get(name: "_html"): string;
  get(name: "selection"): DataView;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
}

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const frame = Object.assign(document.createElement("iframe"), { title: "AutoDV map", srcdoc: model.get("_html") });
  frame.style.cssText = "box-sizing: border-box; width: 100%; height: 720px; border: 1px solid #dde1e7";
  const page = () => (frame.contentWindow as { autodv?: PageHandle } | null)?.autodv;

  // A change that one side makes is not sent back to it.
  let passing = false;
  const pass = (change: () => void) => {
    if (passing) return;
    passing = true;
    change();
    passing = false;
  };
  const send = (name: string, value: unknown) => {
    model.set(name, value);
    model.save_changes();
  };
  const toPage = () => {
    const { buffer, byteOffset, byteLength } = model.get("selection");
    pass(() => page()?.select(new Int32Array(buffer.slice(byteOffset, byteOffset + byteLength))));
  };
  // The copy is made here, since the notebook does not know the frame's arrays for its own kind.
  const toPython = (rows: Int32Array) => pass(() => send("selection", new DataView(new Int32Array(rows).buffer)));

  // A frame loads anew whenever the notebook moves it.
  frame.addEventListener("load", () => {
    toPage();
    pass(() => page()?.onSelection(toPython));
    page()?.onEdits((file) => send("edits", structuredClone(file)));
  });
  model.on("change:selection", toPage);
  el.append(frame);
  return () => model.off("change:selection", toPage);
}

export default { render };
