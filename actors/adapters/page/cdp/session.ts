import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** Any source of the DevTools protocol. */
export interface Transport {
  request<Result>(
    method: string,
    params: object | undefined,
    sessionId: string | undefined,
  ): { reply: Promise<Result>; abandon: (reason: string) => void };
}

/** Many parts of a tab follow its navigations, and Node warns of a leak from ten listeners on. */
const MAX_LISTENERS = 30;

export const SESSION_CLOSED = 'The target has closed';

/** Turns a failure into undefined, for a command whose page, frame or node may have gone meanwhile. */
export const optional = <Value>(reply: Promise<Value>): Promise<Value | undefined> => reply.catch(() => undefined);

/** A typed CDP session with one target: the browser, a tab, an out-of-process frame or a worker. */
export class Session {
  readonly #events = new EventEmitter().setMaxListeners(MAX_LISTENERS);
  readonly #unanswered = new Set<(reason: string) => void>();
  readonly #children = new Set<Session>();
  readonly #family: Map<string | undefined, Session>;
  #closed = false;

  constructor(
    private readonly transport: Transport,
    private readonly id?: string,
    private readonly parent?: Session,
  ) {
    this.#family = parent ? parent.#family : new Map<string | undefined, Session>();
    this.#family.set(id, this);
    this.on('Target.detachedFromTarget', ({ sessionId }) => this.#family.get(sessionId)?.close());
  }

  get closed(): boolean {
    return this.#closed;
  }

  async send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']> {
    if (this.#closed) throw new Error(SESSION_CLOSED);
    const { reply, abandon } = this.transport.request<Commands[Method]['returnType']>(method, params, this.id);
    this.#unanswered.add(abandon);
    try {
      return await reply;
    } finally {
      this.#unanswered.delete(abandon);
    }
  }

  /** Sends a command, and ignores its reply or failure. */
  sendMayFail<Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void {
    void optional(this.send(method, ...params));
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name][0]) => void): () => void {
    this.#events.on(name, listener);
    return () => this.#events.off(name, listener);
  }

  /** Untyped access for the DevTools bridge: subscribes to every event, and returns a function that sends commands. */
  relay(listener: (method: string, params: unknown) => void): (method: string, params?: object) => Promise<unknown> {
    this.#events.on('*', listener);
    return (method, params) => this.send(method as keyof Commands, params);
  }

  onClose(listener: () => void): void {
    this.#events.once('close', listener);
  }

  child(sessionId: string): Session {
    const child = new Session(this.transport, sessionId, this);
    this.#children.add(child);
    return child;
  }

  route(sessionId: string | undefined, method: string, params: unknown): void {
    const session = this.#family.get(sessionId);
    if (!session) return;
    session.#events.emit(method, params);
    session.#events.emit('*', method, params);
  }

  /** Rejects the pending commands. Chromium never replies to those sent before a target crashed or closed. */
  abandonCommands(): void {
    for (const abandon of this.#unanswered) abandon(SESSION_CLOSED);
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#family.delete(this.id);
    if (this.parent) this.parent.#children.delete(this);
    this.#events.emit('close');
    this.#events.removeAllListeners();
    for (const child of this.#children) child.close();
    this.abandonCommands();
  }
}
