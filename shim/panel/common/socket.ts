const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5_000;
/** With more than this buffered, the peer has stopped reading, so the socket reconnects. */
const MAX_UNSENT_BYTES = 32 * 2 ** 20;

interface Listener {
  received(data: string | Blob): void;
  /** `failures` counts the attempts since one last succeeded. */
  lost(failures: number): void;
}

/** A WebSocket that reconnects. Messages sent while it is disconnected are dropped: stale input is worse than none. */
export class Socket {
  #socket: WebSocket | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;

  constructor(
    private readonly address: () => string,
    private readonly listener: Listener,
  ) {
    this.#dial();
  }

  /** Returns false if the socket is not open. */
  send(message: object): boolean {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return false;
    socket.send(JSON.stringify(message));
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.close();
    return true;
  }

  close(): void {
    clearTimeout(this.#retry);
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #dial(): void {
    const socket = (this.#socket = new WebSocket(this.address()));
    socket.onmessage = ({ data }: MessageEvent<string | Blob>) => {
      this.#failures = 0;
      this.listener.received(data);
    };
    socket.onclose = () => {
      this.#retry = setTimeout(() => this.#dial(), Math.min(FIRST_RETRY_MS * 2 ** this.#failures, LAST_RETRY_MS));
      this.listener.lost((this.#failures += 1));
    };
  }
}
