import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';

/** Rejects a WebSocket upgrade with an HTTP error, and closes the socket. */
export function refuseUpgrade(socket: Duplex, status: number, why = ''): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nconnection: close\r\n\r\n${why}`, () =>
    socket.destroy(),
  );
}
