/**
 * Draws the points straight into a buffer of pixels. A dot costs a few pixel writes, so this is quick with a million
 * of them, and unlike WebGL it is as quick on a machine that has no GPU.
 */
import { computed } from "@preact/signals";
import { colouring } from "../colouring";
import { data } from "../data";
import { pickedOut, selection, shown } from "../state";
import { clamp } from "../tools";
import { lens, plane, viewport, zoomed } from "./camera";

const MOST_RADIUS = 6;
const FEW = 200;
const [UNSELECTED, FITTED, BENEATH, TOP, HIDDEN] = [0, 1, 2, 3, 4];
/** For each layer, from the bottom: the share of its own colour that a dot keeps, the rest being pale grey. */
const STRENGTHS = [0.15, 0.32, 0.6, 1];
const PALE = 232;

/** A colour as a little-endian pixel. */
function pixel(colour: string, strength: number): number {
  const rgb = Number.parseInt(colour.slice(1), 16);
  const [r, g, b] = [16, 8, 0].map((shift) => Math.round(strength * ((rgb >> shift) & 255) + (1 - strength) * PALE));
  return r | (g << 8) | (b << 16);
}

/** Each layer's dots, as places in `plane` and their pixels. */
const layers = computed(() => {
  const { rows } = plane.value;
  const { codes, colours, beneath } = colouring.value;
  const [passes, selected] = [shown.value, pickedOut.value];
  const layerOf = new Uint8Array(data.size);
  const sizes = [0, 0, 0, 0, 0];
  for (let row = 0; row < data.size; row++) {
    const own = row < data.fitted ? FITTED : codes[row] === beneath && !selected ? BENEATH : TOP;
    layerOf[row] = !passes[row] ? HIDDEN : selected && !selected[row] ? UNSELECTED : own;
    sizes[layerOf[row]]++;
  }
  const made = STRENGTHS.map((strength, layer) => ({
    palette: Int32Array.from(sizes[layer] ? colours : [], (colour) => pixel(colour, strength)),
    places: new Int32Array(sizes[layer]),
    pixels: new Int32Array(sizes[layer]),
    size: 0,
  }));
  for (let place = 0; place < data.size; place++) {
    const row = rows[place];
    if (layerOf[row] === HIDDEN) continue;
    const layer = made[layerOf[row]];
    layer.places[layer.size] = place;
    layer.pixels[layer.size++] = layer.palette[codes[row]];
  }
  return made;
});

const radiusFor = (dots: number) => 15 / dots ** 0.23;

/** Each layer's radius in CSS pixels. The fewer dots are picked out, the larger they are, so that they can be found. */
export const radii = computed(() => {
  const { width, height } = viewport.value;
  const growth = Math.sqrt(Math.min(width, height) / 750) * zoomed.value.k ** 0.4;
  return layers.value.map(({ size }, layer) => {
    const picked = layer === TOP || (layer === FITTED && selection.value);
    const radius = growth * radiusFor(picked ? Math.sqrt(size * data.size) : data.size);
    return clamp(radius, picked && size <= FEW ? 3.5 : 0.6, MOST_RADIUS);
  });
});

/** The pixels that a dot covers: their offsets in the buffer, and how much of each, out of 256. */
function stamp(radius: number, ratio: number, stride: number): [Int32Array, Int32Array] {
  const [offsets, weights]: number[][] = [[], []];
  const reach = Math.ceil(radius * ratio);
  const opacity = clamp(0.45 * radius, 0.35, 0.85); // small dots are many, and should show where they crowd
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = clamp(radius * ratio + 0.5 - Math.hypot(x, y), 0, 1);
      if (cover < 0.2) continue;
      offsets.push(y * stride + x);
      weights.push(256 * opacity * cover);
    }
  }
  return [Int32Array.from(offsets), Int32Array.from(weights)];
}

let image = new ImageData(1, 1);

export function paintDots(canvas: HTMLCanvasElement, ratio: number): void {
  const [width, height] = [viewport.value.width, viewport.value.height].map((side) => Math.round(ratio * side));
  const border = Math.ceil(MOST_RADIUS * ratio); // so that a dot at the edge needs no clipping
  const stride = width + 2 * border;
  if (image.width !== stride || image.height !== height + 2 * border)
    image = new ImageData(stride, height + 2 * border);
  const buffer = new Int32Array(image.data.buffer).fill(-1);
  const { us, vs } = plane.value;
  const [scale, left, top] = [lens.value.scale, lens.value.left, lens.value.top].map((value) => ratio * value);

  layers.value.forEach(({ places, pixels, size }, layer) => {
    const [offsets, weights] = stamp(radii.value[layer], ratio, stride);
    for (let dot = 0; dot < size; dot++) {
      const x = left + scale * us[places[dot]];
      const y = top + scale * vs[places[dot]];
      if (!(x >= 0 && x < width && y >= 0 && y < height)) continue;
      const centre = ((y | 0) + border) * stride + (x | 0) + border;
      // Red and blue are blended in one multiplication, as there is room between them.
      const redBlue = pixels[dot] & 0xff00ff;
      const green = pixels[dot] & 0xff00;
      for (let at = 0; at < offsets.length; at++) {
        const weight = weights[at];
        const under = buffer[centre + offsets[at]];
        const outer = (Math.imul(redBlue, weight) + Math.imul(under & 0xff00ff, 256 - weight)) >>> 8;
        const middle = (green * weight + (under & 0xff00) * (256 - weight)) >>> 8;
        buffer[centre + offsets[at]] = 0xff000000 | (outer & 0xff00ff) | (middle & 0xff00);
      }
    }
  });
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, -border, -border);
}
