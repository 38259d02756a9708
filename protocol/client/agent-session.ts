import { ignore, untilAborted } from '../abort.ts';
import type { AgentFiles } from '../agent-files.ts';
import { subjects, type Bus } from '../bus.ts';
import { checkCallDepth } from '../call-limits.ts';
import type { Clock } from '../clock.ts';
import { PortholeError, problemOf, type ErrorCode } from '../errors.ts';
import type { Verdict } from '../grants.ts';
import { callReply, elicitation, windowRequest, type CallRequest, type ResumeState } from '../requests.ts';
import { failure, text, type ToolResult } from '../result.ts';
import type { CallDetails } from '../steps.ts';
import { isReadOnly } from '../tools/read-only.ts';
import { serveFileRequest } from '../transport/file-requests.ts';
import { decode } from '../transport/rpc-frames.ts';
import { RpcPeer } from '../transport/rpc.ts';

/** A client's admission to one host. */
export interface Connection {
  bus: Bus;
  workspace: string;
  client: string;
  /** Added to the first result from this host. */
  notice?: string;
  /** Settles when the host has gone, or after `close`. */
  closed: Promise<void>;
  /** Pings the host. Rejects if the host neither responds nor disconnects. */
  isAlive(): Promise<boolean>;
  close(): void;
  /** Builds the error for a call that was sent and never answered, where the host is not to blame. */
  unanswered?: (why: string) => UnansweredError;
}

/** Asks the person for a permission, by MCP elicitation. Returns undefined if they were not asked, or did not answer. */
export type Elicit = (question: string, signal: AbortSignal) => Promise<Verdict | undefined>;

interface AgentSessionOptions {
  connect: (resumeState: ResumeState | undefined) => Promise<Connection>;
  files: AgentFiles;
  clock: Clock;
  /** Opens the app's window on this session. Resolves with whether a program for it has started. */
  openWindow?: (signal: AbortSignal) => Promise<boolean>;
  /** Whether to reconnect without waiting for a call, as the person's pages need this machine's `localhost` too. */
  staysConnected?: boolean;
}

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5_000;

/** A call was sent and never answered. Whether it is safe to repeat depends on the call, so each call words its own error. */
export class UnansweredError extends PortholeError {
  constructor(
    code: ErrorCode,
    private readonly what: string,
    private readonly more = '',
  ) {
    super(code, `${what}, so the action may have happened.${more} It was not repeated: check before you repeat it.`);
  }

  forReadOnlyCall(): PortholeError {
    return new PortholeError(this.code, `${this.what}.${this.more} The call only reads, so it is safe to repeat.`);
  }
}

const unansweredByHost = (why: string) => new UnansweredError('HOST_UNAVAILABLE', `The host ${why} before it answered`);

/** One agent's session. Reconnects across host restarts, and answers each call exactly once. */
export class AgentSession {
  elicit: Elicit | undefined;
  #connected: Promise<{ connection: Connection; peer: RpcPeer }> | undefined;
  #resumeState: ResumeState | undefined;
  #notice: string | undefined;
  #closed = false;
  #backoffMs = FIRST_BACKOFF_MS;
  #cancelRetry: () => void = ignore;

  constructor(private readonly options: AgentSessionOptions) {}

  /** Never rejects: a failure is a result too. */
  async call(tool: string, args: unknown, signal?: AbortSignal): Promise<ToolResult> {
    return (await this.send({ tool, args }, signal)).result;
  }

  /** As `call`. `details` are there if the request wants them and the host has them, or if no host answered. */
  async send(request: CallRequest, signal?: AbortSignal): Promise<{ result: ToolResult; details?: CallDetails }> {
    const { tool, args } = request;
    try {
      checkCallDepth(args);
      const { result, memo, details } = callReply.parse(await untilAborted(this.#request(request, signal), signal));
      this.#resumeState = memo;
      const notice = this.#notice;
      this.#notice = undefined;
      return { result: notice ? { ...result, content: [...result.content, text(notice)] } : result, details };
    } catch (error) {
      const reason = signal?.aborted
        ? new UnansweredError('CANCELLED', 'The call was cancelled before it was answered')
        : error;
      const problem = reason instanceof UnansweredError && isReadOnly(tool, args) ? reason.forReadOnlyCall() : reason;
      return { result: failure(problem), details: { steps: [], error: problemOf(problem) } };
    }
  }

  /** Connects ahead of the first call. A failure is ignored here, and reported by that call. */
  warmUp(): void {
    if (!this.#closed) this.#connect().catch(ignore);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelRetry();
    (await this.#connected?.catch(ignore))?.connection.close();
  }

  /** Pings first, so that a host which has just died is detected before the call is sent, and the next host can take the call. */
  async #request(body: CallRequest, signal: AbortSignal | undefined): Promise<unknown> {
    const { connection, peer } = await this.#connect();
    if (await connection.isAlive()) return peer.request(body, signal);
    await connection.closed;
    return (await this.#connect()).peer.request(body, signal);
  }

  #connect() {
    if (this.#closed) throw new PortholeError('CLIENT_DISCONNECTED', 'This session was closed. Start another.');
    return (this.#connected ??= this.options.connect(this.#resumeState).then(
      (connection) => ({ connection, peer: this.#openPeer(connection) }),
      (error: unknown) => {
        this.#dropConnection();
        throw error;
      },
    ));
  }

  #dropConnection(): void {
    this.#connected = undefined;
    this.#cancelRetry();
    if (this.#closed || !this.options.staysConnected) return;
    this.#cancelRetry = this.options.clock.after(this.#backoffMs, () => this.warmUp());
    this.#backoffMs = Math.min(2 * this.#backoffMs, MAX_BACKOFF_MS);
  }

  #openPeer({ bus, workspace, client, notice, closed, unanswered = unansweredByHost }: Connection): RpcPeer {
    this.#backoffMs = FIRST_BACKOFF_MS;
    this.#notice = notice;
    const peer: RpcPeer = new RpcPeer({
      id: client,
      clock: this.options.clock,
      publish: (message) => bus.publish(subjects.calls('agent', workspace), message),
      serve: async (body, signal) => {
        if (windowRequest.safeParse(body).success)
          return { isStarted: (await this.options.openWindow?.(signal)) ?? false };
        const asked = elicitation.safeParse(body).data;
        return asked
          ? { answer: await this.elicit?.(asked.question, signal) }
          : serveFileRequest(body, this.options.files, peer);
      },
      silence: () => unanswered('fell silent'),
    });
    const unsubscribe = bus.subscribe(subjects.inbox('agent', workspace, client), (bytes) => {
      const message = decode(bytes);
      if (message) peer.receive(message);
    });
    void closed.then(() => {
      this.#dropConnection();
      unsubscribe();
      peer.close(unanswered('went away'));
    });
    return peer;
  }
}
