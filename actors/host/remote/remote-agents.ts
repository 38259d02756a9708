import type { Duplex } from 'node:stream';
import manifest from '../../../package.json' with { type: 'json' };
import { PROTOCOL } from '../../../protocol/control-messages.ts';
import { PortholeError, problemOf } from '../../../protocol/errors.ts';
import { hello as helloSchema, helloVersion, isRemote, type Hello } from '../../../protocol/remote.ts';
import { sessionSettings, type Settings } from '../../../protocol/settings.ts';
import { onMessage, sendMessage } from '../../../protocol/transport/framing.ts';
import type { ToolCall } from '../../../protocol/tools/catalog.ts';
import type { Dialer } from '../../../protocol/transport/dialer.ts';
import { Mux, type Channel } from '../../../protocol/transport/mux.ts';
import type { Supervisor } from '../supervisor/supervisor.ts';
import { remoteDialer } from './remote-dialer.ts';

const HELLO_TIMEOUT_MS = 10_000;
const MAX_STREAMS = 4_096;
const MAX_AGENTS_PER_WORKSPACE = 64;

/** Decides what a remote agent may access. */
export interface Authorizer {
  /** Returns the remote workspace that this agent may use, or throws. Called again at each `review`. */
  workspaceFor(hello: Hello): string;
  browser?: 'mine';
  /** Throws for a call that this agent may not make. */
  restrict?: (request: ToolCall, settings: Settings) => void;
}

/** The agents that reach this host over a byte stream. Each gets one workspace's tools, and provides that workspace's private network. */
export class RemoteAgents {
  readonly #streams = new Set<Mux>();
  readonly #admitted = new Map<Mux, { workspace: string; authorize: () => string }>();

  constructor(private readonly settingsFor: (workspace: string) => Settings) {}

  /** `own` is the host's dialer, which a remote workspace uses only for public addresses. */
  dialerFor(workspace: string, own: Dialer): Dialer {
    return isRemote(workspace) ? remoteDialer(own, () => this.#agentsOf(workspace).at(-1)) : own;
  }

  /** Takes over `stream`, and serves one session on it. */
  serve(stream: Duplex, supervisor: Supervisor, authorizer: Authorizer): void {
    if (this.#streams.size >= MAX_STREAMS) return void stream.destroy();
    let hasSentHello = false;
    const mux: Mux = new Mux(stream, {
      heartbeat: true,
      onChannel: (purpose, channel) => {
        if (hasSentHello) return mux.close();
        hasSentHello = true;
        channel.once('close', () => mux.close());
        try {
          this.#admit(parseHello(purpose), { mux, channel, supervisor, authorizer });
          clearTimeout(helloTimer);
        } catch (error) {
          channel.accept({ problem: problemOf(error) });
        }
      },
    });
    const helloTimer = setTimeout(() => mux.close(), HELLO_TIMEOUT_MS);
    this.#streams.add(mux);
    void mux.closed.then(() => {
      clearTimeout(helloTimer);
      this.#streams.delete(mux);
      this.#admitted.delete(mux);
    });
  }

  /** Disconnects every agent that is no longer authorized. */
  review(): void {
    for (const [mux, { authorize }] of this.#admitted) {
      try {
        authorize();
      } catch {
        mux.close();
      }
    }
  }

  close(): void {
    for (const mux of this.#streams) mux.close();
  }

  #agentsOf(workspace: string): Mux[] {
    return [...this.#admitted].flatMap(([mux, agent]) => (agent.workspace === workspace ? [mux] : []));
  }

  #admit(hello: Hello, on: { mux: Mux; channel: Channel; supervisor: Supervisor; authorizer: Authorizer }): void {
    const { mux, channel, supervisor, authorizer } = on;
    const workspace = authorizer.workspaceFor(hello);
    if (!isRemote(workspace)) throw new Error("A remote agent cannot have one of this machine's workspaces");
    if (this.#agentsOf(workspace).length >= MAX_AGENTS_PER_WORKSPACE) {
      throw new PortholeError('LIMIT_REACHED', `This workspace has ${MAX_AGENTS_PER_WORKSPACE} agents. End some.`);
    }
    const settings = sessionSettings.parse(this.settingsFor(workspace));
    if (hello.loopbackOnly) settings.network = 'loopback';
    const { durable, agent, memo } = hello;
    const { receive, leave, ...welcome } = supervisor.admitAgent(
      // The stored prefix `far:` marks a remote session, so that its name cannot collide with a local one.
      { workspace, session: `far:${hello.session}`, durable, agent, memo, settings, browser: authorizer.browser },
      {
        deliver: (message) => sendMessage(channel, message),
        restrict: (request) => authorizer.restrict?.(request, this.settingsFor(workspace)),
      },
    );
    this.#admitted.set(mux, { workspace, authorize: () => authorizer.workspaceFor(hello) });
    void mux.closed.then(leave);
    channel.accept(welcome);
    onMessage(channel, receive);
  }
}

function parseHello(purpose: unknown): Hello {
  const theirs = helloVersion.safeParse(purpose).data;
  if (theirs && theirs.protocol !== PROTOCOL) {
    const ages = `This shim is Porthole ${theirs.version}, which is too ${theirs.protocol < PROTOCOL ? 'old' : 'new'} for the host (${manifest.version}).`;
    const advice = 'Put the same version at both ends; for a guest, run "porthole setup guest" on the host again.';
    throw new PortholeError('HOST_UNAVAILABLE', `${ages} ${advice}`);
  }
  const hello = helloSchema.safeParse(purpose).data;
  if (hello) return hello;
  throw new PortholeError('INVALID_ARGUMENT', 'The host cannot read this greeting. Check the names that are in it.');
}
