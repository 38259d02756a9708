import {
  DeliverPolicy,
  DiscardPolicy,
  Events,
  StorageType,
  type JetStreamClient,
  type JetStreamManager,
  type NatsConnection,
} from 'nats';
import pLimit from 'p-limit';
import { ignore, onAbort, untilAborted } from '../../../protocol/abort.ts';
import { subjects } from '../../../protocol/bus.ts';
import type { Report } from '../../../protocol/errors.ts';
import { Appender } from './appender.ts';
import type { JournalStore } from './journal.ts';

export type StreamName = 'lifecycle' | 'activity';

const TIMEOUT_MS = 3_000;
const MAX_LIFECYCLE_BYTES = 256 * 2 ** 20;
const MAX_ACTIVITY_BYTES = 16 * 2 ** 20;
const MAX_ACTIVITY_PER_WORKSPACE = 1_000;
const MAX_REWRITES_IN_FLIGHT = 200;

interface ReadOptions {
  subject?: string;
  latestOnly?: boolean;
  /** Keeps reading new lines until this signal aborts. */
  follow?: AbortSignal;
}

interface StoreOptions {
  /** Whether the `lifecycle` stream is on disk. It is asked again for each new server. */
  isDurable: () => boolean;
  /** Called before each batch of lines is sent to the `lifecycle` stream. */
  beforeWrite?: () => void;
  /** In a fleet, each host has its own two streams. */
  member?: { name: string; replicas: number };
}

export interface StoredLine {
  actor: string;
  line: string;
}

/** The server answers, but does not deliver all the messages that it counts. It has delivered those that it could read. */
export class DamagedStreamError extends Error {}

/** The journal's two streams in JetStream. */
export class JetStreamStore implements JournalStore {
  readonly #appenders: Record<StreamName, Appender>;
  #onRestored: () => void = ignore;

  static async open(nats: NatsConnection, options: StoreOptions): Promise<JetStreamStore> {
    const api = { timeout: TIMEOUT_MS, checkAPI: false };
    const store = new JetStreamStore(nats.jetstream(api), await nats.jetstreamManager(api), options);
    await store.#ensureStreams();
    return store;
  }

  private constructor(
    private readonly client: JetStreamClient,
    private readonly manager: JetStreamManager,
    private readonly options: StoreOptions,
  ) {
    this.#appenders = { lifecycle: new Appender(client, options.beforeWrite), activity: new Appender(client) };
  }

  /** Recreates the streams after each reconnect, because a restarted server has lost its in-memory ones. */
  async restoreOnReconnect(nats: NatsConnection, report: Report): Promise<void> {
    for await (const { type } of nats.status()) {
      if (type !== Events.Reconnect) continue;
      await this.#ensureStreams().catch((error: unknown) => report('The journal cannot be reopened', error));
      this.#onRestored();
    }
  }

  /** Resolves after the next reconnect, once the streams can be written again. */
  nextRestore(): Promise<void> {
    return new Promise((resolve) => (this.#onRestored = resolve));
  }

  get isDurable(): boolean {
    return this.options.isDurable();
  }

  /** Replaces the `lifecycle` stream by the lines that `select` returns. Lines that are appended meanwhile follow those. */
  rewrite(select: () => Promise<StoredLine[]>): Promise<void> {
    return this.#appenders.lifecycle.holdDuring(async () => {
      const lines = await select();
      await this.manager.streams.delete(this.#name('lifecycle'));
      await this.#ensureStreams();
      await pLimit(MAX_REWRITES_IN_FLIGHT).map(lines, ({ actor, line }) =>
        this.client.publish(this.#subject('lifecycle', actor), line),
      );
    });
  }

  #name(stream: StreamName): string {
    return this.options.member ? `porthole-${stream}-${this.options.member.name}` : stream;
  }

  #subject(stream: StreamName, rest: string): string {
    return subjects[stream](this.options.member ? `${this.options.member.name}.${rest}` : rest);
  }

