import { once } from 'node:events';
import { Writable, type Duplex } from 'node:stream';
import type { LocalServer } from './local-server.ts';
import { requestReader, type Segment } from './request-reader.ts';
import { resetWhenBroken } from './reset.ts';
import { VersionMismatch } from './server-protocols.ts';
import type { SocketTap } from './socket-closes.ts';

/** Makes Chromium send the request again on a new connection. */
const MISDIRECTED = 'HTTP/1.1 421 Misdirected Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n';

/**
 * Forwards HTTP/1.1 byte for byte. `client` is the `browser` connection, decrypted if it uses TLS. A blocked request
 * closes the connection, so a page cannot tell it from a closed port.
 */
export function forwardHttp1(browser: Duplex, client: Duplex, local: LocalServer): void {
  const read = requestReader();
  let server: Duplex | undefined;
  let tap: SocketTap | undefined;
  let isMisdirected = false;
  const closeAll = () => {
    for (const stream of [server, client, browser]) stream?.destroy();
  };

  async function connect(): Promise<void> {
    if (server) return;
    server = await local.dial();
    resetWhenBroken(browser, server);
    if (browser.destroyed) closeAll();
    else server.on('error', closeAll).pipe(client);
  }

  async function forward(segments: Segment[]): Promise<void> {
    for (const { head, bytes } of segments) {
      if (head) await local.admit(head, connect);
      tap?.fromPage(bytes);
      const socketKey = head?.headers.get('sec-websocket-key');
      if (socketKey) server?.on('data', (tap = local.socketCloses.tap(socketKey)).fromServer);
      if (server?.write(bytes) === false) await once(server, 'drain');
    }
  }

  function misdirect(error: unknown): void {
    if (!(error instanceof VersionMismatch)) throw error;
    isMisdirected = true;
    client.end(MISDIRECTED);
  }

  const requests = new Writable({
    write(chunk: Buffer, _, done) {
      // Chromium reads no response until it has sent the whole body.
      if (isMisdirected) return done();
      Promise.resolve(chunk)
        .then(read)
        .then(forward)
        .catch(misdirect)
        .then(() => done(), done);
    },
    // Chromium never half-closes a connection, so EOF means that it wants no more data.
    final: () => (server && !server.destroyed ? server.end(closeAll) : closeAll()),
  });
  browser.on('close', closeAll);
  client.on('error', closeAll).pipe(requests.on('error', closeAll));
}
