import type { HostEvent } from '../../../protocol/embedding.ts';
import { blockedByPolicy, PortholeError } from '../../../protocol/errors.ts';
import { hostRequest, type HostReplies, type HostRequest } from '../../../protocol/host-requests.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { allowAddress } from './address-bar.ts';
import { openTab } from './browse.ts';
import { streamEvents } from './events.ts';
import { Gateway } from './gateway.ts';
import type { GatewayDeps } from './gateway-deps.ts';
import { mcpConfigFor } from './mcp-config.ts';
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
    this.gateway = new Gateway(deps, {
      ask: (request) => this.ask(request, { isOwnApp: true }),
      listen: (deliver, signal) => this.listen(deliver, signal),
    });
  }

  /** Resolves once the actors have handled the request, so that the next state that is read reflects it. */
  async ask(unchecked: unknown, { isOwnApp = false } = {}): Promise<unknown> {
    const { data: request, error } = hostRequest.safeParse(unchecked);
    if (!request) throw new PortholeError('INVALID_ARGUMENT', `${error.issues[0]?.message ?? 'Check the request'}.`);
    const reply = await this.#serve(request, isOwnApp);
    await this.deps.supervisor.runtime.events.settle();
    return reply;
  }

  listen(deliver: (event: HostEvent) => Promise<void> | void, signal: AbortSignal): Promise<void> {
    return streamEvents(
      this.deps,
      this.deps.supervisor.installation,
      deliver,
      AbortSignal.any([signal, this.#closed.signal]),
    );
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.gateway.close();
  }

  async #serve(request: HostRequest, isOwnApp: boolean): Promise<HostReplies[HostRequest['type']]> {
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
        return mcpConfigFor(this.deps, request, isOwnApp);
      case 'blur':
        handlePersonCommand(workspace, { type: 'session.focus', session: null });
        return;
      case 'openTab': {
        const url = await allowAddress(workspace, request.address);
        openTab(workspace, { url, reuseBlank: true }).catch((error: unknown) => this.gateway.notify(workspace, error));
        return;
      }
      case 'recordingUrl':
        return this.gateway.recordingUrl(workspace, ensureSession(workspace, request.session));
      case 'startRecording':
        if (workspace.source.keepsPagesOpen) throw blockedByPolicy("The person's own browser is never filmed.");
        await workspace.recordings.start(ensureSession(workspace, request.session), undefined);
        return;
      case 'stopRecording':
        await workspace.recordings.stop(ensureSession(workspace, request.session));
        return;
      case 'session': {
        const session = ensureSession(workspace, request.session);
        handlePersonCommand(workspace, { type: COMMANDS[request.action], session });
        return;
      }
    }
  }
}

/** Returns the id of the session with this name, creating it if no agent has. */
function ensureSession(workspace: Workspace, name: string): string {
  const session = idOf('s', name);
  if (!workspace.sessions.has(session)) workspace.roster.leave(workspace.roster.join({ session: name, durable: true }));
  return session;
}
