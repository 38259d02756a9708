import { onAbort } from '../../protocol/abort.ts';
import type { EventBus } from './event-bus.ts';

interface PendingReply<Payload, Answer> {
  payload: Payload;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/**
 * The calls that wait for an actor's reply. Only a call's id enters a chart; its payload (arguments, a result, a live
 * browser) stays here. A reply never overtakes the events that were sent before it.
 */
export class PendingReplies<Payload, Answer> {
  readonly #open = new Map<string, PendingReply<Payload, Answer>>();

  constructor(private readonly events: EventBus) {}

  wait(id: string, payload: Payload, signal: AbortSignal): Promise<Answer> {
    let stopListening: () => void;
    return new Promise<Answer>((resolve, reject) => {
      this.#open.set(id, { payload, resolve, reject });
      stopListening = onAbort(signal, (reason) => {
        this.#open.delete(id);
        reject(reason);
      });
    }).finally(() => stopListening());
  }

  /** Returns undefined once the call has been answered, or has stopped waiting. */
  payload(id: string): Payload | undefined {
    return this.#open.get(id)?.payload;
  }

  resolve(id: string, answer: Answer): void {
    this.#settle(id, (pending) => pending.resolve(answer));
  }

  reject(id: string, error: unknown): void {
    this.#settle(id, (pending) => pending.reject(error));
  }

  #settle(id: string, settle: (pending: PendingReply<Payload, Answer>) => void): void {
    const pending = this.#open.get(id);
    this.#open.delete(id);
    if (pending) void this.events.flush().then(() => settle(pending));
  }
}
