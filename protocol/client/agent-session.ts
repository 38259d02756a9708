import { ignore, untilAborted } from '../abort.ts';
import type { AgentFiles } from '../agent-files.ts';
import { subjects, type Bus } from '../bus.ts';
import type { Clock } from '../clock.ts';
import { PortholeError } from '../errors.ts';
import type { Verdict } from '../grants.ts';
import { callReply, elicitation, type ResumeState } from '../requests.ts';
import { failure, type ToolResult } from '../result.ts';
import { serveFileRequest } from '../transport/file-requests.ts';
import { decode } from '../transport/rpc-frames.ts';
import { RpcPeer } from '../transport/rpc.ts';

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
  /** The error for a call that was sent and never answered, if that is not the host's failure. */
  unanswered?: (why: string) => PortholeError;
}

/** Puts a permission to the person, through the agent's client. Gives nothing if they were not asked, or did not say. */
export type Elicit = (question: string, signal: AbortSignal) => Promise<Verdict | undefined>;

export interface AgentSessionOptions {
  connect: (memo: ResumeState | undefined) => Promise<Connection>;
  files: AgentFiles;
  clock: Clock;
  /** It reconnects without waiting for a call, as the person's pages need this machine's `localhost` too. */
  staysConnected?: boolean;
}

const FIRST_PAUSE_MS = 100;
const MAX_PAUSE_MS = 5_000;

const unansweredByHost = (why: string) =>
  new PortholeError(
    'HOST_UNAVAILABLE',
    `The host ${why} before it answered, so the action may have happened. It was not repeated: check before you repeat it.`,
  );

/** One agent's conversation. It outlives any one host, and answers each call exactly once. */
export class AgentSession {
  elicit: Elicit | undefined;
  #line: Promise<{ connection: Connection; link: RpcPeer }> | undefined;
  #memo: ResumeState | undefined;
  #closed = false;
  #pauseMs = FIRST_PAUSE_MS;
  #cancelRetry: () => void = ignore;

  constructor(private readonly options: AgentSessionOptions) {}

  /** Never rejects: a failure is a result too. */
  async call(tool: string, args: unknown, signal?: AbortSignal): Promise<ToolResult> {
    try {
      const { result, memo } = callReply.parse(await untilAborted(this.#request({ tool, args }, signal), signal));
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
    if (!this.#closed) this.#connect().catch(ignore);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelRetry();
    (await this.#line?.catch(ignore))?.connection.close();
  }

  /** Pings first: a host that has just died is then found out before the call is sent, so the next host can take it. */
  async #request(body: { tool: string; args: unknown }, signal: AbortSignal | undefined): Promise<unknown> {
    const { connection, link } = await this.#connect();
    if (await connection.isAlive()) return link.request(body, signal);
    await connection.closed;
    return (await this.#connect()).link.request(body, signal);
  }

  #connect() {
    if (this.#closed) throw new PortholeError('CLIENT_DISCONNECTED', 'This session was closed. Start another.');
    return (this.#line ??= this.options.connect(this.#memo).then(
      (connection) => ({ connection, link: this.#openLink(connection) }),
      (error: unknown) => {
        this.#dropLine();
        throw error;
      },
    ));
  }

  #dropLine(): void {
    this.#line = undefined;
    this.#cancelRetry();
    if (this.#closed || !this.options.staysConnected) return;
    this.#cancelRetry = this.options.clock.after(this.#pauseMs, () => this.warmUp());
    this.#pauseMs = Math.min(2 * this.#pauseMs, MAX_PAUSE_MS);
  }

  #openLink({ bus, workspace, client, closed, unanswered = unansweredByHost }: Connection): RpcPeer {
    this.#pauseMs = FIRST_PAUSE_MS;
    const link: RpcPeer = new RpcPeer({
      id: client,
      clock: this.options.clock,
      publish: (message) => bus.publish(subjects.calls('agent', workspace), message),
      serve: async (body, signal) => {
        const asked = elicitation.safeParse(body).data;
        return asked
          ? { answer: await this.elicit?.(asked.question, signal) }
          : serveFileRequest(body, this.options.files, link);
      },
      silence: () => unanswered('fell silent'),
    });
    const unsubscribe = bus.subscribe(subjects.inbox('agent', workspace, client), (bytes) => {
      const message = decode(bytes);
      if (message) link.receive(message);
    });
    void closed.then(() => {
      this.#dropLine();
      unsubscribe();
      link.close(unanswered('went away'));
    });
    return link;
  }
}
