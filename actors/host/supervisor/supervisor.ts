import { hostDelays } from '../../../machines/host.ts';
import { emptyModel, type WorkspaceModel } from '../../../machines/projections/workspace-model.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { savedNameOf } from '../../../protocol/config/private-workspace.ts';
import { blockedByPolicy, PortholeError } from '../../../protocol/errors.ts';
import { OWN_BROWSER } from '../../../protocol/own-browser.ts';
import { isRelayed, isRemote } from '../../../protocol/remote.ts';
import type { JoinRequest } from '../../../protocol/requests.ts';
import { ownBrowserSource } from '../../adapters/source/own-browser-source.ts';
import { sidecarSource } from '../../adapters/source/sidecar-source.ts';
import type { BrowserSource } from '../../adapters/source/source.ts';
import type { Project } from '../../calls/context/call.ts';
import type { AnsweredCall } from '../../calls/pipeline.ts';
import { AppWindow } from '../../panel/app-window.ts';
import { spawnPool } from '../../pool/pool.ts';
import { Runs } from '../../run/runs.ts';
import { runTaskTool } from '../../run/task-tools.ts';
import { spawnBusWatchdog, type BusWatchdog } from '../../runtime/bus-watchdog.ts';
import { EventBus } from '../../runtime/event-bus.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { Listeners, until } from '../../runtime/listeners.ts';
import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';
import { ActorSystem, type Effects, type View } from '../../runtime/system.ts';
import { Browsers } from '../../vm/browsers.ts';
import { Installation } from '../../vm/installation.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { holdHost } from './hold-host.ts';
import type { HostDeps } from './host-deps.ts';
import { recover } from './recovery.ts';
import { RpcServer, type Admission, type RemoteEnd } from './rpc-server.ts';

const MAX_WORKSPACES = 10_000;

/** Creates and owns all of a host's actors, on a real machine or in the simulator. */
export class Supervisor {
  readonly workspaces = new Map<string, Workspace>();
  readonly browsers: Browsers;
  readonly pool: View<'pool'>;
  readonly installation: Installation;
  /** The source of every browser but the person's own. */
  readonly sidecars: BrowserSource;
  /** Fires for each call of an agent, once it has been answered. */
  readonly answers = new Listeners<[call: AnsweredCall]>();
  readonly #app: AppWindow;
  readonly #self: View<'host'>;
  readonly #rpcServer: RpcServer;
  readonly #watchdog: BusWatchdog | undefined;
  /** The last models of earlier hosts' workspaces and of evicted ones, by workspace id. */
  readonly #remembered = new BoundedMap<string, WorkspaceModel>(MAX_WORKSPACES);

  static async start(deps: HostDeps): Promise<Supervisor> {
    const { clock, timings, bus, store, report, newId, patches, inspect, onBroken } = deps;
    const events = new EventBus(newId('h', 8), bus, clock);
    const journal = new Journal(store, clock, report);
    const failed = (actor: string, error: unknown) => {
      report(`Actor ${actor} failed`, error);
      onBroken();
    };
    const system = new ActorSystem({ clock, events, journal, patches, inspect, failed });
    const runs = new Runs(() => holdHost({ clock, events }, timings.resultMs));
    const recovered = await recover({ journal, sidecars: deps.sidecars, runs, report });
    return new Supervisor({ clock, timings, newId, report, events, journal, system }, runs, deps, recovered);
  }

