import type { KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import { Writable, type Duplex } from 'node:stream';
import { requestReader, type Segment, type RequestHead } from './request-reader.ts';

const TLS_HANDSHAKE = 0x16;

export interface RequestInspector {
  key: KeyPairKeyObjectResult;
  /**
   * Rejects if the request is blocked. Otherwise calls `connect`, which dials the server if it is not yet connected.
   */
  admit(head: RequestHead, isSecure: boolean, connect: (dial: () => Promise<Duplex>) => Promise<void>): Promise<void>;
}

/**
 * Forwards one connection to a local address, checking each request. The server is not dialled until a request is
 * allowed. A blocked request closes the connection, so a page cannot tell it from a closed port.
 */
export async function inspect(browser: Duplex, inspector: RequestInspector): Promise<void> {
  const isSecure = (await firstByte(browser)) === TLS_HANDSHAKE;
  const client = isSecure ? (await import('./tls.ts')).terminate(browser, inspector.key) : browser;
  const read = requestReader();
  let server: Duplex | undefined;
  const closeAll = () => {
    for (const stream of [server, client, browser]) stream?.destroy();
  };

  async function connect(dial: () => Promise<Duplex>): Promise<void> {
    if (server) return;
    server = (await dial()).on('error', closeAll);
    if (browser.destroyed) closeAll();
    else server.pipe(client);
  }

  async function forward(segments: Segment[]): Promise<void> {
    for (const { head, bytes } of segments) {
      if (head) await inspector.admit(head, isSecure, connect);
      if (server?.write(bytes) === false) await once(server, 'drain');
    }
  }

  const requests = new Writable({
    write(chunk: Buffer, _, done) {
      Promise.resolve(chunk)
        .then(read)
        .then(forward)
        .then(() => done(), done);
    },
    // Chromium never half-closes a connection, so EOF means that it wants no more data.
    final: () => (server && !server.destroyed ? server.end(closeAll) : closeAll()),
  });
  browser.on('close', closeAll);
  client.on('error', closeAll).pipe(requests.on('error', closeAll));
}

/** Peeks at the first byte. A preconnected socket may stay silent until Chromium closes it. */
function firstByte(browser: Duplex): Promise<number | undefined> {
  return new Promise((resolve) => {
    const peek = (chunk: Buffer) => {
      browser.off('end', drop).pause().unshift(chunk);
      resolve(chunk[0]);
    };
    const drop = () => browser.destroy();
    browser.once('data', peek).once('end', drop).resume();
  });
}
