import { Supervisor } from '../../actors/host/supervisor/supervisor.ts';
import type { Instruments } from '../../actors/runtime/system.ts';
import { localDialer } from '../../protocol/transport/dialer.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import { sessionSettings } from '../../protocol/settings.ts';
import type { Connection } from '../../protocol/client/agent-session.ts';
import { callNumberOf } from './facts.ts';
import { FakeMachine } from '../fakes/machine.ts';
import { FakeBroker } from '../fakes/broker.ts';
import { FakeInstaller } from '../fakes/installer.ts';
import { FakeDelegation } from '../fakes/model.ts';
import type { World } from './world.ts';

const SETTINGS = sessionSettings.parse({ network: 'loopback' });

/** One host from start to exit: the production actors, in a process that can be killed. */
export class SimulatedHost {
  readonly machine: FakeMachine;
  readonly broker: FakeBroker;
  readonly installer: FakeInstaller;
  readonly started: Promise<Supervisor>;
  readonly ended: Promise<void>;
  supervisor: Supervisor | undefined;
  isStopping = false;

  readonly #clock;
  /** How to close each agent's connection, and its workspace. */
  readonly #connections = new Map<() => void, string>();
  #alive = true;
  #noteEnd: () => void = () => undefined;

  constructor(
    private readonly world: World,
    instruments: Instruments,
  ) {
    const note: World['note'] = (fact) => (this.#alive ? world.note(fact) : undefined);
    this.#clock = world.clock.forProcess();
    this.broker = new FakeBroker(world.bus, world.disk, this.#clock, note);
    this.installer = new FakeInstaller(this.#clock, world.programs, note);
    this.machine = new FakeMachine(
      this.#clock,
      note,
      (request) => (world.calls[callNumberOf(request)] ?? world.tasks.markedIn(request))?.takesMs ?? 0,
    );
    this.machine.bootFaults = world.bootFaults;
    this.machine.programs = world.programs;
    this.ended = new Promise((resolve) => (this.#noteEnd = resolve));

    this.started = Supervisor.start({
      ...instruments,
      clock: this.#clock,
      newId: (prefix) => world.newId(prefix),
      bus: this.broker.bus,
      replaceBus: this.broker.replace,
      store: this.broker.store,
      sidecars: this.machine,
      driver: this.machine,
      delegation: new FakeDelegation(this.#clock, note),
      ownBrowser: this.machine,
      installer: this.installer,
      // Never dialled: a simulated browser makes no connection.
      networkRulesFor: () => ({ dialer: localDialer, isOwnPort: () => false }),
      timings: world.timings,
      settings: SETTINGS,
      settingsFor: () => SETTINGS,
      report: (what, error) => note({ type: 'host.reported', what, error }),
      keepsSignIns: (workspace) => world.keptProfiles.has(workspace),
      onUnneeded: () => {
        note({ type: 'host.idle' });
        this.stop();
      },
      onBroken: () => this.stop(),
    }).then((supervisor) => {
      this.supervisor = supervisor;
      note({ type: 'host.started' });
      return supervisor;
    });
  }

  get hasClients(): boolean {
    return this.#connections.size > 0;
  }

  hasAgentIn(workspace: string): boolean {
    for (const name of this.#connections.values()) if (name === workspace) return true;
    return false;
  }

  /** What the control socket does for a real shim. Returns undefined if this host has ended. */
  async admit(request: JoinRequest): Promise<Connection | undefined> {
    const supervisor = await this.started;
    if (this.isStopping) return this.ended.then(() => undefined);
    const { leave, ...admission } = supervisor.admitAgent(request);
    let close = (): void => undefined;
    const closed = new Promise<void>((resolve) => (close = resolve));
    this.#connections.set(close, request.workspace);
    this.world.note({ type: 'agent.joined', workspace: request.workspace, agent: request.session });
    return {
      ...admission,
      bus: this.world.bus,
      closed,
      isAlive: () => {
        supervisor.checkBus();
        return this.isStopping ? closed.then(() => false) : Promise.resolve(true);
      },
      close: () => {
        if (this.#connections.delete(close) && !this.isStopping) {
          this.world.note({ type: 'agent.left', workspace: request.workspace, agent: request.session });
          leave();
        }
        close();
      },
    };
  }

  stop(): void {
    if (this.isStopping) return;
    this.#beginToEnd();
    void this.started.then((supervisor) => supervisor.stop()).then(() => this.kill());
  }

  kill(): void {
    if (!this.#alive) return;
    if (!this.isStopping) this.#beginToEnd();
    this.#alive = false;
    this.#clock.kill();
    this.broker.kill();
    this.world.host = undefined;
    for (const close of this.#connections.keys()) close();
    this.#noteEnd();
  }

  #beginToEnd(): void {
    this.isStopping = true;
    this.world.note({ type: 'host.ended' });
  }
}
