// Compares two PNGs of one size. This takes seconds for large ones, so the host runs it in diff-worker.ts.
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import type { Box } from '../in-page/geometry.ts';

/** Low enough to tell #fff from #f5f5f5. Both pictures come from one renderer, so there is little noise to allow for. */
const THRESHOLD = 0.02;

/** Changed pixels in touching cells make one region, which joins the letters of a line. */
const CELL_PX = 16;

const MAX_REGIONS = 10;
const MAX_IMAGE_SIDE = 2_000;
const CROP_MARGIN_PX = 100;
const OUTLINE_GAP_PX = 3;
const OUTLINE = [27, 106, 201, 255];

export interface Region extends Box {
  pixels: number;
}

export interface Difference {
  pixels: number;
  isIdentical: boolean;
  /** The regions with the most changed pixels. */
  regions: Region[];
  regionCount: number;
  /** A PNG in base64 of `area`, at `1 / shrink` of its size. */
  image?: { data: string; area: Box; shrink: number };
}

/** Throws if a picture is damaged. */
export function differenceOf(earlier: Uint8Array, present: Uint8Array): Difference {
  const [before, after] = [PNG.sync.read(Buffer.from(earlier)), PNG.sync.read(Buffer.from(present))];
  const { width, height } = after;
  const isIdentical = before.data.equals(after.data);
  const drawn = new PNG({ width, height });
  const options = { threshold: THRESHOLD, alpha: 0.25, aaColor: [255, 200, 0] satisfies [number, number, number] };
  const pixels = isIdentical ? 0 : pixelmatch(after.data, before.data, drawn.data, width, height, options);
  if (!pixels) return { pixels, isIdentical, regions: [], regionCount: 0 };
  const all = regionsIn(drawn).sort((one, other) => other.pixels - one.pixels);
  const regions = all.slice(0, MAX_REGIONS);
  return { pixels, isIdentical, regions, regionCount: all.length, image: imageOf(drawn, regions) };
}

/** pixelmatch draws a changed pixel in pure red, and an unchanged one in grey. */
const isChanged = ({ data, width }: PNG, x: number, y: number) => data[(y * width + x) * 4 + 1] === 0;

function union(one: Region, other: Region): Region {
  const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  const width = Math.max(one.x + one.width, other.x + other.width) - x;
  const height = Math.max(one.y + one.height, other.y + other.height) - y;
  return { x, y, width, height, pixels: one.pixels + other.pixels };
}

function regionsIn(drawn: PNG): Region[] {
  // A spare column keeps the ends of two rows from being neighbours.
  const columns = Math.ceil(drawn.width / CELL_PX) + 1;
  const cells = new Map<number, Region>();
  for (let y = 0; y < drawn.height; y += 1)
    for (let x = 0; x < drawn.width; x += 1) {
      if (!isChanged(drawn, x, y)) continue;
      const key = Math.floor(y / CELL_PX) * columns + Math.floor(x / CELL_PX);
      const [cell, pixel] = [cells.get(key), { x, y, width: 1, height: 1, pixels: 1 }];
      cells.set(key, cell ? union(cell, pixel) : pixel);
    }
  const steps = [-columns, 0, columns].flatMap((row) => [row - 1, row, row + 1]);
  const regions = [];
  for (const [first, cell] of cells) {
    let region = cell;
    cells.delete(first);
    const keys = [first];
    for (const key of keys)
      for (const step of steps) {
        const neighbour = cells.get(key + step);
        if (!neighbour) continue;
        region = union(region, neighbour);
        cells.delete(key + step);
        keys.push(key + step);
      }
    regions.push(region);
  }
  return regions;
}

/** A picture that is too large to show is cropped to the regions, and then shrunk. */
function imageOf(drawn: PNG, regions: Region[]): Difference['image'] {
  const around = regions.reduce(union);
  const span = (start: number, length: number, whole: number): [number, number] => {
    if (whole <= MAX_IMAGE_SIDE) return [0, whole];
    const from = Math.max(0, start - CROP_MARGIN_PX);
    return [from, Math.min(whole, start + length + CROP_MARGIN_PX) - from];
  };
  const [[x, width], [y, height]] = [
    span(around.x, around.width, drawn.width),
    span(around.y, around.height, drawn.height),
  ];
  const shrink = Math.ceil(Math.max(width, height) / MAX_IMAGE_SIDE);
  const image = new PNG({ width: Math.ceil(width / shrink), height: Math.ceil(height / shrink) });
  const [from, to] = [drawn, image].map(({ data }) => new Uint32Array(data.buffer, data.byteOffset, data.length / 4));
  for (let row = 0; from && to && row < height; row += 1)
    for (let column = 0; column < width; column += 1) {
      const isSample = row % shrink === 0 && column % shrink === 0;
      if (isSample || isChanged(drawn, x + column, y + row))
        to[Math.floor(row / shrink) * image.width + Math.floor(column / shrink)] =
          from[(y + row) * drawn.width + x + column] ?? 0;
    }
  for (const region of regions) {
    const [left, top] = [(region.x - x) / shrink, (region.y - y) / shrink];
    outline(image, { x: left, y: top, width: region.width / shrink, height: region.height / shrink });
  }
  return { data: PNG.sync.write(image).toString('base64'), area: { x, y, width, height }, shrink };
}

function outline(image: PNG, { x, y, width, height }: Box): void {
  const within = (value: number, size: number) => Math.min(size - 1, Math.max(0, Math.round(value)));
  const [left, right] = [within(x - OUTLINE_GAP_PX, image.width), within(x + width + OUTLINE_GAP_PX, image.width)];
  const [top, bottom] = [within(y - OUTLINE_GAP_PX, image.height), within(y + height + OUTLINE_GAP_PX, image.height)];
  const plot = (column: number, row: number) => image.data.set(OUTLINE, (row * image.width + column) * 4);
  for (let column = left; column <= right; column += 1) for (const row of [top, bottom]) plot(column, row);
  for (let row = top; row <= bottom; row += 1) for (const column of [left, right]) plot(column, row);
}
