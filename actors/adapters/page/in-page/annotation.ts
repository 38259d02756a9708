// Draws ref labels, and covers over secrets, on the screenshot, not in the DOM, so that the page cannot observe them.
import type { Box } from './geometry.ts';
import { decodePicture, encodePicture, newCanvas } from './stitching.ts';

const COLORS = ['#d7263d', '#1b6ac9', '#0b7a4b', '#8a3ffc', '#b35900'];
const LABEL_HEIGHT = 14;
const DOT_SPACING = 9;
const MAX_DOTS = 8;

export interface Mark extends Box {
  label: string;
}

export async function drawMarks(base64: string, type: string, marks: Mark[], covers: Box[]): Promise<string> {
  const picture = await decodePicture(base64);
  const context = newCanvas(picture.width, picture.height);
  context.drawImage(picture, 0, 0);
  for (const cover of covers) drawCover(context, cover);
  context.font = 'bold 11px sans-serif';
  const colorOf = (index: number) => COLORS[index % COLORS.length] ?? 'red';
  marks.forEach(({ x, y, width, height }, index) => {
    context.strokeStyle = colorOf(index);
    context.strokeRect(Math.round(x) + 0.5, Math.round(y) + 0.5, Math.round(width) - 1, Math.round(height) - 1);
  });
  marks.forEach(({ x, y, height, label }, index) => {
    const width = context.measureText(label).width + 4;
    const left = Math.max(0, Math.min(x, picture.width - width));
    const top = y >= LABEL_HEIGHT ? y - LABEL_HEIGHT : Math.max(0, Math.min(y + height, 2 * LABEL_HEIGHT));
    context.fillStyle = colorOf(index);
    context.fillRect(left, top, width, LABEL_HEIGHT);
    context.fillStyle = 'white';
    context.fillText(label, left + 2, top + 11);
  });
  return encodePicture(context, type);
}

export function drawCover(context: CanvasRenderingContext2D, { x, y, width, height }: Box): void {
  context.fillStyle = '#59636e';
  context.fillRect(Math.floor(x) - 1, Math.floor(y) - 1, Math.ceil(width) + 3, Math.ceil(height) + 3);
  context.fillStyle = 'white';
  for (let dot = 1; dot <= MAX_DOTS && (dot + 0.5) * DOT_SPACING < width; dot += 1) {
    context.beginPath();
    context.arc(x + dot * DOT_SPACING, y + height / 2, 2.5, 0, 2 * Math.PI);
    context.fill();
  }
}