  private constructor(
    readonly runtime: Runtime,
    readonly runs: Runs,
    private readonly deps: HostDeps,
    recovered: Map<string, WorkspaceModel>,
  ) {
    for (const [id, model] of recovered) this.#remembered.set(id, model);
    this.#app = new AppWindow(runtime.clock);
    this.browsers = new Browsers(deps, runtime.events, deps.sidecars.maxBrowsers);
    this.sidecars = sidecarSource(deps.sidecars, deps.keepsSignIns);
    const effects: Effects<'host'> = { delays: hostDelays(runtime.timings), actions: { offerToExit: deps.onUnneeded } };
    this.#self = runtime.system.spawn('host', SINGLETON, effects, undefined);
    this.pool = spawnPool(runtime, this.browsers, this.sidecars);
    this.installation = new Installation(runtime, deps.installer);
    this.#watchdog = deps.replaceBus && spawnBusWatchdog(runtime, deps.bus, deps.replaceBus);
    this.#rpcServer = new RpcServer(runtime, deps.bus, {
      checkBus: () => this.checkBus(),
      runTaskTool: (request, caller, deadline) =>
        runTaskTool(request, caller, deadline, { runs, models: deps.delegation }),
      onAnswered: this.answers.emit,
    });
  }

  get isUnneeded(): boolean {
    return this.#self.state.matches('unneeded');
  }

  /** The settings for a browser that belongs to no workspace. */
  get settings(): HostDeps['settings'] {
    return this.deps.settings;
  }

  /** Call this when a shim is about to send a call, which the host might otherwise never hear of. */
  checkBus(): void {
    this.#watchdog?.check();
  }

  /** Returns the workspace with this name, creating it on first use. */
  workspace(name: string): Workspace {
    const known = this.workspaces.get(name);
    if (known) return known;
    if (this.workspaces.size >= MAX_WORKSPACES) {
      throw new PortholeError(
        'LIMIT_REACHED',
        `This host has ${MAX_WORKSPACES} workspaces. Run "porthole stop" to clear them.`,
      );
    }
    const { deps } = this;
    const id = idOf('w', name);
    const source = name === OWN_BROWSER ? ownBrowserSource(deps.ownBrowser) : this.sidecars;
    const workspace = new Workspace(this.runtime, {
      name,
      source,
      remembered: { ...(this.#remembered.get(id) ?? emptyModel), keepsProfile: source.keepsProfile(name) },
      browsers: this.browsers,
      networkRules: deps.networkRulesFor(name),
      signIns: deps.signIns,
      settings: () => deps.settingsFor(name),
      isInstalling: () => this.installation.state.stage === 'running',
      app: this.#app,
      onTasksChanged: () => this.runs.changes.emit(id),
    });
    this.workspaces.set(name, workspace);
    return workspace;
  }

  admitAgent(request: JoinRequest, remote?: RemoteEnd): Admission {
    const { workspace: name, session, browser } = request;
    const project = this.#projectOf(name);
    if (browser !== 'mine' && name !== OWN_BROWSER)
      return this.#rpcServer.admitAgent(this.workspace(name), project, request, remote);

    // Of the agents on other machines, only those behind the person's own relay may use their browser.
    if ((remote || isRemote(name)) && !isRelayed(name))
      throw blockedByPolicy("The person's own browser is not lent to this agent. Use a sidecar.");
    const workspace = this.workspace(OWN_BROWSER);
    workspace.source.prepare?.();
    return this.#rpcServer.admitAgent(workspace, project, { ...request, session: `${session} in ${name}` }, remote);
  }

  /** Destroys a workspace's browser, and then forgets the workspace unless somebody has come back to it. */
  async evict(name: string): Promise<void> {
    const workspace = this.workspaces.get(name);
    if (!workspace) return;
    const { events, system, timings } = this.runtime;
    const hasGone = () => !workspace.vm.state.context.browser;
    const timeout = AbortSignal.timeout(timings.bootMs);
    events.send('vm', workspace.id, { type: 'destroy.requested', loss: 'hostEnded' });
    await events.flush();
    await until(workspace.vm, hasGone, timeout);
    await events.flush();
    const { model, presence } = workspace;
    const hasAgent = Object.values(model.sessions).some(({ connections }) => connections > 0);
    if (hasAgent || !hasGone() || Object.keys(presence.state.context.viewers).length > 0) return;
    if (this.workspaces.get(name) !== workspace) return;
    workspace.clearTimeline();
    system.stop(workspace.id);
    this.workspaces.delete(name);
    this.#remembered.set(workspace.id, model);
  }

  /** Keeps the host alive for a client that is no agent. Returns the function to call when that client has gone. */
  admitObserver(): () => void {
    const { events } = this.runtime;
    events.send('host', SINGLETON, { type: 'client.joined' });
    return () => events.send('host', SINGLETON, { type: 'client.left' });
  }

  /** Notes that the `porthole open` app is open, so that any workspace can reach the person. Returns the function to call when it closes. */
  admitApp(): () => void {
    return this.#app.admit();
  }

  /** Stops the actors first, so that the journal keeps what each session had, and the next host can tell it. */
  async stop(): Promise<void> {
    this.runtime.system.stop();
    this.runtime.events.close();
    this.#watchdog?.close();
    this.runs.close();
    for (const { recordings } of this.workspaces.values()) recordings.close();
    this.#rpcServer.close();
    await Promise.all([this.browsers.destroyAll(), this.installation.close()]);
  }

  #projectOf(name: string): Project {
    const { delegation } = this.deps;
    return {
      name,
      networkRules: this.deps.networkRulesFor(name),
      savedSettings: () => delegation.savedFor(name),
      settingsProblem: () => this.deps.settingsProblem?.(),
      isGranted: (grant) => delegation.isGranted({ workspace: savedNameOf(name), ...grant }),
      keepGrant: (grant) => delegation.keep({ workspace: savedNameOf(name), ...grant }),
    };
  }
}
