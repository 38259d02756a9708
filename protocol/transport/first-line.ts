import type { Duplex } from 'node:stream';
import { jsonIn } from './json-bytes.ts';

const MAX_LINE_BYTES = 64 * 1024;

/**
 * Takes a stream's first line if `parse` gives something for its JSON. All else stays to be read, as bytes. It gives
 * nothing, too, if the stream closes first.
 */
export function takeFirstLine<Value>(
  stream: Duplex,
  parse: (line: unknown) => Value | undefined,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    let seen: Buffer = Buffer.alloc(0);
    const closed = () => resolve(undefined);
    function look(chunk: Buffer): void {
      seen = Buffer.concat([seen, chunk]);
      const end = seen.indexOf('\n') + 1;
      if (end === 0 && seen.length < MAX_LINE_BYTES) return;
      const value = parse(jsonIn(seen.subarray(0, end)));
      stream.off('data', look).off('close', closed).pause();
      stream.unshift(value === undefined ? seen : seen.subarray(end));
      resolve(value);
    }
    if (stream.destroyed) closed();
    else stream.on('data', look).once('close', closed);
  });
}
