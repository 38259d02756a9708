import type { Duplex } from 'node:stream';
import type { RequestHead } from './request-reader.ts';
import type { SocketCloses } from './socket-closes.ts';

/** A local server, as one of the browser's connections may use it. */
export interface LocalServer {
  /** The host and port that the connection was checked for. */
  authority: string;
  socketCloses: SocketCloses;
  /** Rejects if the request is blocked. Otherwise awaits `connect`, and records its failure as the request's. */
  admit(head: RequestHead, connect: () => Promise<unknown>): Promise<void>;
  /** Connects with the same protocols as the browser did, or rejects with `VersionMismatch`. */
  dial(): Promise<Duplex>;
}
