/** A page can make Chromium send a message of any size, which must not exhaust the host's memory. */
export const MAX_MESSAGE_BYTES = 96 * 1024 * 1024;

export const TOO_LARGE = 'The reply is too large';

const HEAD_BYTES = 128;

/**
 * Takes chunks of NUL-delimited JSON. An oversized reply becomes an error reply, and an oversized event is dropped.
 * The event of a paused request keeps its id, since a large upload would otherwise never be resumed.
 */
export function messageReader(deliver: (message: unknown) => void, maxBytes = MAX_MESSAGE_BYTES) {
  let parts: Buffer[] = [];
  let bytes = 0;

  function keep(part: Buffer): void {
    bytes += part.length;
    parts.push(part);
    if (bytes > maxBytes) parts = [Buffer.concat(parts, Math.min(bytes, HEAD_BYTES))];
  }

  function finish(): void {
    const text = Buffer.concat(parts).toString();
    const isWhole = bytes <= maxBytes;
    parts = [];
    bytes = 0;
    if (isWhole) return deliver(JSON.parse(text));
    const id = /^\{"id":(\d+)/.exec(text)?.[1];
    if (id) deliver({ id: Number(id), error: { message: TOO_LARGE } });
    const [, method, requestId] = /^\{"method":"(Fetch\.\w+)","params":\{"requestId":"([^"]+)"/.exec(text) ?? [];
    if (method) deliver({ method, params: { requestId } });
  }

  return (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      keep(chunk.subarray(start, end));
      finish();
      start = end + 1;
    }
    if (start < chunk.length) keep(chunk.subarray(start));
  };
}
