import { onAbort } from '../../protocol/abort.ts';
import type { EventBus } from './event-bus.ts';

interface PendingReply<Payload, Answer> {
  payload: Payload;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/**
 * How a call waits for an actor. Only the ticket's id goes into a chart; what it stands for (arguments, a result, a live
 * browser) stays here. An answer never overtakes the letters that were sent before it.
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

  /** Nothing, once the ticket has been answered or its holder has stopped waiting. */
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
