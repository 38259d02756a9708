// The browser's TLS handshake picks the HTTP version (ALPN) before its first request, but a local server is not dialled
// until a request is allowed. So the proxy assumes HTTP/2, and has the browser retry if the server disagrees.
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { BoundedMap } from '../../../protocol/bounded-map.ts';

const MAX_SERVERS = 1_024;

export type HttpVersion = 'h2' | 'http/1.1';

export const versionOf = (socket: Duplex): HttpVersion =>
  'alpnProtocol' in socket && socket.alpnProtocol === 'h2' ? 'h2' : 'http/1.1';

/** The server speaks another HTTP version than the browser's connection. It has not been sent the request. */
export class VersionMismatch extends Error {
  constructor() {
    super('the server changed its HTTP version; try again');
  }
}

/** The HTTP version that each local https server last chose, keyed by host and port. */
export class ServerProtocols {
  readonly #versions = new BoundedMap<string, HttpVersion>(MAX_SERVERS);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  expected(authority: string): HttpVersion {
    return this.#versions.get(authority) ?? 'h2';
  }

  record(authority: string, version: HttpVersion): void {
    if (version === this.expected(authority)) return;
    this.#versions.set(authority, version);
    this.#changes.emit(authority);
  }

  /** Returns a function that removes the listener. */
  onChange(authority: string, listener: () => void): () => void {
    this.#changes.on(authority, listener);
    return () => this.#changes.off(authority, listener);
  }
}
