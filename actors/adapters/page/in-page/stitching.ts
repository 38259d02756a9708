// Joins screens into one picture, on a canvas that is never in the DOM.
import type { Box } from './geometry.ts';

/** The colour of a scrollbar's track, for whatever no tile covers. */
const BLANK = '#f1f1f1';
const QUALITY = 0.8;

export interface Tile {
  /** A picture in base64, of which `from` is drawn at `to`. */
  data: string;
  from: Box;
  to: Box;
}

export function decodePicture(base64: string): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]));
}

export function newCanvas(width: number, height: number): CanvasRenderingContext2D {
  const canvas = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas');
  const context = canvas instanceof HTMLCanvasElement && canvas.getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error('The picture cannot be drawn on');
  canvas.width = width;
  canvas.height = height;
  return context;
}

export const encodePicture = ({ canvas }: CanvasRenderingContext2D, type: string): string =>
  canvas.toDataURL(type, QUALITY).replace(/^[^,]*,/, '');

export async function stitch(width: number, height: number, tiles: Tile[], type: string): Promise<string> {
  const context = newCanvas(width, height);
  context.fillStyle = BLANK;
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = 'high';
  for (const { data, from, to } of tiles) {
    const picture = await decodePicture(data);
    context.drawImage(picture, from.x, from.y, from.width, from.height, to.x, to.y, to.width, to.height);
    picture.close();
  }
  return encodePicture(context, type);
}
