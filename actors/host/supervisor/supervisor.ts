import { hostDelays } from '../../../machines/host.ts';
import { emptyRoster, type Roster } from '../../../machines/projections/workspace-model.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { isFar } from '../../../protocol/remote.ts';
import { OWN_BROWSER } from '../../../protocol/own-browser.ts';
import type { Introduction } from '../../../protocol/requests.ts';
import { idOf } from '../../../protocol/config/ids.ts';
import { spawnPool } from '../../pool/pool.ts';
import { Runs } from '../../run/runs.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { Post } from '../../runtime/event-bus.ts';
import { ONLY, type Runtime } from '../../runtime/runtime.ts';
import type { Surroundings } from './host-deps.ts';
import type { Effects } from '../../runtime/shared-charts.ts';
import { System, until, type View } from '../../runtime/system.ts';
import { Browsers } from '../../vm/browsers.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { Reception, type Admission, type FarEnd } from './rpc-server.ts';
import { recover } from './recovery.ts';

const MAX_WORKSPACES = 10_000;

/** All of a host's actors, on whatever surroundings they are given: a machine's, or the simulator's. */
export class Core {
  readonly workspaces = new Map<string, Workspace>();
  readonly pool: View<'pool'>;
  readonly #self: View<'host'>;
  readonly #reception: Reception;

  static async start(surroundings: Surroundings): Promise<Core> {
    const { clock, bus, store, report, newId, patches, inspect, onBroken } = surroundings;
    const post = new Post(newId('h', 8), bus, clock);
    const journal = new Journal(store, clock, report);
    const failed = (actor: string, error: unknown) => {
      report(`Actor ${actor} failed`, error);
      onBroken();
    };
    const system = new System({ clock, post, journal, patches, inspect, failed });
    const runtime = {
      ...surroundings,
      post,
      journal,
      system,
      browsers: new Browsers(surroundings, post),
      runs: new Runs(),
    };
    return new Core(runtime, await recover(runtime));
  }

  private constructor(
    readonly runtime: Runtime,
    private readonly remembered: Map<string, Roster>,
  ) {
    const effects: Effects<'host'> = {
      delays: hostDelays(runtime.timings),
      actions: { offerToExit: runtime.onUnneeded },
    };
    this.#self = runtime.system.spawn('host', ONLY, effects, undefined);
    this.pool = spawnPool(runtime);
    this.#reception = new Reception(runtime);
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
    const roster = {
      ...(this.remembered.get(idOf('w', name)) ?? emptyRoster),
      keepsProfile: name === OWN_BROWSER || this.runtime.keepsSignIns(name),
    };
    const workspace = new Workspace(this.runtime, name, roster);
    this.workspaces.set(name, workspace);
    return workspace;
  }

  admitAgent(introduction: Introduction, far?: FarEnd): Admission {
    const { workspace, session, browser } = introduction;
    if (browser !== 'mine' && workspace !== OWN_BROWSER)
      return this.#reception.admitAgent(this.workspace(workspace), introduction, far);

    // Of the agents on other machines, only those of the person's own relay can have been lent it.
    if ((far || isFar(workspace)) && !workspace.startsWith('remote:'))
      throw new PortholeError(
        'BLOCKED_BY_POLICY',
        "The person's own browser is not lent to this agent. Use a sidecar.",
      );
    this.runtime.ownBrowser.open();
    const seated = { ...introduction, session: `${session} in ${workspace}` };
    return this.#reception.admitAgent(this.workspace(OWN_BROWSER), seated, far);
  }

  /** Destroys a workspace's browser, and then forgets the workspace unless somebody has come back to it. */
  async evict(name: string): Promise<void> {
    const workspace = this.workspaces.get(name);
    if (!workspace) return;
    const { post, system, timings } = this.runtime;
    const [hasGone, patience] = [() => !workspace.vm.state.context.browser, AbortSignal.timeout(timings.bootMs)];
    post.send('vm', workspace.id, { type: 'destroy.requested', loss: 'hostEnded' });
    await post.delivered();
    await until(workspace.vm, hasGone, patience);
    await post.delivered();
    const { roster, stage } = workspace;
    const isVisited = Object.values(roster.sessions).some(({ connections }) => connections > 0);
    if (isVisited || !hasGone() || Object.keys(stage.state.context.viewers).length > 0) return;
    if (this.workspaces.get(name) !== workspace) return;
    system.stop(workspace.id);
    this.workspaces.delete(name);
    this.remembered.set(workspace.id, roster);
    const [oldest] = this.remembered.keys();
    if (oldest && this.remembered.size > MAX_WORKSPACES) this.remembered.delete(oldest);
  }

  onAnswer(listener: Reception['onAnswer']): void {
    this.#reception.onAnswer = listener;
  }

  /** A client that only reads keeps the host too. Gives the function to call when it has gone. */
  admitOnlooker(): () => void {
    const { post } = this.runtime;
    post.send('host', ONLY, { type: 'client.joined' });
    return () => post.send('host', ONLY, { type: 'client.left' });
  }

  /** The actors stop first, so that the journal remembers who had what, and the next host can tell them. */
  async stop(): Promise<void> {
    const { system, post, browsers, runs } = this.runtime;
    system.stop();
    post.close();
    runs.close();
    this.#reception.close();
    await browsers.destroyAll();
  }
}
