// Draws ref labels on the screenshot, not in the DOM, so that the page cannot observe them.
import type { Box } from './geometry.ts';

const COLORS = ['#d7263d', '#1b6ac9', '#0b7a4b', '#8a3ffc', '#b35900'];
const LABEL_HEIGHT = 14;

export interface Mark extends Box {
  label: string;
}

export async function drawMarks(base64: string, type: string, marks: Mark[]): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  const canvas = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas');
  const context = canvas instanceof HTMLCanvasElement && canvas.getContext('2d');
  if (!context) return base64;
  canvas.width = picture.width;
  canvas.height = picture.height;
  context.drawImage(picture, 0, 0);
  context.font = 'bold 11px sans-serif';
  const colorOf = (index: number) => COLORS[index % COLORS.length] ?? 'red';
  marks.forEach(({ x, y, width, height }, index) => {
    context.strokeStyle = colorOf(index);
    context.strokeRect(Math.round(x) + 0.5, Math.round(y) + 0.5, Math.round(width) - 1, Math.round(height) - 1);
  });
  marks.forEach(({ x, y, height, label }, index) => {
    const width = context.measureText(label).width + 4;
    const left = Math.max(0, Math.min(x, canvas.width - width));
    const top = y >= LABEL_HEIGHT ? y - LABEL_HEIGHT : Math.max(0, Math.min(y + height, 2 * LABEL_HEIGHT));
    context.fillStyle = colorOf(index);
    context.fillRect(left, top, width, LABEL_HEIGHT);
    context.fillStyle = 'white';
    context.fillText(label, left + 2, top + 11);
  });
  return canvas.toDataURL(type).replace(/^[^,]*,/, '');
}
