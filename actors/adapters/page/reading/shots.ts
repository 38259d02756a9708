// Cuts and scales an area into pictures of a size that a model, or a viewer, can take.
import type { Box } from '../in-page/geometry.ts';

const MAX_INLINE_SIDE = 2_000;
const MAX_SLICES = 4;
const MAX_FILE_SIDE = 8_000;

/** Below this scale a saved page would be illegible, so it is cropped instead. */
const MIN_FILE_SCALE = 0.5;

/** A part of the page, in page coordinates, and how much to shrink it. */
export interface Shot extends Box {
  scale: number;
}

export function planInline(area: Box): { shots: Shot[]; notes: string[] } {
  const scale = Math.min(1, MAX_INLINE_SIDE / area.width);
  const sliceHeight = Math.floor(MAX_INLINE_SIDE / scale);
  const shots = Array.from({ length: Math.min(MAX_SLICES, Math.ceil(area.height / sliceHeight)) }, (_, index) => {
    const top = index * sliceHeight;
    return { ...area, y: area.y + top, height: Math.min(sliceHeight, area.height - top), scale };
  });
  const notes =
    shots.length > 1
      ? [`${shots.length} slices, from the top: ${shots.map(({ y, height }) => `y=${y} to ${y + height}`).join(', ')}.`]
      : [];
  return { shots, notes: [...notes, ...limitNotes(area, scale, MAX_SLICES * sliceHeight)] };
}

export function planFile(area: Box): { shots: Shot[]; notes: string[] } {
  const scale = Math.min(1, MAX_FILE_SIDE / area.width, Math.max(MAX_FILE_SIDE / area.height, MIN_FILE_SCALE));
  const height = Math.min(area.height, Math.round(MAX_FILE_SIDE / scale));
  return { shots: [{ ...area, height, scale }], notes: limitNotes(area, scale, height) };
}

function limitNotes({ y, height }: Box, scale: number, covered: number): string[] {
  const rest = `For the rest, pass fullPage with a region that starts at y=${y + covered}.`;
  return [
    ...(scale < 1 ? [`Scaled to ${Math.round(scale * 100)}%.`] : []),
    ...(covered < height ? [`Cut: it stops at y=${y + covered} of ${y + height}. ${rest}`] : []),
  ];
}
