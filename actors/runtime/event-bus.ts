import { subjects, type Bus } from '../../protocol/bus.ts';
import type { Clock } from '../../protocol/clock.ts';
import { isEventOf, type ActorKind, type EventOf } from '../../protocol/events.ts';
import { Listeners } from './listeners.ts';

const RESEND_MS = 250;
/** After an outage, the backlog is sent again this much at a time. */
const MAX_RESENT_EVENTS = 2_000;
/** A host that is never idle must not hold up `settle` for ever. */
const MAX_SETTLE_ROUNDS = 100;

/** Only this host can publish to its mailboxes, and each mailbox validates its events. */
interface Envelope {
  n: number;
  event: { type: string };
}

interface PendingEvent {
  actor: string;
  message: Uint8Array;
  arrived?: Envelope['event'];
  undeliverable?: () => void;
  onDelivered: (() => void)[];
}

/**
 * Delivers events between the actors of one host. Each mailbox is a subject on the bus, which can lose, repeat and
 * reorder messages, as it does while its server restarts. Events are numbered and retransmitted until they arrive, so
 * each is delivered exactly once, and all actors see them in the order in which they were sent.
 */
export class EventBus {
  readonly #mailboxes = new Map<string, (event: Envelope['event']) => void>();
  readonly #inFlight = new Map<number, PendingEvent>();
  readonly #unsubscribe: () => void;
  readonly #retransmits = new Listeners();
  /** Calls its listener whenever events are overdue. */
  readonly watchRetransmits = this.#retransmits.watch;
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

  /** Returns a function that closes the mailbox. */
  open<Kind extends ActorKind>(kind: Kind, id: string, receive: (event: EventOf<Kind>) => void): () => void {
    this.#mailboxes.set(`${kind}.${id}`, (event) => {
      if (!isEventOf(kind, event)) throw new Error(`A ${kind} takes no such ${event.type}`);
      receive(event);
    });
    return () => this.#mailboxes.delete(`${kind}.${id}`);
  }

  /** `undeliverable` is called if the actor has ended by the time that the event arrives. */
  send<Kind extends ActorKind>(kind: Kind, id: string, event: EventOf<Kind>, undeliverable?: () => void): void {
    if (this.#closed) return undeliverable?.();
    const n = (this.#sent += 1);
    const pending = {
      actor: `${kind}.${id}`,
      message: Buffer.from(JSON.stringify({ n, event })),
      undeliverable,
      onDelivered: [],
    };
    this.#inFlight.set(n, pending);
    this.#publish(pending);
    this.#scheduleResend();
  }

  get isIdle(): boolean {
    return this.#inFlight.size === 0;
  }

  /** Resolves once every event that has been sent so far has been delivered. */
  flush(): Promise<void> {
    const last = this.#inFlight.get(this.#sent);
    return last ? new Promise((resolve) => last.onDelivered.push(resolve)) : Promise.resolve();
  }

  /** Flushes until the events that those events cause have been delivered too. Returns whether the bus fell idle. */
  async settle(): Promise<boolean> {
    for (let round = 0; round < MAX_SETTLE_ROUNDS && !this.isIdle; round += 1) await this.flush();
    return this.isIdle;
  }

  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    this.#cancelResend?.();
    for (const { onDelivered } of this.#inFlight.values()) for (const resume of onDelivered) resume();
    this.#inFlight.clear();
  }

  #publish({ actor, message }: PendingEvent): void {
    this.bus.publish(subjects.mailbox(this.host, actor), message);
  }

  /** Retransmits the events that have been in flight for a whole interval. */
  #scheduleResend(): void {
    const deliveredBefore = this.#delivered;
    const sentBefore = this.#sent;
    this.#cancelResend ??= this.clock.after(RESEND_MS, () => {
      this.#cancelResend = undefined;
      if (this.#inFlight.size === 0) return;
      const until = Math.min(sentBefore, deliveredBefore + MAX_RESENT_EVENTS);
      for (const [n, pending] of this.#inFlight) if (n <= until && !pending.arrived) this.#publish(pending);
      if (until > this.#delivered) this.#retransmits.emit();
      this.#scheduleResend();
    });
  }

  #receive(message: Uint8Array): void {
    const { n, event } = JSON.parse(Buffer.from(message).toString()) as Envelope;
    const arriving = this.#inFlight.get(n);
    if (arriving) arriving.arrived = event;

    for (let next; (next = this.#inFlight.get(this.#delivered + 1))?.arrived;) {
      this.#inFlight.delete((this.#delivered += 1));
      const mailbox = this.#mailboxes.get(next.actor);
      if (mailbox) mailbox(next.arrived);
      else next.undeliverable?.();
      for (const resume of next.onDelivered) resume();
    }
  }
}
