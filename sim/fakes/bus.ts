import type { Bus } from '../../protocol/bus.ts';
import type { Clock } from '../../protocol/clock.ts';

/** A message's delivery delays, one for each copy: `[]` drops the message, and `[0, 0]` duplicates it. */
export type Fate = number[];

interface Subscription {
  pattern: string;
  receive: (message: Uint8Array, subject: string) => void;
}

const matches = (pattern: string, subject: string) =>
  pattern.endsWith('>') ? subject.startsWith(pattern.slice(0, -1)) : subject === pattern;

/** A bus in memory, on which each delivery is a timer. */
export class VirtualBus implements Bus {
  readonly subscriptions = new Set<Subscription>();
  /** The fates of the next messages. By default a message is delivered once, without delay. */
  fates: (Fate | undefined)[] = [];
  /** While the server is stopped, it carries nobody's messages. */
  isSilent = false;

  constructor(
    private readonly clock: Clock,
    private readonly onFault: (subject: string, fate: Fate) => void = () => undefined,
  ) {}

  publish(subject: string, message: Uint8Array): void {
    if (this.isSilent) return this.drop(subject);
    const fate = this.fates.shift();
    if (fate) this.onFault(subject, fate);
    const listening = [...this.subscriptions].filter(({ pattern }) => matches(pattern, subject));
    for (const delayMs of fate ?? [0]) {
      this.clock.after(delayMs, () => {
        for (const subscription of listening)
          if (this.subscriptions.has(subscription)) subscription.receive(message, subject);
      });
    }
  }

  /** Notes a message that a silent server has swallowed. */
  drop(subject: string): void {
    this.onFault(subject, []);
  }

  subscribe(pattern: string, receive: Subscription['receive']): () => void {
    const subscription = { pattern, receive };
    this.subscriptions.add(subscription);
    return () => this.subscriptions.delete(subscription);
  }

  /** Returns one process's connection, which neither sends nor receives after `kill`. */
  forProcess(): Bus & { kill(): void } {
    const own: (() => void)[] = [];
    let alive = true;
    return {
      publish: (subject, message) => (alive ? this.publish(subject, message) : undefined),
      subscribe: (pattern, receive) => {
        const unsubscribe = this.subscribe(pattern, receive);
        own.push(unsubscribe);
        return unsubscribe;
      },
      kill() {
        alive = false;
        for (const unsubscribe of own) unsubscribe();
      },
    };
  }
}
