import type { HostEvent } from '../../../protocol/embedding.ts';
import type { AppReply, HostTransport, HostRequest, TimelineRequest } from '../../../protocol/host-requests.ts';
import type { TimelineUpdate } from '../../../protocol/timeline.ts';
import { Socket } from '../common/socket.ts';

const TOKEN_KEY = 'porthole-token';
const REPLY_TIMEOUT_MS = 30_000;

interface Listener {
  /** Called on each new connection. The host then sends its whole state again. */
  welcomed(workspace: string): void;
  timeline(update: TimelineUpdate): void;
  lost(failures: number): void;
}

/** Moves the token from the URL, where it could be seen and shared, to session storage, where it survives a reload. */
export function takeToken(): string | null {
  if (location.hash) sessionStorage.setItem(TOKEN_KEY, location.hash.slice(1));
  history.replaceState(null, '', location.pathname);
  return sessionStorage.getItem(TOKEN_KEY);
}

/** Carries the embedding API over a WebSocket to the host that served this page. */
export class AppTransport implements HostTransport {
  readonly #socket: Socket;
  readonly #waiting = new Map<number, (reply: { value?: unknown; problem?: string }) => void>();
  readonly #listeners = new Set<(event: HostEvent) => void>();
  #lastId = 0;

  constructor(private readonly listener: Listener) {
    this.#socket = new Socket(() => `ws://${location.host}/app/${encodeURIComponent(takeToken() ?? '')}`, {
      received: (data) => typeof data === 'string' && this.#receive(JSON.parse(data) as AppReply),
      lost: (failures) => {
        for (const settle of this.#waiting.values()) settle({ problem: 'The connection to Porthole was lost.' });
        listener.lost(failures);
      },
    });
  }

  ask(request: HostRequest | TimelineRequest): Promise<unknown> {
    const id = (this.#lastId += 1);
    return new Promise((resolve, reject) => {
      const settle = ({ value, problem }: { value?: unknown; problem?: string }) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (problem) reject(new Error(problem));
        else resolve(value);
      };
      const timer = setTimeout(() => settle({ problem: 'Porthole does not answer. Try again.' }), REPLY_TIMEOUT_MS);
      this.#waiting.set(id, settle);
      if (!this.#socket.send({ id, request })) settle({ problem: 'Porthole is not connected. Try again in a moment.' });
    });
  }

  listen(listener: (event: HostEvent) => void, signal: AbortSignal): void {
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener));
  }

  #receive(reply: AppReply): void {
    if (reply.type === 'reply') return this.#waiting.get(reply.id)?.(reply);
    if (reply.type === 'event') return this.#listeners.forEach((listener) => listener(reply.event));
    if (reply.type === 'timeline') return this.listener.timeline(reply.update);
    sessionStorage.setItem(TOKEN_KEY, reply.token);
    this.listener.welcomed(reply.workspace);
  }
}
