// Filming a tab, and encoding the film. Positions are fractions of the viewport, so they hold at any size of picture.
import type { Box, Point } from './in-page/geometry.ts';

/** A picture of the viewport. Its pixels may show a secret until an encoder has painted `covers` over them. */
export interface Capture {
  /** In base64. */
  jpeg: string;
  covers: Box[];
}

/** Nothing is reported while the tab is private. `ageMs` is how long ago the thing happened. */
export interface FilmListener {
  captured(capture: Capture, ageMs: number): void;
  pointed(point: Point, ageMs: number): void;
  /** The person used the page. `isPress` is set for a mouse button going down. */
  personActed(isPress: boolean): void;
  /** The page changed while the tab was private. */
  withheld(): void;
}

export interface Filming {
  /** Reports a capture of the page as it is now, if it can. Bounded, and never rejects. */
  captureNow(): Promise<void>;
  stop(): void;
}

/** The video's size never changes: a caption bar, above a stage into which each viewport is fitted. */
export const VIDEO = { width: 1280, height: 776, captionHeight: 56, codec: 'vp09.00.31.08' } as const;

export interface Caption {
  number: number;
  text: string;
  byPerson: boolean;
  /** What went wrong, in a few words. */
  problem?: string;
}

export interface VideoFrameSpec {
  durationMs: number;
  /** Absent only before anything has been filmed. */
  capture?: Capture;
  pointer?: Point;
  /** How far the ring around a press has spread, from 0 to 1. */
  ripple?: number;
}

/** A run of frames that starts with a key frame, so that clips can be encoded in any browser and joined in any order. */
export interface Clip {
  caption: Caption;
  frames: VideoFrameSpec[];
  /** What to draw as the step's own picture. */
  picture?: Omit<VideoFrameSpec, 'durationMs'> & { capture: Capture };
}

export interface Picture {
  /** In base64. */
  webp: string;
  width: number;
  height: number;
}

export interface EncodedClip {
  packets: { data: Uint8Array; isKey: boolean; durationMs: number }[];
  picture?: Picture;
}

export interface ClipEncoder {
  /** One clip at a time. The browser is kept awake meanwhile. */
  encode(clip: Clip): Promise<EncodedClip>;
  close(): void;
}
