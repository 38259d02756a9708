import type { KeyPairKeyObjectResult } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { forwardHttp1 } from './http1-forwarding.ts';
import type { LocalServer } from './local-server.ts';
import type { RequestHead } from './request-reader.ts';
import { versionOf, VersionMismatch, type HttpVersion, type ServerProtocols } from './server-protocols.ts';
import type { SocketCloses } from './socket-closes.ts';

const TLS_HANDSHAKE = 0x16;

interface RequestInspector {
  key: KeyPairKeyObjectResult;
  authority: string;
  protocols: ServerProtocols;
  socketCloses: SocketCloses;
  admit(head: RequestHead, isSecure: boolean, connect: () => Promise<unknown>): Promise<void>;
  /** Uses TLS if `alpn` is given. */
  dial(alpn?: HttpVersion[]): Promise<Duplex>;
}

/** Forwards one connection to a local address, checking each request. The server is not dialled until one is allowed. */
export async function inspect(browser: Duplex, inspector: RequestInspector): Promise<void> {
  if ((await firstByte(browser)) === TLS_HANDSHAKE)
    return inspectTls(browser, inspector).catch(() => void browser.destroy());
  forwardHttp1(browser, browser, {
    authority: inspector.authority,
    socketCloses: inspector.socketCloses,
    admit: (head, connect) => inspector.admit(head, false, connect),
    dial: () => inspector.dial(),
  });
}

async function inspectTls(browser: Duplex, inspector: RequestInspector): Promise<void> {
  const [{ terminate }, { forwardHttp2 }] = await Promise.all([import('./tls.ts'), import('./http2-forwarding.ts')]);
  if (browser.destroyed) return;
  const preferred = () => inspector.protocols.expected(inspector.authority);
  terminate(browser, inspector.key, preferred, (client, offersHttp2) => {
    const version = versionOf(client.on('error', () => client.destroy()));
    const server = secureServer(browser, inspector, version, offersHttp2);
    if (version === 'h2') forwardHttp2(client, server);
    else forwardHttp1(browser, client, server);
  });
}

function secureServer(
  browser: Duplex,
  inspector: RequestInspector,
  version: HttpVersion,
  offersHttp2: boolean,
): LocalServer {
  const { authority, protocols } = inspector;
  // Chromium retries a 421 only once, so it must not find another idle HTTP/1.1 connection to retry on.
  const stopWatching =
    version === 'h2' || !offersHttp2 ? undefined : protocols.onChange(authority, () => browser.destroy());
  browser.once('close', () => stopWatching?.());

  return {
    authority,
    socketCloses: inspector.socketCloses,
    admit(head, connect) {
      stopWatching?.();
      return inspector.admit(head, true, connect);
    },
    async dial() {
      // A WebSocket's connection offers only HTTP/1.1, and says nothing about what else the server speaks.
      if (!offersHttp2) return inspector.dial(['http/1.1']);
      const socket = await inspector.dial(['h2', 'http/1.1']);
      protocols.record(authority, versionOf(socket));
      if (versionOf(socket) === version) return socket;
      socket.on('error', () => socket.destroy()).end(() => socket.destroy());
      throw new VersionMismatch();
    },
  };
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
