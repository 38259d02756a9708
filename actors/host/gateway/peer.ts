import type { RawData, WebSocket } from 'ws';

/** A reader that falls this far behind is cut off, and may connect again. */
const MAX_UNSENT_BYTES = 64 * 2 ** 20;
const POLICY_VIOLATION = 1008;

const textOf = (data: RawData) =>
  (Array.isArray(data) ? Buffer.concat(data) : Buffer.isBuffer(data) ? data : Buffer.from(data)).toString();

/** The other end of one WebSocket. */
export class Peer {
  /** Aborts when the socket has closed. */
  readonly signal: AbortSignal;

  constructor(private readonly socket: WebSocket) {
    const gone = new AbortController();
    this.signal = gone.signal;
    socket.on('error', () => socket.terminate()).on('close', () => gone.abort());
  }

  /** A message that `receive` cannot parse ends the conversation. */
  listen(receive: (text: string) => void): void {
    this.socket.on('message', (data) => {
      try {
        receive(textOf(data));
      } catch {
        this.socket.close(
          POLICY_VIOLATION,
          'That is no message of this version of Porthole. Use one version at both ends.',
        );
      }
    });
  }

  /** Resolves once it has left, or the socket has gone. */
  send(data: string | Uint8Array): Promise<void> {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    return new Promise((resolve) => this.socket.send(data, () => resolve()));
  }

  /** The browser itself answers pings, even for a hidden page whose timers it holds back. */
  heartbeat(everyMs: number, alive: () => void): void {
    const timer = setInterval(() => this.socket.ping(), everyMs).unref();
    this.socket.on('pong', alive).on('close', () => clearInterval(timer));
  }

  close(): void {
    this.socket.close();
  }
}
