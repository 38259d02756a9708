import { onAbort } from '../../protocol/abort.ts';
import type { Post } from './event-bus.ts';

interface Ticket<Parcel, Answer> {
  parcel: Parcel;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/**
 * How a call waits for an actor. Only the ticket's id goes into a chart; what it stands for (arguments, a result, a live
 * browser) stays here. An answer never overtakes the letters that were sent before it.
 */
export class Tickets<Parcel, Answer> {
  readonly #open = new Map<string, Ticket<Parcel, Answer>>();

  constructor(private readonly post: Post) {}

  wait(id: string, parcel: Parcel, signal: AbortSignal): Promise<Answer> {
    let stopListening: () => void;
    return new Promise<Answer>((resolve, reject) => {
      this.#open.set(id, { parcel, resolve, reject });
      stopListening = onAbort(signal, (reason) => {
        this.#open.delete(id);
        reject(reason);
      });
    }).finally(() => stopListening());
  }

  /** Nothing, once the ticket has been answered or its holder has stopped waiting. */
  parcel(id: string): Parcel | undefined {
    return this.#open.get(id)?.parcel;
  }

  resolve(id: string, answer: Answer): void {
    this.#settle(id, (ticket) => ticket.resolve(answer));
  }

  reject(id: string, error: unknown): void {
    this.#settle(id, (ticket) => ticket.reject(error));
  }

  #settle(id: string, settle: (ticket: Ticket<Parcel, Answer>) => void): void {
    const ticket = this.#open.get(id);
    this.#open.delete(id);
    if (ticket) void this.post.delivered().then(() => settle(ticket));
  }
}
