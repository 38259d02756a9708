import { Transform } from 'node:stream';
import type { RequestId } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';

const NEWLINE = 0x0a;
/** How much is kept of each end of a line that is too long. */
const END_BYTES = 1_024;

// A client writes a request's id before its params or after them, so it is among the short members at one end.
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const SHORT_MEMBER = String.raw`"\w+"\s*:\s*"[^"\\]*"`;
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_MEMBER}\s*,\s*)*${ID}`);
const ID_AT_END = new RegExp(String.raw`${ID}(?:\s*,\s*${SHORT_MEMBER})*\s*\}\s*$`);

function requestIdIn(start: Buffer, end: Buffer): RequestId | undefined {
  const id = (ID_AT_START.exec(start.toString()) ?? ID_AT_END.exec(end.toString()))?.[1];
  return id === undefined ? undefined : z.union([z.string(), z.number()]).parse(JSON.parse(id));
}

/** Passes on whole lines of JSON-RPC. A line over `maxBytes` is dropped as it arrives, and `onDropped` gets its request's id. */
export function boundedLines(maxBytes: number, onDropped: (id: RequestId) => void): Transform {
  let pieces: Buffer[] = [];
  let length = 0;
  /** The two ends of the line, once it is too long. */
  let ends: { start: Buffer; end: Buffer } | undefined;

  function add(piece: Buffer): void {
    pieces.push(piece);
    length += piece.length;
    if (length <= maxBytes) return;
    const kept = Buffer.concat(ends ? [ends.end, ...pieces] : pieces);
    ends = { start: ends?.start ?? Buffer.from(kept.subarray(0, END_BYTES)), end: kept.subarray(-END_BYTES) };
    pieces = [];
  }

  return new Transform({
    // Each line stays a chunk of its own, so that the reader's buffer never holds more than one.
    readableObjectMode: true,
    transform(chunk: Buffer, _, done) {
      let rest = chunk;
      for (let index; (index = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(index + 1)) {
        add(rest.subarray(0, index + 1));
        const id = ends && requestIdIn(ends.start, ends.end);
        if (!ends) this.push(Buffer.concat(pieces));
        else if (id !== undefined) onDropped(id);
        [pieces, length, ends] = [[], 0, undefined];
      }
      if (rest.length > 0) add(rest);
      done();
    },
  });
}
