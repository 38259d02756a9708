import type { KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import { Writable, type Duplex } from 'node:stream';
import { requestReader, type Piece, type RequestHead } from './request-reader.ts';

const TLS_HANDSHAKE = 0x16;

export interface Checkpoint {
  key: KeyPairKeyObjectResult;
  /** Rejects unless this request may pass. `connect` gives the server, and dials it the first time. */
  admit(head: RequestHead, isSecure: boolean, connect: (dial: () => Promise<Duplex>) => Promise<void>): Promise<void>;
}

/**
 * Carries one connection to a local address, request by request. The server is not even dialled until a request has
 * been admitted. A refusal closes the connection, so a page cannot tell it from a port where nothing listens.
 */
export async function inspect(browser: Duplex, checkpoint: Checkpoint): Promise<void> {
  const isSecure = (await firstByte(browser)) === TLS_HANDSHAKE;
  const client = isSecure ? (await import('./tls.ts')).terminate(browser, checkpoint.key) : browser;
  const read = requestReader();
  let server: Duplex | undefined;
  const hangUp = () => {
    for (const stream of [server, client, browser]) stream?.destroy();
  };

  async function connect(dial: () => Promise<Duplex>): Promise<void> {
    if (server) return;
    server = (await dial()).on('error', hangUp);
    if (browser.destroyed) hangUp();
    else server.pipe(client);
  }

  async function forward(pieces: Piece[]): Promise<void> {
    for (const { head, bytes } of pieces) {
      if (head) await checkpoint.admit(head, isSecure, connect);
      if (server?.write(bytes) === false) await once(server, 'drain');
    }
  }

  const gate = new Writable({
    write(chunk: Buffer, _, done) {
      Promise.resolve(chunk)
        .then(read)
        .then(forward)
        .then(() => done(), done);
    },
    // Chromium never closes only its own half, so it wants nothing more.
    final: () => (server && !server.destroyed ? server.end(hangUp) : hangUp()),
  });
  browser.on('close', hangUp);
  client.on('error', hangUp).pipe(gate.on('error', hangUp));
}

/** A connection that Chromium opened ahead of need may stay silent, until Chromium closes it. */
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
