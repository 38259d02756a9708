import type { HostEvent, McpConfig } from '../../../protocol/embedding.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { hostRequest, type HostReplies, type HostRequest } from '../../../protocol/host-requests.ts';
import { settings as settingsSchema, VARIABLES } from '../../../protocol/settings.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { ownScript } from '../../../protocol/config/own-command.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { allowAddress, openTab } from './browse.ts';
import { streamEvents } from './events.ts';
import { Gateway } from './gateway.ts';
import type { GatewayDeps } from './gateway-deps.ts';
import { workspaceStateOf } from './workspace-state.ts';

const COMMANDS = {
  focus: 'session.focus',
  sleep: 'session.sleep',
  wake: 'session.wake',
  openPanel: 'panel.open',
  closePanel: 'panel.close',
} as const;

/** Serves the embedding API, to this process, to the control socket and to the app. */
export class Embedding {
  readonly gateway: Gateway;
  readonly #closed = new AbortController();

  constructor(private readonly deps: GatewayDeps) {
    this.gateway = new Gateway(deps, this);
  }

  /** Resolves once the actors have handled the request, so that the next state that is read reflects it. */
  async ask(unchecked: unknown): Promise<unknown> {
    const { data: request, error } = hostRequest.safeParse(unchecked);
    if (!request) throw new PortholeError('INVALID_ARGUMENT', `${error.issues[0]?.message ?? 'Check the request'}.`);
    const reply = await this.#serve(request);
    await this.deps.supervisor.runtime.events.settle();
    return reply;
  }

  listen(deliver: (event: HostEvent) => Promise<void> | void, signal: AbortSignal): Promise<void> {
    return streamEvents(this.deps, this.gateway.installation, deliver, AbortSignal.any([signal, this.#closed.signal]));
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.gateway.close();
  }

  async #serve(request: HostRequest): Promise<HostReplies[HostRequest['type']]> {
    const { supervisor } = this.deps;
    if (request.type === 'workspaces') return [...supervisor.workspaces.values()].map(workspaceStateOf);
    const workspace = supervisor.workspace(request.workspace);
    switch (request.type) {
      case 'state':
        return workspaceStateOf(workspace);
      case 'panelUrl':
        return this.gateway.panelUrl(workspace, request.origin);
      case 'appUrl':
        return this.gateway.appUrl(workspace, request.singleUse ?? false);
      case 'mcpConfig':
        ensureSession(workspace, request.session);
        return this.#mcpConfig(request);
      case 'blur':
        handlePersonCommand(workspace, { type: 'session.focus', session: null });
        return;
      case 'openTab': {
        const url = await allowAddress(workspace, request.address);
        const show = (tab: string) => this.gateway.viewState(workspace).show(tab);
        openTab(workspace, { url, reuseBlank: true, show }).catch((error: unknown) =>
          this.gateway.notify(workspace, error),
        );
        return;
      }
      case 'session': {
        const session = ensureSession(workspace, request.session);
        const tab = workspace.model.sessions[session]?.tab;
        const isNewFocus = request.action === 'focus' && workspace.presence.state.context.focused !== session;
        handlePersonCommand(workspace, { type: COMMANDS[request.action], session });
        if (isNewFocus && tab) this.gateway.viewState(workspace).show(tab);
        return;
      }
    }
  }

  /** An agent brings its own settings, so it is given those in which this host differs from the defaults. */
  #mcpConfig({ workspace, session }: { workspace: string; session: string }): McpConfig {
    const { home, supervisor } = this.deps;
    const [usual, own] = [settingsSchema.parse({}), supervisor.workspace(workspace).settings];
    const differing = (['isolation', 'network', 'searchUrl'] as const).filter((key) => own[key] !== usual[key]);
    return {
      command: process.execPath,
      args: [ownScript(), 'mcp', `--workspace=${workspace}`, `--session=${session}`],
      env: {
        PORTHOLE_HOME: home,
        ...Object.fromEntries(differing.map((key) => [VARIABLES[key], own[key]])),
        ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
      },
    };
  }
}

/** Returns the id of the session with this name, creating it if no agent has. */
function ensureSession(workspace: Workspace, name: string): string {
  const session = idOf('s', name);
  if (!workspace.sessions.has(session)) workspace.leave(workspace.join({ session: name, durable: true }));
  return session;
}
