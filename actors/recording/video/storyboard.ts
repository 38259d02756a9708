// Turns a take into frames that a person can follow. An agent's step is over in a few milliseconds and its wait can
// last minutes, so the pointer glides, each step is held on screen, and pauses are shortened.
import type { Step } from '../../../protocol/steps.ts';
import type { Point } from '../../adapters/page/in-page/geometry.ts';
import type { Caption, Clip, VideoFrameSpec } from '../../adapters/page/video.ts';
import type { Moment, Take } from './reel.ts';

const FRAME_MS = 40;
const OPENING_MS = 240;
const MAX_PAUSE_MS = 400;
const CLOSING_MS = 700;
export const MIN_CLIP_MS = 1_400;
export const MAX_CLIP_MS = 8_000;
const MAX_FRAMES = 120;
/** How far the pointer glides in one frame, as a fraction of the viewport. */
const GLIDE_PER_FRAME = 0.04;
const MAX_GLIDE_FRAMES = 9;
const RIPPLES = [0.1, 0.5, 0.9];
const POINTER_START = { x: 0.5, y: 0.95 };

/** Returns undefined if nothing has been filmed yet. */
export function storyboard(take: Take, step: Step, caption: Caption): Clip | undefined {
  // The person's typing ends only as their next step begins, so nothing is filmed after it.
  const doneAt = step.beganAt + (step.by.kind === 'person' ? 0 : step.tookMs);
  const fresh = take.moments.findLast((moment) => moment.kind === 'capture' && moment.at >= doneAt);
  const hasLeftPage = step.effect?.destination?.kind === 'loaded';
  // A video that began on a blank tab would have that as its thumbnail.
  const opensFilm = take.isFirst && fresh && ['navigate', 'new_tab'].includes(step.tool);
  const all = opensFilm ? framesOf({}, [fresh]) : framesOf(take.opening, withPress(take.moments, step));
  const frames = paced(all.filter(({ capture }) => capture));
  const last = frames.at(-1);
  if (!last) return undefined;
  const hasPointed = take.moments.some((moment) => moment.kind === 'pointer' && moment.point);
  const pointer = hasPointed && !hasLeftPage ? last.pointer : undefined;
  return { caption, frames, picture: fresh?.kind === 'capture' ? { capture: fresh.capture, pointer } : undefined };
}

/** An agent's click is pressed where it last pointed. The person's presses were filmed. */
function withPress(moments: Moment[], { by, effect }: Step): Moment[] {
  const index = moments.findLastIndex((moment) => moment.kind === 'pointer' && moment.point);
  const pointed = moments[index];
  if (!pointed || by.kind === 'person' || effect?.action.verb !== 'click') return moments;
  return moments.toSpliced(index + 1, 0, { kind: 'press', at: pointed.at });
}

function framesOf(opening: Take['opening'], moments: Moment[]): VideoFrameSpec[] {
  let { capture, pointer } = opening;
  const frames: VideoFrameSpec[] = [{ capture, pointer, durationMs: OPENING_MS }];
  for (const [index, moment] of moments.entries()) {
    if (moment.kind === 'capture') capture = moment.capture;
    else if (moment.kind === 'press')
      for (const ripple of RIPPLES) frames.push({ capture, pointer, ripple, durationMs: 2 * FRAME_MS });
    else {
      const path = moment.point ? glide(pointer ?? POINTER_START, moment.point) : [];
      for (const point of path) frames.push({ capture, pointer: point, durationMs: FRAME_MS });
      pointer = moment.point;
    }
    const pauseMs = (moments[index + 1]?.at ?? moment.at) - moment.at;
    frames.push({ capture, pointer, durationMs: Math.min(pauseMs, MAX_PAUSE_MS) });
  }
  return frames;
}

/** The points between two, eased at both ends. */
function glide(from: Point, to: Point): Point[] {
  const parts = Math.min(MAX_GLIDE_FRAMES, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / GLIDE_PER_FRAME));
  return Array.from({ length: Math.max(0, parts - 1) }, (_, index) => {
    const share = (1 - Math.cos((Math.PI * (index + 1)) / parts)) / 2;
    return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
  });
}

/** Fits the frames to a clip's length, lets each last long enough to be seen, and holds the last. */
function paced(all: VideoFrameSpec[]): VideoFrameSpec[] {
  const last = all.at(-1);
  if (!last) return [];
  const moving = all.slice(0, -1);
  const filmedMs = moving.reduce((sum, { durationMs }) => sum + durationMs, 0);
  const speed = Math.max(1, filmedMs / (MAX_CLIP_MS - CLOSING_MS));
  const shortestMs = Math.max(FRAME_MS, filmedMs / speed / MAX_FRAMES);
  const frames: VideoFrameSpec[] = [];
  let [shownMs, owedMs] = [0, 0];
  for (const frame of moving) {
    owedMs += frame.durationMs / speed;
    if (owedMs < shortestMs) continue;
    frames.push({ ...frame, durationMs: Math.floor(owedMs) });
    shownMs += Math.floor(owedMs);
    owedMs = 0;
  }
  // Some players end a video as its last frame begins, so that one is short.
  const holdMs = Math.max(CLOSING_MS, MIN_CLIP_MS - shownMs) - FRAME_MS;
  return [...frames, { ...last, durationMs: holdMs }, { ...last, durationMs: FRAME_MS }];
}
