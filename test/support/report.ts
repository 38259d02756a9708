// Opens a saved report as its reader would, and looks at the pixels of its video and pictures.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BufferSource, EncodedPacketSink, Input, WEBM } from 'mediabunny';
import type { Page } from 'playwright-core';

export const openReport = (reader: Page, folder: string) =>
  reader.goto(pathToFileURL(join(folder, 'report.html')).href);

/** Which of pure red, green and blue each picture, and each frame under its caption, has a patch of: `''` or `'gb'`. */
export async function coloursIn(reader: Page, folder: string): Promise<{ frames: string[]; pictures: string[] }> {
  const input = new Input({ formats: [WEBM], source: new BufferSource(readFileSync(join(folder, 'video.webm'))) });
  const track = await input.getPrimaryVideoTrack();
  const packets = [];
  for await (const { type, microsecondTimestamp: timestamp, data } of new EncodedPacketSink(track).packets())
    packets.push({ type, timestamp, data: Buffer.from(data).toString('base64') });
  await openReport(reader, folder);
  return reader.evaluate(async (packets) => {
    const canvas = new OffscreenCanvas(160, 90).getContext('2d', { willReadFrequently: true });
    const coloursOf = (image, top, width, height) => {
      canvas.drawImage(image, 0, top, width, height - top, 0, 0, 160, 90);
      const { data } = canvas.getImageData(0, 0, 160, 90);
      const found = new Set();
      for (let at = 0; at < data.length; at += 4) {
        const levels = [data[at], data[at + 1], data[at + 2]];
        if (levels.filter((level) => level < 50).length === 2)
          found.add('rgb'[levels.findIndex((level) => level > 200)]);
      }
      return [...'rgb'].filter((colour) => found.has(colour)).join('');
    };
    const frames = [];
    const output = (frame) => (
      frames.push(coloursOf(frame, 56, frame.displayWidth, frame.displayHeight)),
      frame.close()
    );
    const decoder = new VideoDecoder({ output, error: reportError });
    decoder.configure({ codec: 'vp09.00.31.08' });
    for (const { data, ...packet } of packets)
      decoder.decode(new EncodedVideoChunk({ ...packet, data: Uint8Array.from(atob(data), (c) => c.charCodeAt(0)) }));
    await decoder.flush();
    const pictures = [...document.images].map((image) => coloursOf(image, 0, image.naturalWidth, image.naturalHeight));
    return { frames, pictures };
  }, packets);
}
