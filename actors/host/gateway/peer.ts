import type { RawData, WebSocket } from 'ws';

/** Backpressure limit: a client with this much unsent data is disconnected, and may reconnect. */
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

  /** Closes the socket if `receive` throws on a message. */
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

  /** Resolves once the data has been written, or the socket has closed. */
  send(data: string | Uint8Array): Promise<void> {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    return new Promise((resolve) => this.socket.send(data, () => resolve()));
  }

  /** Uses WebSocket pings, which the browser answers even for a hidden page whose timers it throttles. */
  heartbeat(everyMs: number, alive: () => void): void {
    const timer = setInterval(() => this.socket.ping(), everyMs).unref();
    this.socket.on('pong', alive).on('close', () => clearInterval(timer));
  }

  close(): void {
    this.socket.close();
  }
}
