import { once } from 'node:events';
import {
  connect,
  constants,
  performServerHandshake,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type IncomingHttpHeaders,
  type ServerHttp2Session,
  type ServerHttp2Stream,
  type Settings,
} from 'node:http2';
import type { Duplex } from 'node:stream';
import { ignore } from '../../../protocol/abort.ts';
import { relayStream } from './http2-stream.ts';
import type { LocalServer } from './local-server.ts';
import type { RequestHead } from './request-reader.ts';
import { VersionMismatch } from './server-protocols.ts';
import { authorityOf, destinationOf } from './socks.ts';

const SETTINGS_TIMEOUT_MS = 30_000;
const MAX_HEADER_BYTES = 256 * 1024;
/** Chromium opens no more than this on one connection. */
const MAX_STREAMS = 256;
/** The flow-control windows. A stream whose reader is slow buffers one window, and then its sender waits. */
const STREAM_WINDOW_BYTES = 256 * 1024;
const SESSION_WINDOW_BYTES = 4 * 2 ** 20;

const SETTINGS: Settings = { initialWindowSize: STREAM_WINDOW_BYTES, maxHeaderListSize: MAX_HEADER_BYTES };
/** `maxSessionMemory` is in megabytes. Each cookie counts as a header. */
const LIMITS = { maxSessionMemory: 128, maxHeaderListPairs: 2_048, maxSendHeaderBlockLength: MAX_HEADER_BYTES };

/**
 * Forwards the streams of one HTTP/2 connection to one connection to the server, checking each. A blocked request
 * resets only its own stream, as it does if the port is closed, since pages of any origin may share the connection.
 */
export function forwardHttp2(client: Duplex, local: LocalServer): void {
  const settings = { ...SETTINGS, maxConcurrentStreams: MAX_STREAMS };
  const browser = performServerHandshake(client, { ...LIMITS, settings });
  browser.on('error', () => client.destroy()).setLocalWindowSize(SESSION_WINDOW_BYTES);
  client.on('end', () => client.destroy());
  const relayed = new Set<ClientHttp2Stream>();
  let connecting: Promise<ClientHttp2Session> | undefined;
  const connectOnce = () =>
    (connecting ??= connectFor(browser, local, relayed).catch((error: unknown) => {
      browser.close();
      throw error;
    }));

  async function forward(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    if (!isAddressedTo(local.authority, headers)) return stream.respond({ ':status': 421 }, { endStream: true });
    await local.admit(headOf(headers), connectOnce);
    const server = await connectOnce();
    if (stream.closed || stream.destroyed) return;
    if (browser.closed || server.closed || server.destroyed) return stream.close(constants.NGHTTP2_REFUSED_STREAM);
    const request = relayStream(stream, headers, server);
    relayed.add(request.once('close', () => relayed.delete(request)));
  }

  browser.on('stream', (stream, headers) => {
    // A stream that fails is destroyed, and `relayStream` passes that on when it closes.
    stream.on('error', ignore);
    forward(stream, headers).catch((error: unknown) => {
      // Chromium retries a refused stream, whatever its method, since the server has not seen it.
      stream.close(error instanceof VersionMismatch ? constants.NGHTTP2_REFUSED_STREAM : constants.NGHTTP2_CANCEL);
    });
  });
}

/** Opens the server's session, which ends together with the browser's. */
async function connectFor(
  browser: ServerHttp2Session,
  local: LocalServer,
  relayed: Set<ClientHttp2Stream>,
): Promise<ClientHttp2Session> {
  const socket = await local.dial();
  const settings = { ...SETTINGS, enablePush: false };
  const server = connect(`https://${local.authority}`, { ...LIMITS, settings, createConnection: () => socket });
  const gone = new AbortController();
  const drain = () => browser.close();
  const drop = () => {
    server.destroy();
    socket.destroy();
  };
  server.on('error', drain).on('goaway', drain).on('close', drain);
  server.once('close', () => gone.abort());
  browser.once('close', drop);
  // The socket allows half-open connections, so Node does not end the session. Complete responses may still be unread.
  socket.once('end', () => {
    gone.abort();
    drain();
    for (const stream of relayed) if (!stream.closed) stream.destroy(new Error('the server closed the connection'));
  });
  try {
    if (browser.destroyed) throw new Error('the browser closed the connection');
    await once(server, 'remoteSettings', {
      signal: AbortSignal.any([gone.signal, AbortSignal.timeout(SETTINGS_TIMEOUT_MS)]),
    });
    server.setLocalWindowSize(SESSION_WINDOW_BYTES);
    // Without this setting, Chromium opens an HTTP/1.1 connection for each WebSocket (RFC 8441).
    if (server.remoteSettings.enableConnectProtocol) browser.settings({ enableConnectProtocol: true });
    return server;
  } catch (cause) {
    drop();
    throw new Error('the server did not start HTTP/2', { cause });
  }
}

/** Only the connection's own host and port were checked, so a request for any other is not forwarded. */
function isAddressedTo(authority: string, headers: IncomingHttpHeaders): boolean {
  const { ':scheme': scheme, ':authority': named = '', ':path': path, host = named } = headers;
  if (scheme !== 'https' || !path?.startsWith('/') || host !== named || /[@/\\?#]/.test(named)) return false;
  return URL.canParse(`https://${named}`) && authorityOf(destinationOf(new URL(`https://${named}`))) === authority;
}

function headOf(headers: IncomingHttpHeaders): RequestHead {
  const { ':method': method = '', ':path': path = '', ':protocol': protocol } = headers;
  const fields = Object.entries(headers).map(([name, value]) => [name, String(value)] as const);
  // A WebSocket is checked as the GET that opens it over HTTP/1.1.
  return { method: protocol === 'websocket' ? 'GET' : method, path, headers: new Map(fields) };
}
