import { headers, type JetStreamClient } from 'nats';

/** Lines are published in batches this far apart, which keeps the work off the path of the calls that caused them. */
const BATCH_MS = 100;
const MAX_PENDING_LINES = 10_000;

interface Append {
  subject: string;
  line: string;
  /** The line replaces the subject's earlier lines (a JetStream roll-up). */
  cut: boolean;
}

function optionsFor({ cut }: Append) {
  if (!cut) return undefined;
  const rollup = headers();
  rollup.set('Nats-Rollup', 'sub');
  return { headers: rollup };
}

/** Publishes lines to one JetStream stream, in order. */
export class Appender {
  /** Publishes each line of the next batch. */
  readonly #batch: (() => void)[] = [];
  /** The lines that JetStream has not yet acknowledged, including those in `#batch`. */
  readonly #pending = new Set<Promise<unknown>>();
  #timer: NodeJS.Timeout | undefined;
  #isHeld = false;

  constructor(
    private readonly client: JetStreamClient,
    private readonly beforeBatch?: () => void,
  ) {}

  /** Resolves when JetStream has acknowledged the line. */
  async append(append: Append): Promise<void> {
    if (this.#pending.size >= MAX_PENDING_LINES) throw new Error('JetStream is too far behind');
    const stored = new Promise((resolve) => {
      this.#batch.push(() => resolve(this.client.publish(append.subject, append.line, optionsFor(append))));
    });
    this.#pending.add(stored);
    this.#timer ??= setTimeout(() => this.#publishBatch(), BATCH_MS);
    await stored.finally(() => this.#pending.delete(stored));
  }

  /** Resolves when every line appended so far has been stored, or has failed. Lines that are held back are not waited for. */
  async flush(): Promise<void> {
    if (this.#isHeld) return;
    this.#publishBatch();
    await Promise.allSettled(this.#pending);
  }

  /** Runs `work` once the earlier lines are stored, and holds back later ones until it has ended. */
  async holdDuring(work: () => Promise<void>): Promise<void> {
    const flushed = this.flush();
    this.#isHeld = true;
    try {
      await flushed.then(work);
    } finally {
      this.#isHeld = false;
      this.#publishBatch();
    }
  }

  #publishBatch(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isHeld || this.#batch.length === 0) return;
    this.beforeBatch?.();
    for (const publish of this.#batch.splice(0)) publish();
  }
}