  async #ensureStreams(): Promise<void> {
    const num_replicas = this.options.member?.replicas ?? 1;
    const lifecycle = {
      name: this.#name('lifecycle'),
      num_replicas,
      subjects: [this.#subject('lifecycle', '>')],
      storage: this.isDurable ? StorageType.File : StorageType.Memory,
      // Only the journal knows where a history may be truncated, so a full stream rejects new lines and keeps old ones.
      max_bytes: MAX_LIFECYCLE_BYTES,
      discard: DiscardPolicy.New,
      allow_rollup_hdrs: true,
    };
    const activity = {
      name: this.#name('activity'),
      num_replicas,
      subjects: [this.#subject('activity', '>')],
      storage: StorageType.Memory,
      max_bytes: MAX_ACTIVITY_BYTES,
      max_msgs_per_subject: MAX_ACTIVITY_PER_WORKSPACE,
    };
    const { streams } = this.manager;
    await Promise.all(
      [lifecycle, activity].map((config) => streams.add(config).catch(() => streams.update(config.name, config))),
    );
  }

  append(actor: string, line: string, cut: boolean): Promise<void> {
    return this.#appenders.lifecycle.append({ subject: this.#subject('lifecycle', actor), line, cut });
  }

  appendActivity(workspace: string, line: string): Promise<void> {
    return this.#appenders.activity.append({ subject: this.#subject('activity', workspace), line, cut: false });
  }

  drop(actor: string): Promise<void> {
    return this.#purge('lifecycle', this.#subject('lifecycle', actor));
  }

  purgeActivity(workspace: string): Promise<void> {
    return this.#purge('activity', this.#subject('activity', workspace));
  }

  latest(): Promise<string[]> {
    return allReadable(this.read('lifecycle', { subject: this.#subject('lifecycle', '>'), latestOnly: true }));
  }

  history(actor: string): Promise<string[]> {
    return allReadable(this.read('lifecycle', { subject: this.#subject('lifecycle', actor) }));
  }

  /** Yields a stream's lines in order, including every line appended before this call. */
  async *read(stream: StreamName, { subject, latestOnly, follow }: ReadOptions = {}): AsyncGenerator<string> {
    await this.#appenders[stream].flush();
    if (!follow && (await this.manager.streams.info(this.#name(stream))).state.messages === 0) return;
    const consumer = await this.client.consumers.get(this.#name(stream), {
      ...(subject && { filterSubjects: subject }),
      ...(latestOnly && { deliver_policy: DeliverPolicy.LastPerSubject }),
    });
    // Without a timeout, the NATS client would retry for minutes.
    const messages = await untilAborted(consumer.consume({ max_messages: 500 }), AbortSignal.timeout(TIMEOUT_MS));
    const stopListening = onAbort(follow, () => messages.stop());
    // A damaged stream can report pending messages that it never delivers.
    let waiting = true;
    const stalled = follow ? undefined : setTimeout(() => (waiting ? messages.stop() : stalled?.refresh()), TIMEOUT_MS);
    try {
      for await (const message of messages) {
        waiting = false;
        yield message.string();
        waiting = true;
        stalled?.refresh();
        if (!follow && message.info.pending === 0) return;
      }
      if (follow) return;
      // A server that has stopped altogether fails here instead.
      await this.manager.streams.info(this.#name(stream));
      throw new DamagedStreamError(`The ${stream} stream stopped before its end`);
    } finally {
      clearTimeout(stalled);
      stopListening();
      messages.stop();
      consumer.delete().catch(ignore);
    }
  }

  async #purge(stream: StreamName, filter: string): Promise<void> {
    await this.#appenders[stream].flush();
    await this.manager.streams.purge(this.#name(stream), { filter });
  }
}

async function allReadable(lines: AsyncIterable<string>): Promise<string[]> {
  const gathered = [];
  try {
    for await (const line of lines) gathered.push(line);
  } catch (error) {
    if (!(error instanceof DamagedStreamError)) throw error;
  }
  return gathered;
}
