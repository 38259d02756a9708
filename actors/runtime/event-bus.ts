import { subjects, type Bus } from '../../protocol/bus.ts';
import type { Clock } from '../../protocol/clock.ts';
import { isEventOf, type ActorKind, type EventOf } from '../../protocol/events.ts';

const RESEND_MS = 250;
/** After an outage, the backlog is sent again this much at a time. */
const MAX_RESENT_EVENTS = 2_000;

/** Only this host can write to its mailboxes, and each checks the event that it is given. */
interface Envelope {
  n: number;
  event: { type: string };
}

interface PendingEvent {
  actor: string;
  message: Uint8Array;
  arrived?: Envelope['event'];
  undeliverable?: () => void;
  afterwards: (() => void)[];
}

/**
 * The actors' mail. Each mailbox is a subject on the bus, which can lose, repeat and reorder messages, as it does while
 * its server restarts. Letters are numbered and sent until they arrive, so every actor gets each of its letters once,
 * and all actors see them in the one order in which they were sent.
 */
export class EventBus {
  readonly #mailboxes = new Map<string, (event: Envelope['event']) => void>();
  readonly #underway = new Map<number, PendingEvent>();
  readonly #unsubscribe: () => void;
  #sent = 0;
  #delivered = 0;
  #cancelResend: (() => void) | undefined;
  #closed = false;

  constructor(
    private readonly host: string,
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {
    this.#unsubscribe = bus.subscribe(subjects.mailbox(host, '>'), (message) => this.#receive(message));
  }

  /** Gives a function that closes the mailbox. */
  open<Kind extends ActorKind>(kind: Kind, id: string, receive: (event: EventOf<Kind>) => void): () => void {
    this.#mailboxes.set(`${kind}.${id}`, (event) => {
      if (!isEventOf(kind, event)) throw new Error(`A ${kind} takes no such ${event.type}`);
      receive(event);
    });
    return () => this.#mailboxes.delete(`${kind}.${id}`);
  }

  /** `undeliverable` is called if the actor has ended by the time that the letter arrives. */
  send<Kind extends ActorKind>(kind: Kind, id: string, event: EventOf<Kind>, undeliverable?: () => void): void {
    if (this.#closed) return undeliverable?.();
    const n = (this.#sent += 1);
    const pending = {
      actor: `${kind}.${id}`,
      message: Buffer.from(JSON.stringify({ n, event })),
      undeliverable,
      afterwards: [],
    };
    this.#underway.set(n, pending);
    this.#publish(pending);
    this.#watch();
  }

  get isIdle(): boolean {
    return this.#underway.size === 0;
  }

  /** Resolves once all that has been sent so far has been delivered, so what follows sees its consequences. */
  flush(): Promise<void> {
    const last = this.#underway.get(this.#sent);
    return last ? new Promise((resolve) => last.afterwards.push(resolve)) : Promise.resolve();
  }

  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    this.#cancelResend?.();
    for (const { afterwards } of this.#underway.values()) for (const resume of afterwards) resume();
    this.#underway.clear();
  }

  #publish({ actor, message }: PendingEvent): void {
    this.bus.publish(subjects.mailbox(this.host, actor), message);
  }

  /** Sends again what has been under way for a whole interval. */
  #watch(): void {
    const deliveredBefore = this.#delivered;
    const sentBefore = this.#sent;
    this.#cancelResend ??= this.clock.after(RESEND_MS, () => {
      this.#cancelResend = undefined;
      if (this.#underway.size === 0) return;
      const until = Math.min(sentBefore, deliveredBefore + MAX_RESENT_EVENTS);
      for (const [n, pending] of this.#underway) if (n <= until && !pending.arrived) this.#publish(pending);
      this.#watch();
    });
  }

  #receive(message: Uint8Array): void {
    const { n, event } = JSON.parse(Buffer.from(message).toString()) as Envelope;
    const arriving = this.#underway.get(n);
    if (arriving) arriving.arrived = event;

    for (let next; (next = this.#underway.get(this.#delivered + 1))?.arrived;) {
      this.#underway.delete((this.#delivered += 1));
      const mailbox = this.#mailboxes.get(next.actor);
      if (mailbox) mailbox(next.arrived);
      else next.undeliverable?.();
      for (const resume of next.afterwards) resume();
    }
  }
}
