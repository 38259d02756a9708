import { headers, type JetStreamClient, type NatsConnection } from 'nats';
import { ignore } from '../../../protocol/abort.ts';

/** Appends gather this long, which takes them out of the way of the calls that caused them. */
const GATHER_MS = 100;
const MAX_UNSTORED = 10_000;

interface Append {
  subject: string;
  line: string;
  /** It replaces the subject's earlier lines. */
  cut: boolean;
}

interface Batch {
  appends: Append[];
  stored: Promise<void>;
  send(): void;
}

function optionsFor({ cut }: Append) {
  if (!cut) return undefined;
  const rollup = headers();
  rollup.set('Nats-Rollup', 'sub');
  return { headers: rollup };
}

/**
 * The one writer of a stream. Only the last line of a batch asks for a receipt: its sequence number shows whether all
 * the others were stored too. If not, the whole batch counts as failed.
 */
export class Appender {
  #gathering: Batch | undefined;
  #unstored = 0;
  /** The stream's last sequence number once all that was sent has been stored, unless that is unknown. */
  #end: Promise<number | undefined> = Promise.resolve(undefined);
  #isEndKnown = false;

  constructor(
    private readonly nats: NatsConnection,
    private readonly client: JetStreamClient,
  ) {}

  append(append: Append): Promise<void> {
    if (this.#unstored >= MAX_UNSTORED) return Promise.reject(new Error('JetStream is too far behind'));
    this.#unstored += 1;
    this.#gathering ??= this.#gather();
    this.#gathering.appends.push(append);
    return this.#gathering.stored;
  }

  /** Resolves when all that was appended has been stored, or has failed. */
  async flush(): Promise<void> {
    this.#gathering?.send();
    await this.#end;
  }

  #gather(): Batch {
    const appends: Append[] = [];
    let settle: (outcome: Promise<void>) => void = ignore;
    const send = () => {
      clearTimeout(timer);
      this.#gathering = undefined;
      const end = this.#store(appends, this.#isEndKnown ? this.#end : undefined).finally(
        () => (this.#unstored -= appends.length),
      );
      this.#end = end.catch(ignore).then((sequence) => {
        this.#isEndKnown = sequence !== undefined;
        return sequence;
      });
      settle(end.then(ignore));
    };
    const timer = setTimeout(send, GATHER_MS);
    return { appends, send, stored: new Promise((resolve) => (settle = resolve)) };
  }

  async #store(appends: Append[], before: Promise<number | undefined> | undefined): Promise<number | undefined> {
    const unchecked = before ? appends.slice(0, -1) : [];
    for (const each of unchecked) this.nats.publish(each.subject, each.line, optionsFor(each));
    const receipts = appends
      .slice(unchecked.length)
      .map((each) => this.client.publish(each.subject, each.line, optionsFor(each)));
    const end = (await Promise.all(receipts)).at(-1)?.seq;
    if (unchecked.length === 0 || end === ((await before) ?? NaN) + appends.length) return end;
    throw new Error('JetStream did not store every line');
  }
}
