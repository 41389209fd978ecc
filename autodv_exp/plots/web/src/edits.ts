/** The names that the reader has given, kept by the browser and downloaded as the file that edits.py reads. */
import { computed, signal } from "@preact/signals";
import { data } from "./data";

export interface Edits {
  /** New names, by the number that a cluster has in `data`. Those given one name become one. */
  rename: Record<string, string>;
  /** By name, the positions of the rows that are then moved to that cluster. */
  assign: Record<string, number[]>;
}

export const NO_EDITS: Edits = { rename: {}, assign: {} };

/** False once the browser has refused to keep the edits: its storage is full, or switched off. */
export const kept = signal(true);

function stored(): Edits {
  try {
    return JSON.parse(localStorage.getItem(data.edits.key) ?? "null") ?? NO_EDITS;
  } catch {
    return NO_EDITS;
  }
}

/** Every state since the page was opened, so that each edit can be undone. */
const states = signal([stored()]);

export const edits = computed(() => states.value.at(-1) as Edits);
export const edited = computed(() => Object.keys({ ...edits.value.rename, ...edits.value.assign }).length > 0);
export const canUndo = computed(() => states.value.length > 1);
export const editsFile = computed(() => ({ ...data.edits.header, ...edits.value }));

function keep(next: Edits[]): void {
  states.value = next;
  try {
    localStorage.setItem(data.edits.key, JSON.stringify(edits.value));
    kept.value = true;
  } catch {
    kept.value = false;
  }
}

export const setEdits = (next: Edits) => keep([...states.value, next]);
export const undo = () => keep(states.value.slice(0, -1));

// The same map in another tab must not write over these edits with its older ones.
addEventListener("storage", ({ key }) => {
  if (key === data.edits.key) states.value = [...states.value, stored()];
});
