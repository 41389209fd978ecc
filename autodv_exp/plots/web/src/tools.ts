/** Small helpers that know nothing of maps. */

const SLICE_MS = 25;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

export const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

export function mask(size: number, holds: (index: number) => boolean): Uint8Array {
  const flags = new Uint8Array(size);
  for (let index = 0; index < size; index++) flags[index] = holds(index) ? 1 : 0;
  return flags;
}

export function indicesOf(flags: Uint8Array): Int32Array {
  const indices = new Int32Array(flags.length);
  let found = 0;
  for (let index = 0; index < flags.length; index++) if (flags[index]) indices[found++] = index;
  return indices.subarray(0, found);
}

/** At most `most` values: one of each stretch, and never at a fixed step, which rows in a repeating order would foil. */
export function spread(values: ArrayLike<number>, most: number): number[] {
  const length = Math.min(most, values.length);
  return Array.from({ length }, (_, at) => values[Math.floor(((at + ((at * GOLDEN) % 1)) * values.length) / length)]);
}

/** Starts work at once, and if it is long, goes on with it between frames. Returns a function that stops it. */
export function inSlices<T>(work: Generator<void, T>, done: (result: T) => void = () => {}): () => void {
  let timer: number | undefined;
  const slice = () => {
    for (const start = performance.now(); performance.now() - start < SLICE_MS; ) {
      const step = work.next();
      if (step.done) return done(step.value);
    }
    timer = setTimeout(slice);
  };
  slice();
  return () => clearTimeout(timer);
}
