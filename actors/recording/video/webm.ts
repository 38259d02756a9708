import { BufferTarget, EncodedPacket, EncodedVideoPacketSource, Output, WebMOutputFormat } from 'mediabunny';
import { VIDEO, type EncodedClip } from '../../adapters/page/video.ts';

/** Joins clips into a WebM file that has a duration and an index to seek by. */
export async function joinClips(clips: EncodedClip[]): Promise<Uint8Array> {
  const output = new Output({ format: new WebMOutputFormat(), target: new BufferTarget() });
  const track = new EncodedVideoPacketSource('vp9');
  output.addVideoTrack(track);
  await output.start();
  const decoderConfig = { codec: VIDEO.codec, codedWidth: VIDEO.width, codedHeight: VIDEO.height };
  let atMs = 0;
  for (const { data, isKey, durationMs } of clips.flatMap(({ packets }) => packets)) {
    // The muxer writes into a key frame's header, and a later save needs the frame again.
    const packet = new EncodedPacket(Uint8Array.from(data), isKey ? 'key' : 'delta', atMs / 1_000, durationMs / 1_000);
    await track.add(packet, { decoderConfig });
    atMs += durationMs;
  }
  await output.finalize();
  return new Uint8Array(output.target.buffer ?? []);
}
