// Runs in the encoder's hidden tab: draws each frame on a canvas, and encodes it with WebCodecs.
import { decodePicture, encodePicture, newCanvas } from '../in-page/stitching.ts';
import { VIDEO, type Caption, type Capture, type Picture, type VideoFrameSpec } from '../video.ts';
import { drawBackdrop, drawCaption, drawPage, stageFor, type Marks, type PagePicture } from './drawing.ts';

/** From 0 to 63. A constant quality keeps small text sharp however long a frame lasts, which a bit rate does not. */
const QUANTIZER = 30;
const MAX_PICTURE_SIDE = 1_280;

interface Packet {
  data: string;
  isKey: boolean;
  durationMs: number;
}

const screen = newCanvas(VIDEO.width, VIDEO.height);
let page: PagePicture | undefined;
let clip: { caption: Caption; encoder: VideoEncoder; packets: Packet[]; elapsedMs: number } | undefined;

function base64Of(chunk: EncodedVideoChunk): string {
  const bytes = new Uint8Array(chunk.byteLength);
  chunk.copyTo(bytes);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

export function beginClip(caption: Caption): void {
  const packets: Packet[] = [];
  const encoder = new VideoEncoder({
    output: (chunk) =>
      packets.push({ data: base64Of(chunk), isKey: chunk.type === 'key', durationMs: (chunk.duration ?? 0) / 1_000 }),
    // The encoder closes, so the next call on it throws.
    error: reportError,
  });
  const { codec, width, height } = VIDEO;
  encoder.configure({ codec, width, height, bitrateMode: 'quantizer', hardwareAcceleration: 'prefer-software' });
  clip = { caption, encoder, packets, elapsedMs: 0 };
  page?.image.close();
  page = undefined;
}

export async function show({ jpeg, covers }: Capture): Promise<void> {
  const image = await decodePicture(jpeg);
  page?.image.close();
  page = { image, covers };
}

export async function addFrame({ durationMs, ...marks }: Omit<VideoFrameSpec, 'capture'>): Promise<void> {
  if (!clip) throw new Error('No clip has begun');
  const { encoder, caption, elapsedMs } = clip;
  drawBackdrop(screen);
  if (page) drawPage(screen, page, stageFor(page.image), marks);
  drawCaption(screen, caption);
  const frame = new VideoFrame(screen.canvas, { timestamp: elapsedMs * 1_000, duration: durationMs * 1_000 });
  const options = { keyFrame: elapsedMs === 0, vp9: { quantizer: QUANTIZER } };
  encoder.encode(frame, options);
  frame.close();
  clip.elapsedMs += durationMs;
  if (encoder.encodeQueueSize > 2) await new Promise((resolve) => (encoder.ondequeue = resolve));
}

export async function endClip(): Promise<Packet[]> {
  if (!clip) throw new Error('No clip has begun');
  await clip.encoder.flush();
  clip.encoder.close();
  return clip.packets;
}

/** The capture on show, without the caption. */
export function drawPicture(marks: Marks): Picture {
  if (!page) throw new Error('No capture is on show');
  const scale = Math.min(1, MAX_PICTURE_SIDE / Math.max(page.image.width, page.image.height));
  const [width, height] = [Math.ceil(page.image.width * scale), Math.ceil(page.image.height * scale)];
  const context = newCanvas(width, height);
  drawPage(context, page, { x: 0, y: 0, width, height }, marks);
  return { webp: encodePicture(context, 'image/webp'), width, height };
}
