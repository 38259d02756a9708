// CDP says that a WebSocket has closed, but not with what code or reason, so the proxy reads those off the wire.
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import type { SocketClose } from '../../../protocol/observations.ts';

const MAX_SOCKETS = 1_024;
const END_OF_HEAD = '\r\n\r\n';
const MAX_HEAD_BYTES = 64 * 1024;
const CLOSE_OPCODE = 8;
const MAX_CONTROL_BYTES = 125;
const NO_STATUS = 1005;
const ABNORMAL = 1006;

/** Takes the bytes that follow a WebSocket's request, in each direction. It only reads them. */
export interface SocketTap {
  fromPage: (chunk: Buffer) => void;
  fromServer: (chunk: Buffer) => void;
}

/** How each recent WebSocket closed, by its `Sec-WebSocket-Key`. */
export class SocketCloses {
  readonly #byKey = new BoundedMap<string, SocketClose>(MAX_SOCKETS);

  /** For a socket that has closed. Returns undefined if the proxy could not read that socket. */
  readonly find = (key: string): SocketClose | undefined => this.#byKey.get(key);

  tap(key: string): SocketTap {
    const withoutFrame = { code: ABNORMAL, reason: '', isByPage: false };
    this.#byKey.set(key, withoutFrame);
    const closedBy = (isByPage: boolean) => (payload: Buffer) => {
      if ((this.#byKey.get(key) ?? withoutFrame) !== withoutFrame) return;
      const code = payload.length >= 2 ? payload.readUInt16BE() : NO_STATUS;
      this.#byKey.set(key, { code, reason: payload.subarray(2).toString(), isByPage });
    };
    return { fromPage: closeFrameReader(closedBy(true)), fromServer: afterHead(closeFrameReader(closedBy(false))) };
  }
}

/** Skips the HTTP response. */
function afterHead(read: (chunk: Buffer) => void): (chunk: Buffer) => void {
  let head: Buffer | undefined = Buffer.alloc(0);
  return (chunk) => {
    if (!head) return read(chunk);
    if (head.length > MAX_HEAD_BYTES) return;
    head = Buffer.concat([head, chunk]);
    const end = head.indexOf(END_OF_HEAD);
    if (end < 0) return;
    read(head.subarray(end + END_OF_HEAD.length));
    head = undefined;
  };
}

/** Steps over frames (RFC 6455, section 5.2) without buffering their payloads, until it meets a close frame. */
function closeFrameReader(onClose: (payload: Buffer) => void): (chunk: Buffer) => void {
  let partial: Buffer = Buffer.alloc(0);
  let bytesToSkip = 0;
  return (chunk) => {
    let rest = partial.length ? Buffer.concat([partial, chunk]) : chunk;
    for (;;) {
      const skipped = Math.min(bytesToSkip, rest.length);
      bytesToSkip -= skipped;
      rest = rest.subarray(skipped);
      const header = headerIn(rest);
      if (!header) break;
      const { opcode, size, payloadBytes, mask } = header;
      if (opcode === CLOSE_OPCODE && payloadBytes <= MAX_CONTROL_BYTES) {
        if (rest.length < size + payloadBytes) break;
        const payload = rest.subarray(size, size + payloadBytes);
        onClose(Buffer.from(payload.map((byte, index) => byte ^ (mask[index % 4] ?? 0))));
      }
      bytesToSkip = size + payloadBytes;
    }
    partial = Buffer.from(rest);
  };
}

function headerIn(bytes: Buffer) {
  const [first, second] = bytes;
  if (first === undefined || second === undefined) return undefined;
  const shortLength = second & 0x7f;
  const maskAt = 2 + (shortLength === 127 ? 8 : shortLength === 126 ? 2 : 0);
  const size = maskAt + (second & 0x80 ? 4 : 0);
  if (bytes.length < size) return undefined;
  const payloadBytes =
    shortLength === 127 ? Number(bytes.readBigUInt64BE(2)) : shortLength === 126 ? bytes.readUInt16BE(2) : shortLength;
  return { opcode: first & 0x0f, size, payloadBytes, mask: bytes.subarray(maskAt, size) };
}
