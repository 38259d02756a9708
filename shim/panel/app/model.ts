import type { HostApi, McpConfig, Session, SessionState, WorkspaceState } from '../../../protocol/embedding.ts';
import { hostApi } from '../../../protocol/host-api.ts';
import { errorMessageOf } from '../common/format.ts';
import { workspaceTitle } from './names.ts';
import { Timeline } from './timeline-model.ts';
import { AppTransport } from './transport.ts';

/** What the app knows of the host, through the embedding API and the timeline's feed. */
export class Model {
  readonly workspaces = new Map<string, WorkspaceState>();
  /** The selected workspace's. */
  timeline: Timeline | undefined;
  /** The selected workspace, and its panel's URL. */
  front: { name: string; panelUrl: string } | undefined;
  /** The attempts to reach the host that have failed since the last connection. */
  failures = 0;
  readonly #host: HostApi;
  readonly #transport: AppTransport;
  #config: { of: string; config?: McpConfig } | undefined;

  constructor(
    private readonly changed: () => void,
    private readonly complain: (problem: string) => void,
  ) {
    this.#transport = new AppTransport({
      welcomed: (workspace) => {
        this.failures = 0;
        if (this.timeline) this.#follow(this.timeline);
        this.bringToFront(this.front?.name ?? workspace);
      },
      timeline: (update) => (update.workspace === this.timeline?.workspace ? this.timeline.apply(update) : undefined),
      lost: (failures) => {
        this.failures = failures;
        changed();
      },
    });
    this.#host = hostApi(this.#transport);
    this.#host.subscribe((event) => {
      if (event.type === 'workspace') this.workspaces.set(event.workspace.name, event.workspace);
      changed();
    });
  }

  get workspace(): WorkspaceState | undefined {
    return this.front && this.workspaces.get(this.front.name);
  }

  get session(): SessionState | undefined {
    return this.workspace?.sessions.find(({ name }) => name === this.workspace?.focused);
  }

  /** The MCP configuration for the focused session, once the host has sent it. */
  get mcpConfig(): McpConfig | undefined {
    const { workspace, session } = this;
    if (!workspace || !session) return undefined;
    const of = JSON.stringify([workspace.name, session.name]);
    if (this.#config?.of === of) return this.#config.config;
    const asked: { of: string; config?: McpConfig } = (this.#config = { of });
    this.#try(
      async () => (asked.config = await this.#host.workspace(workspace.name).session(session.name).mcpConfig()),
    );
    return undefined;
  }

  sessionApi(workspace: WorkspaceState, { name }: SessionState): Session {
    return this.#host.workspace(workspace.name).session(name);
  }

  titleOf(workspace: WorkspaceState): string {
    return workspaceTitle(workspace, [...this.workspaces.keys()]);
  }

  bringToFront(name: string): void {
    this.#try(async () => {
      this.front = { name, panelUrl: await this.#host.workspace(name).panelUrl() };
      if (this.timeline?.workspace !== name) this.#follow((this.timeline = new Timeline(name, this.changed)));
    });
  }

  clearTimeline({ workspace }: Timeline): void {
    this.#try(() => this.#transport.ask({ type: 'timeline.clear', workspace }));
  }

  /**
   * Goes to the session of an agent that waits, unless the person has control there and so has work to return to. A
   * workspace that nobody has looked at yet opens on its latest session.
   */
  visit({ name, focused, sessions, hasControl }: WorkspaceState): void {
    const waiting = sessions.filter(({ waitingFor }) => waitingFor);
    const asker = waiting.find((session) => session.name === focused) ?? waiting[0];
    if (asker && !hasControl) return this.#openPanel(name, asker);
    const latest = sessions.findLast(({ connected }) => connected) ?? sessions.at(-1);
    if (focused === null && latest) this.focus(name, latest.name);
    else this.bringToFront(name);
  }

  /** Without a session, the new-session screen is shown. */
  focus(name: string, session?: string): void {
    const workspace = this.#host.workspace(name);
    this.bringToFront(name);
    this.#try(() => (session === undefined ? workspace.blur() : workspace.session(session).focus()));
  }

  setAsleep(workspace: string, name: string, asleep: boolean): void {
    const session = this.#host.workspace(workspace).session(name);
    this.#try(() => (asleep ? session.sleep() : session.wake()));
  }

  #openPanel(workspace: string, { name, asleep }: SessionState): void {
    const session = this.#host.workspace(workspace).session(name);
    this.bringToFront(workspace);
    this.#try(async () => {
      if (asleep) await session.wake();
      await session.focus();
      await session.openPanel();
    });
  }

  #follow({ workspace }: Timeline): void {
    this.#try(() => this.#transport.ask({ type: 'timeline.follow', workspace }));
  }

  #try(work: () => Promise<unknown>): void {
    work().then(this.changed, (error: unknown) => this.complain(errorMessageOf(error)));
  }
}
