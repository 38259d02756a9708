import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';

/** Answers a request for a WebSocket with an HTTP error, and hangs up. */
export function refuseUpgrade(socket: Duplex, status: number, why = ''): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nconnection: close\r\n\r\n${why}`, () =>
    socket.destroy(),
  );
}
