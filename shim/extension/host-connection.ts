import {
  PAIRING_MS,
  parseMessage,
  PING_EVERY_MS,
  toExtension,
  type FromExtension,
  type ToExtension,
} from '../../protocol/extension.ts';
import { pair, statusAfter } from './pairing.ts';
import type { ConnectionStatus, Saved } from './state.ts';

const RECONNECT_MS = 2_000;

/** An unauthenticated peer that sends more messages than this is disconnected. */
const MAX_EARLY_MESSAGES = 16;

interface ConnectionListeners {
  onStatus: (status: ConnectionStatus) => void;
  /** Called only once the host has proved that it holds the pairing key. */
  onMessage: (message: ToExtension) => void;
}

/** Chromium lists each refused WebSocket under the extension's Errors, and no failed fetch. So a fetch tries first. */
const listensAt = (url: string): Promise<boolean> =>
  fetch(url.replace(/^ws/, 'http'), {
    method: 'HEAD',
    mode: 'no-cors',
    credentials: 'omit',
    signal: AbortSignal.timeout(PAIRING_MS),
  }).then(
    () => true,
    () => false,
  );

/** The WebSocket to the host. It keeps reconnecting, as the host listens only while an agent wants this browser. */
export class HostConnection {
  #socket: WebSocket | undefined;
  #isPaired = false;
  #isClosed = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly saved: Saved,
    private readonly listeners: ConnectionListeners,
  ) {
    void this.#dial();
  }

  send(message: FromExtension): void {
    if (this.#isPaired) this.#socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.#isClosed = true;
    this.#isPaired = false;
    clearTimeout(this.#timer);
    this.#socket?.close();
  }

  async #dial(): Promise<void> {
    const isListening = await listensAt(this.saved.url);
    if (this.#isClosed) return;
    this.#setStatus(isListening ? await this.#converse() : 'waiting');
    this.#dialLater();
  }

  #dialLater(): void {
    if (this.#isClosed) return;
    // Any call to the browser keeps the service worker alive for the next try.
    void chrome.runtime.getPlatformInfo();
    this.#timer = setTimeout(() => void this.#dial(), RECONNECT_MS);
  }

  /** Resolves when the socket has closed, with the status that this leaves. */
  async #converse(): Promise<ConnectionStatus> {
    const socket = (this.#socket = new WebSocket(this.saved.url));
    const closed = new Promise<number>((resolve) => socket.addEventListener('close', ({ code }) => resolve(code)));
    const early: string[] = [];
    let arrived = (): void => undefined;
    socket.addEventListener('message', ({ data }) => {
      if (this.#isPaired) return this.#receive(data);
      if (early.push(String(data)) > MAX_EARLY_MESSAGES) socket.close();
      arrived();
    });
    const next = async () => {
      if (early.length === 0) await Promise.race([closed, new Promise<void>((resolve) => (arrived = resolve))]);
      return early.shift();
    };

    const outcome = await pair(socket, this.saved.key, next);
    if (outcome === 'connected' && socket.readyState === WebSocket.OPEN) {
      this.#isPaired = true;
      this.#setStatus('connected');
      for (const data of early.splice(0)) this.#receive(data);
    }
    const pinging = setInterval(() => this.send({ type: 'ping' }), PING_EVERY_MS);
    const code = await closed;
    clearInterval(pinging);
    this.#isPaired = false;
    return outcome && outcome !== 'connected' ? outcome : statusAfter(code);
  }

  #setStatus(status: ConnectionStatus): void {
    if (!this.#isClosed) this.listeners.onStatus(status);
  }

  #receive(data: unknown): void {
    const message = parseMessage(toExtension, data);
    if (message && !this.#isClosed) this.listeners.onMessage(message);
  }
}
