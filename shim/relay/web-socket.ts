// A relay over a WebSocket, for a remote machine that has no ssh.
import { once } from 'node:events';
import { createServer as createPlainServer, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Duplex } from 'node:stream';
import { createWebSocketStream, WebSocket, WebSocketServer } from 'ws';
import { ignore } from '../../protocol/abort.ts';
import { messageOf, PortholeError, systemCodeOf } from '../../protocol/errors.ts';
import { isLoopbackName, listenAt, type ListenAddress } from '../../protocol/transport/listen.ts';
import { bearsToken } from '../../protocol/config/token.ts';
import { refuseUpgrade } from '../../protocol/transport/upgrade.ts';

const HANDSHAKE_TIMEOUT_MS = 10_000;
const MAX_CONNECTIONS = 32;
const SOCKET_OPTIONS = { maxPayload: 2 ** 20, perMessageDeflate: false };

export async function dialWebSocket(url: URL, token: string, ca: string | undefined): Promise<Duplex> {
  const headers = { authorization: `Bearer ${token}` };
  const socket = new WebSocket(url, { ...SOCKET_OPTIONS, headers, ca, handshakeTimeout: HANDSHAKE_TIMEOUT_MS });
  const stream = streamOf(socket);
  await once(socket, 'open').catch((error: unknown) => {
    if (messageOf(error).endsWith(' 401')) {
      throw new PortholeError(
        'BLOCKED_BY_POLICY',
        `${url.host} refuses this token. Copy it from its file there again.`,
      );
    }
    if (!/CERT|SIGNATURE/.test(systemCodeOf(error) ?? '')) throw error;
    const advice = 'If its certificate is your own, name the file with --ca.';
    throw new PortholeError('BLOCKED_BY_POLICY', `${url.host} cannot be trusted: ${messageOf(error)}. ${advice}`);
  });
  return stream;
}

interface ListenerOptions {
  address: ListenAddress;
  tls: { cert: string; key: string } | undefined;
  /** Called for each connection, so that deleting the token's file takes effect at once. */
  token: () => string;
  onDesktop: (stream: Duplex) => void;
}

export async function listenForDesktops({ address, tls, token, onDesktop }: ListenerOptions): Promise<Server> {
  if (!tls && !isLoopbackName(address.host)) {
    throw new PortholeError('BLOCKED_BY_POLICY', 'Off loopback, a relay needs TLS. Add --cert FILE and --key FILE.');
  }
  const server = tls ? secureServer(tls) : createPlainServer();
  const sockets = new WebSocketServer({ ...SOCKET_OPTIONS, noServer: true });
  server.maxConnections = MAX_CONNECTIONS;
  server.setTimeout(HANDSHAKE_TIMEOUT_MS);
  server.on('request', (_, response) => response.writeHead(426, { connection: 'close' }).end());
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', ignore);
    if (bearsToken(request, token())) sockets.handleUpgrade(request, socket, head, (ws) => onDesktop(streamOf(ws)));
    else refuseUpgrade(socket, 401);
  });
  return listenAt(server, address);
}

function secureServer(tls: { cert: string; key: string }): Server {
  try {
    return createSecureServer({ ...tls, handshakeTimeout: HANDSHAKE_TIMEOUT_MS });
  } catch (error) {
    const advice = 'Give a PEM certificate, and its key.';
    throw new PortholeError('INVALID_ARGUMENT', `--cert and --key cannot be used: ${messageOf(error)}. ${advice}`);
  }
}

function streamOf(socket: WebSocket): Duplex {
  const stream = createWebSocketStream(socket).on('error', ignore);
  return stream.once('end', () => stream.destroy());
}
