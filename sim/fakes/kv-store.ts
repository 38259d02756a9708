import type { Entry, KvStore } from '../../actors/host/fleet/kv-store.ts';
import type { Clock } from '../../protocol/clock.ts';

/**
 * The states of a host's connection to the cluster. A `slow` write lands after its sender times out, and a `stale` read is one write
 * behind.
 */
export const CONNECTION_STATES = ['whole', 'cut', 'losesAnswers', 'slow', 'stale'] as const;
export type ConnectionState = (typeof CONNECTION_STATES)[number];

const [LATENCY_MS, SLOW_MS, TIMEOUT_MS] = [5, 4_000, 1_500];
const UNWRITTEN: Entry = { value: '', revision: 0 };

/** The cluster's key-value bucket, in memory. */
export class VirtualKvStore {
  readonly #entries = new Map<string, [Entry, Entry]>();
  #revision = 0;

  constructor(private readonly clock: Clock) {}

  /** Returns one host's client. A request that was sent arrives even if the host has died since. */
  through(link: () => ConnectionState, hostClock: Clock): KvStore {
    const ask = <Answer>(serve: (state: ConnectionState) => Answer) =>
      new Promise<Answer>((resolve, reject) => {
        const state = link();
        const cancel = hostClock.after(TIMEOUT_MS, () => reject(new Error('The cluster does not answer')));
        if (state === 'cut') return;
        this.clock.after(state === 'slow' ? SLOW_MS : LATENCY_MS, () => {
          const answer = serve(state);
          if (state === 'losesAnswers' || state === 'slow') return;
          cancel();
          hostClock.after(LATENCY_MS, () => resolve(answer));
        });
      });
    return {
      read: (key) => ask((state) => this.#entries.get(key)?.[state === 'stale' ? 1 : 0] ?? UNWRITTEN),
      compareAndSet: (key, value, revision) => ask(() => this.#compareAndSet(key, value, revision)),
    };
  }

  #compareAndSet(key: string, value: string, revision: number): number | undefined {
    const [latest = UNWRITTEN] = this.#entries.get(key) ?? [];
    if (latest.revision !== revision) return undefined;
    this.#entries.set(key, [{ value, revision: (this.#revision += 1) }, latest]);
    return this.#revision;
  }
}
