import { hostDelays } from '../../../machines/host.ts';
import { emptyModel, type WorkspaceModel } from '../../../machines/projections/workspace-model.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isRemote } from '../../../protocol/remote.ts';
import { OWN_BROWSER } from '../../../protocol/own-browser.ts';
import type { JoinRequest } from '../../../protocol/requests.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { spawnPool } from '../../pool/pool.ts';
import { Runs } from '../../run/runs.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { EventBus } from '../../runtime/event-bus.ts';
import { SINGLETON, type Runtime } from '../../runtime/runtime.ts';
import type { HostDeps } from './host-deps.ts';
import type { Effects } from '../../runtime/shared-charts.ts';
import { ActorSystem, until, type View } from '../../runtime/system.ts';
import { Browsers } from '../../vm/browsers.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { RpcServer, type Admission, type RemoteEnd } from './rpc-server.ts';
import { recover } from './recovery.ts';

const MAX_WORKSPACES = 10_000;

/** All of a host's actors, on whatever surroundings they are given: a machine's, or the simulator's. */
export class Supervisor {
  readonly workspaces = new Map<string, Workspace>();
  readonly pool: View<'pool'>;
  readonly #self: View<'host'>;
  readonly #rpcServer: RpcServer;

  static async start(deps: HostDeps): Promise<Supervisor> {
    const { clock, bus, store, report, newId, patches, inspect, onBroken } = deps;
    const events = new EventBus(newId('h', 8), bus, clock);
    const journal = new Journal(store, clock, report);
    const failed = (actor: string, error: unknown) => {
      report(`Actor ${actor} failed`, error);
      onBroken();
    };
    const system = new ActorSystem({ clock, events, journal, patches, inspect, failed });
    const runtime = {
      ...deps,
      events,
      journal,
      system,
      browsers: new Browsers(deps, events),
      runs: new Runs(),
    };
    return new Supervisor(runtime, await recover(runtime));
  }

  private constructor(
    readonly runtime: Runtime,
    private readonly remembered: Map<string, WorkspaceModel>,
  ) {
    const effects: Effects<'host'> = {
      delays: hostDelays(runtime.timings),
      actions: { offerToExit: runtime.onUnneeded },
    };
    this.#self = runtime.system.spawn('host', SINGLETON, effects, undefined);
    this.pool = spawnPool(runtime);
    this.#rpcServer = new RpcServer(runtime);
  }

  get isUnneeded(): boolean {
    return this.#self.state.matches('unneeded');
  }

  /** A workspace exists from the first time that it is named. */
  workspace(name: string): Workspace {
    const known = this.workspaces.get(name);
    if (known) return known;
    if (this.workspaces.size >= MAX_WORKSPACES) {
      throw new PortholeError(
        'LIMIT_REACHED',
        `This host has ${MAX_WORKSPACES} workspaces. Run "porthole stop" to clear them.`,
      );
    }
    const model = {
      ...(this.remembered.get(idOf('w', name)) ?? emptyModel),
      keepsProfile: name === OWN_BROWSER || this.runtime.keepsSignIns(name),
    };
    const workspace = new Workspace(this.runtime, name, model);
    this.workspaces.set(name, workspace);
    return workspace;
  }

  admitAgent(introduction: JoinRequest, far?: RemoteEnd): Admission {
    const { workspace, session, browser } = introduction;
    if (browser !== 'mine' && workspace !== OWN_BROWSER)
      return this.#rpcServer.admitAgent(this.workspace(workspace), introduction, far);

    // Of the agents on other machines, only those of the person's own relay can have been lent it.
    if ((far || isRemote(workspace)) && !workspace.startsWith('remote:'))
      throw new PortholeError(
        'BLOCKED_BY_POLICY',
        "The person's own browser is not lent to this agent. Use a sidecar.",
      );
    this.runtime.ownBrowser.open();
    const seated = { ...introduction, session: `${session} in ${workspace}` };
    return this.#rpcServer.admitAgent(this.workspace(OWN_BROWSER), seated, far);
  }

  /** Destroys a workspace's browser, and then forgets the workspace unless somebody has come back to it. */
  async evict(name: string): Promise<void> {
    const workspace = this.workspaces.get(name);
    if (!workspace) return;
    const { events, system, timings } = this.runtime;
    const [hasGone, patience] = [() => !workspace.vm.state.context.browser, AbortSignal.timeout(timings.bootMs)];
    events.send('vm', workspace.id, { type: 'destroy.requested', loss: 'hostEnded' });
    await events.flush();
    await until(workspace.vm, hasGone, patience);
    await events.flush();
    const { model, presence } = workspace;
    const isVisited = Object.values(model.sessions).some(({ connections }) => connections > 0);
    if (isVisited || !hasGone() || Object.keys(presence.state.context.viewers).length > 0) return;
    if (this.workspaces.get(name) !== workspace) return;
    system.stop(workspace.id);
    this.workspaces.delete(name);
    this.remembered.set(workspace.id, model);
    const [oldest] = this.remembered.keys();
    if (oldest && this.remembered.size > MAX_WORKSPACES) this.remembered.delete(oldest);
  }

  onAnswer(listener: RpcServer['onAnswer']): void {
    this.#rpcServer.onAnswer = listener;
  }

  /** A client that only reads keeps the host too. Gives the function to call when it has gone. */
  admitObserver(): () => void {
    const { events } = this.runtime;
    events.send('host', SINGLETON, { type: 'client.joined' });
    return () => events.send('host', SINGLETON, { type: 'client.left' });
  }

  /** The actors stop first, so that the journal remembers who had what, and the next host can tell them. */
  async stop(): Promise<void> {
    const { system, events, browsers, runs } = this.runtime;
    system.stop();
    events.close();
    runs.close();
    this.#rpcServer.close();
    await browsers.destroyAll();
  }
}
