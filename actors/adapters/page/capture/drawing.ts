// The look of a video frame: the page with its secrets covered, the pointer, and the caption bar.
import { drawCover } from '../in-page/annotation.ts';
import type { Box, Point } from '../in-page/geometry.ts';
import { VIDEO, type Caption, type VideoFrameSpec } from '../video.ts';

type Context = CanvasRenderingContext2D;

export interface PagePicture {
  image: ImageBitmap;
  covers: Box[];
}

export type Marks = Pick<VideoFrameSpec, 'pointer' | 'ripple'>;

const COLORS = {
  backdrop: '#26272b',
  bar: '#16171a',
  text: '#f4f4f6',
  agent: '#7a55f0',
  person: '#0a66d6',
  problem: '#c62f2f',
};
const FONT = 'system-ui, "Liberation Sans", sans-serif';
const ARROW = 'M0 0v21l5.2-4.9 3.5 8.1 3.7-1.6-3.5-7.9H16z';
const MARGIN = 18;
const PILL_HEIGHT = 30;
const MAX_PROBLEM_WIDTH = 520;
/** JPEG smears an edge over a few pixels, so a cover reaches past its box. */
const BLEED = 1;

/** Where a picture lies in the frame: under the bar and centred. Only its shape counts, as captures differ in density. */
export function stageFor({ width, height }: ImageBitmap): Box {
  const room = VIDEO.height - VIDEO.captionHeight;
  const scale = Math.min(VIDEO.width / width, room / height);
  const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
  const x = Math.round((VIDEO.width - size.width) / 2);
  return { x, y: VIDEO.captionHeight + Math.round((room - size.height) / 2), ...size };
}

export function drawBackdrop(context: Context): void {
  context.fillStyle = COLORS.backdrop;
  context.fillRect(0, 0, VIDEO.width, VIDEO.height);
}

export function drawPage(context: Context, { image, covers }: PagePicture, stage: Box, marks: Marks): void {
  const onStage = ({ x, y }: Point) => ({ x: stage.x + x * stage.width, y: stage.y + y * stage.height });
  context.save();
  context.beginPath();
  context.rect(stage.x, stage.y, stage.width, stage.height);
  context.clip();
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, stage.x, stage.y, stage.width, stage.height);
  for (const cover of covers) {
    const { x, y } = onStage(cover);
    const [width, height] = [cover.width * stage.width, cover.height * stage.height];
    drawCover(context, { x: x - BLEED, y: y - BLEED, width: width + 2 * BLEED, height: height + 2 * BLEED });
  }
  if (marks.pointer) drawPointer(context, onStage(marks.pointer), marks.ripple);
  context.restore();
}

function drawPointer(context: Context, { x, y }: Point, ripple: number | undefined): void {
  context.translate(x, y);
  if (ripple !== undefined) {
    context.beginPath();
    context.arc(0, 0, 8 + 18 * ripple, 0, 2 * Math.PI);
    context.globalAlpha = 0.9 - 0.5 * ripple;
    Object.assign(context, { fillStyle: `${COLORS.agent}66`, strokeStyle: 'white', lineWidth: 2 });
    context.fill();
    context.stroke();
    context.globalAlpha = 1;
  }
  const arrow = new Path2D(ARROW);
  Object.assign(context, { strokeStyle: 'white', lineWidth: 3, lineJoin: 'round' });
  Object.assign(context, { shadowColor: '#0006', shadowBlur: 4, shadowOffsetY: 1 });
  context.stroke(arrow);
  Object.assign(context, { shadowColor: 'transparent', fillStyle: COLORS.bar });
  context.fill(arrow);
}

/** The bar is at the top, as a player's controls cover the bottom. */
export function drawCaption(context: Context, { number, text, byPerson, problem }: Caption): void {
  context.fillStyle = COLORS.bar;
  context.fillRect(0, 0, VIDEO.width, VIDEO.captionHeight);
  context.textBaseline = 'middle';
  context.font = `600 16px ${FONT}`;
  let [left, right] = [MARGIN, VIDEO.width - MARGIN];
  const badge = byPerson ? `${number} · Person` : String(number);
  left += drawPill(context, badge, byPerson ? COLORS.person : COLORS.agent, () => left) + 12;
  if (problem) {
    const label = fitted(context, problem, MAX_PROBLEM_WIDTH);
    right -= drawPill(context, label, COLORS.problem, (width) => right - width) + 12;
  }
  context.font = `500 21px ${FONT}`;
  context.fillStyle = COLORS.text;
  context.fillText(fitted(context, text, right - left), left, VIDEO.captionHeight / 2 + 1);
}

/** Returns the pill's width. */
function drawPill(context: Context, label: string, color: string, leftFor: (width: number) => number): number {
  const textWidth = context.measureText(label).width;
  const width = Math.max(PILL_HEIGHT, textWidth + 20);
  const left = leftFor(width);
  context.fillStyle = color;
  context.beginPath();
  context.roundRect(left, (VIDEO.captionHeight - PILL_HEIGHT) / 2, width, PILL_HEIGHT, PILL_HEIGHT / 2);
  context.fill();
  context.fillStyle = 'white';
  context.fillText(label, left + (width - textWidth) / 2, VIDEO.captionHeight / 2 + 1);
  return width;
}

function fitted(context: Context, text: string, maxWidth: number): string {
  if (context.measureText(text).width <= maxWidth) return text;
  const kept = Array.from(text);
  while (kept.length > 0 && context.measureText(`${kept.join('')}…`).width > maxWidth) kept.pop();
  return `${kept.join('')}…`;
}
