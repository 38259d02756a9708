// Splits the bytes that Chromium sends over one HTTP/1.1 connection into requests. No byte is changed, since a dev
// server must see exactly what the browser sent. Responses are not parsed.

const MAX_HEAD_BYTES = 256 * 1024;
const END_OF_HEAD = '\r\n\r\n';
const REQUEST_LINE = /^([\w!#$%&'*+.^`|~-]+) (\/\S*) HTTP\/1\.[01]$/;

export interface RequestHead {
  method: string;
  path: string;
  /** Keyed by lower-case name. */
  headers: Map<string, string>;
}

/** A connection's segments, concatenated, are all of its bytes. A segment with a `head` holds exactly that head. */
export interface Segment {
  bytes: Buffer;
  head?: RequestHead;
}

/** Returns an incremental parser, which throws on anything but HTTP/1.1 as Chromium sends it. */
export function requestReader(): (chunk: Buffer) => Segment[] {
  let partial: Buffer | undefined;
  let bodyBytesLeft = 0;

  return (chunk) => {
    const segments: Segment[] = [];
    let rest = partial ? Buffer.concat([partial, chunk]) : chunk;
    partial = undefined;
    while (rest.length > 0) {
      if (bodyBytesLeft > 0) {
        const bytes = rest.subarray(0, Math.min(bodyBytesLeft, rest.length));
        segments.push({ bytes });
        bodyBytesLeft -= bytes.length;
        rest = rest.subarray(bytes.length);
        continue;
      }
      const end = rest.indexOf(END_OF_HEAD);
      if ((end < 0 ? rest.length : end) > MAX_HEAD_BYTES) throw new Error('the request has too many headers');
      if (end < 0) {
        partial = rest;
        break;
      }
      const head = parseHead(rest.toString('latin1', 0, end));
      segments.push({ bytes: rest.subarray(0, end + END_OF_HEAD.length), head });
      bodyBytesLeft = bodyBytesOf(head);
      rest = rest.subarray(end + END_OF_HEAD.length);
    }
    return segments;
  };
}

function parseHead(text: string): RequestHead {
  const [first = '', ...lines] = text.split('\r\n');
  const [, method, path] = REQUEST_LINE.exec(first) ?? [];
  if (!method || !path) throw new Error('only HTTP goes to a local address');
  const headers = new Map<string, string>();
  for (const line of lines) {
    const colon = line.indexOf(':');
    if (colon < 1) throw new Error('the request has a broken header');
    const [name, value] = [line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim()];
    const earlier = headers.get(name);
    headers.set(name, earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return { method, path, headers };
}

function bodyBytesOf({ headers }: RequestHead): number {
  // No page can set this header. Chromium does for a WebSocket, which then has the connection to itself.
  if (headers.has('upgrade')) return Infinity;
  const length = headers.get('content-length') ?? '0';
  // Chromium streams a body of unknown length only over HTTP/2.
  if (headers.has('transfer-encoding') || !/^\d{1,15}$/.test(length)) throw new Error('the body has no clear length');
  return Number(length);
}
