import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { CLOSED, PAIRING_MS } from '../../../protocol/extension.ts';
import { refuseUpgrade } from '../../../protocol/transport/upgrade.ts';
import { MAX_MESSAGE_BYTES } from '../../../protocol/transport/cdp-framing.ts';
import { pair, type Paired, type PairingTerms } from './pairing.ts';

const MAX_UNPAIRED_SOCKETS = 16;
const MAX_UNPAIRED_BYTES = 4_096;

/** A browser sets this header itself, so no web page can give an extension's. */
const EXTENSION_ORIGIN = /^chrome-extension:\/\/[a-p]{32}$/;

interface ListenerOptions extends PairingTerms {
  path: string;
  /** Whether an extension is paired now. A newcomer never displaces it. */
  isTaken: () => boolean;
  onPaired: (socket: WebSocket, paired: Paired) => void;
  /** With the code that the socket was closed with. */
  onRefused: (code: number) => void;
}

/** Listens on loopback for the extension, and passes on only a socket whose peer has proved that it has the key. */
export async function listen(options: ListenerOptions): Promise<{ close(): void }> {
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_MESSAGE_BYTES });
  const unpaired = new Set<Duplex>();
  const server = createServer((_, response) => response.writeHead(404, { connection: 'close' }).end());

  server.on('connection', (stream) => {
    // Evict the oldest, so that silent sockets cannot keep the extension out.
    const [oldest] = unpaired;
    if (oldest && unpaired.size >= MAX_UNPAIRED_SOCKETS && unpaired.delete(oldest)) oldest.destroy();
    unpaired.add(stream.on('error', () => stream.destroy()));
    const timer = setTimeout(() => unpaired.has(stream) && stream.destroy(), 2 * PAIRING_MS).unref();
    stream.on('close', () => {
      clearTimeout(timer);
      unpaired.delete(stream);
    });
  });

  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    if (request.url !== options.path) return refuseUpgrade(stream, 404);
    if (!EXTENSION_ORIGIN.test(request.headers.origin ?? '')) return refuseUpgrade(stream, 403);
    sockets.handleUpgrade(request, stream, head, (socket) => {
      let bytes = 0;
      const meter = (chunk: Buffer) => {
        if ((bytes += chunk.length) > MAX_UNPAIRED_BYTES) stream.destroy();
      };
      stream.on('data', meter);
      socket.on('error', () => socket.terminate());
      pair(socket, options, (outcome) => {
        if (typeof outcome === 'number') {
          options.onRefused(outcome);
          return socket.close(Object.values<number>(CLOSED).includes(outcome) ? outcome : undefined);
        }
        if (options.isTaken()) return socket.close(CLOSED.busy);
        unpaired.delete(stream.off('data', meter));
        socket.send(outcome.proof);
        options.onPaired(socket, outcome);
      });
    });
  });

  await once(server.listen(options.port, '127.0.0.1'), 'listening');
  return {
    close() {
      server.close();
      for (const stream of unpaired) stream.destroy();
    },
  };
}
