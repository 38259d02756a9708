import { ignore, untilAborted } from '../abort.ts';
import type { AgentFiles } from '../agent-files.ts';
import { subjects, type Bus } from '../bus.ts';
import type { Clock } from '../clock.ts';
import { PortholeError } from '../errors.ts';
import { callReply, type Memo } from '../requests.ts';
import { failure, type ToolResult } from '../result.ts';
import { runErrand } from './errands.ts';
import { decode } from './frames.ts';
import { Link } from './link.ts';

/** A client's admission to one host. */
export interface Connection {
  bus: Bus;
  workspace: string;
  client: string;
  /** Settles when the host has gone, or after `close`. */
  closed: Promise<void>;
  /** Whether the host is there now. Rejects if it neither answers nor goes. */
  isAlive(): Promise<boolean>;
  close(): void;
}

export interface AgentSessionOptions {
  connect: (memo: Memo | undefined) => Promise<Connection>;
  files: AgentFiles;
  clock: Clock;
}

const unanswered = (why: string) =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `The host ${why} before it answered, so the action may have happened. It was not repeated: check before you repeat it.`,
  );

/** One agent's conversation. It outlives any one host, and answers each call exactly once. */
export class AgentSession {
  #line: Promise<{ connection: Connection; link: Link }> | undefined;
  #memo: Memo | undefined;
  #closed = false;

  constructor(private readonly options: AgentSessionOptions) {}

  /** Never rejects: a failure is a result too. */
  async call(tool: string, args: unknown, signal?: AbortSignal): Promise<ToolResult> {
    try {
      const link = await untilAborted(this.#liveLink(), signal);
      const { result, memo } = callReply.parse(await link.request({ tool, args }, signal));
      this.#memo = memo;
      return result;
    } catch (error) {
      return failure(
        signal?.aborted
          ? new PortholeError('CANCELLED', 'The call was cancelled. Make it again if you need it.')
          : error,
      );
    }
  }

  /** Connects ahead of the first call. A failure is left for that call to meet and report. */
  warmUp(): void {
    this.#connect().catch(ignore);
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#line?.catch(ignore))?.connection.close();
  }

  /** A host that died a moment ago is found out before the call is sent, while it is still safe to go to the next. */
  async #liveLink(): Promise<Link> {
    const { connection, link } = await this.#connect();
    if (await connection.isAlive()) return link;
    await connection.closed;
    return (await this.#connect()).link;
  }

  #connect() {
    if (this.#closed) throw new PortholeError('CLIENT_DISCONNECTED', 'This session was closed. Start another.');
    return (this.#line ??= this.options.connect(this.#memo).then(
      (connection) => ({ connection, link: this.#openLink(connection) }),
      (error: unknown) => {
        this.#line = undefined;
        throw error;
      },
    ));
  }

  #openLink({ bus, workspace, client, closed }: Connection): Link {
    const link: Link = new Link({
      id: client,
      clock: this.options.clock,
      publish: (message) => bus.publish(subjects.calls('agent', workspace), message),
      serve: (body) => runErrand(body, this.options.files, link),
      silence: () => unanswered('fell silent'),
    });
    const unsubscribe = bus.subscribe(subjects.inbox('agent', workspace, client), (bytes) => {
      const message = decode(bytes);
      if (message) link.receive(message);
    });
    void closed.then(() => {
      this.#line = undefined;
      unsubscribe();
      link.close(unanswered('went away'));
    });
    return link;
  }
}
