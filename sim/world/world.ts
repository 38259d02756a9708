import type { Instruments } from '../../actors/runtime/system.ts';
import type { Workspace } from '../../actors/workspace/workspace.ts';
import { browserStateOf } from '../../machines/projections/browser-state.ts';
import type { BrowserState } from '../../protocol/status.ts';
import { DEFAULT_TIMINGS, type Timings } from '../../protocol/timings.ts';
import { CALL_DEADLINE_MS } from '../../protocol/tools/definition.ts';
import { Agents } from './agents.ts';
import { callNumberOf, type CallRecord, type Fact, type NewFact } from './facts.ts';
import type { FakeBrowser } from '../fakes/browser.ts';
import { VirtualBus } from '../fakes/bus.ts';
import { VirtualClock } from '../fakes/clock.ts';
import type { BootFault } from '../fakes/machine.ts';
import type { FakePage } from '../fakes/page.ts';
import type { Programs } from '../fakes/installer.ts';
import { emptyDisk } from '../fakes/store.ts';
import { Fleet } from './fleet.ts';
import { People } from './people.ts';
import { SimulatedHost } from './simulated-host.ts';
import { Tasks } from './tasks.ts';

/** A browser in use is probed every 2 s, so a run's real deadlines would each take thousands of steps. */
export const SIMULATED_TIMINGS: Timings = {
  ...DEFAULT_TIMINGS,
  runMs: 30_000,
  modelMs: 12_000,
  questionMs: 20_000,
  resultMs: 20_000,
  timelineMs: 90_000,
  caretMs: 20_000,
  drainMs: 30_000,
};

/** All that exists in one run, and what an invariant may look at. */
export class World {
  readonly clock = new VirtualClock();
  readonly bus = new VirtualBus(this.clock, (subject, fate) => this.note({ type: 'message.mishap', subject, fate }));
  readonly disk = emptyDisk();
  readonly programs: Programs = { browser: 'installed', isDeclined: false };
  readonly bootFaults: BootFault[] = [];
  /** The workspaces whose settings say to keep their sign-ins. */
  readonly keptProfiles = new Set<string>();
  readonly agents = new Agents(this);
  readonly tasks = new Tasks(this);
  readonly people = new People(this);
  readonly calls: CallRecord[] = [];
  readonly facts: Fact[] = [];
  readonly fleet: Fleet;
  host: SimulatedHost | undefined;

  /** Until this time, a lost or late message between a shim and the host may still have effects. */
  rpcDisturbedUntil = -1;
  /** The last time to which the clock advanced while an event between actors was still in flight. */
  eventsLateAt = -1;
  /**
   * Whether, since the host started, every message has arrived at once and every action has waited for the last one's.
   * The order of causes is then certain, so an invariant can say exactly what must follow.
   */
  isCalm = true;
  #ids = 0;

  constructor(
    readonly timings: Timings,
    private readonly instruments: Instruments,
  ) {
    this.fleet = new Fleet(this, instruments);
  }

  get now(): number {
    return this.clock.now();
  }

  /** No call takes longer than this. A batch takes it for each step. */
  get longestCallMs(): number {
    return this.timings.bootMs + Math.max(2 * this.timings.pickMs, this.timings.handoffMs) + CALL_DEADLINE_MS;
  }

  /** Whether every event between actors has been delivered, and no timer is due at this instant. */
  get isAtRest(): boolean {
    return this.clock.nextDeadline > this.now && this.areEventsDelivered && this.host?.isStopping !== true;
  }

  get areEventsDelivered(): boolean {
    return this.host?.supervisor?.runtime.events.isIdle ?? true;
  }

  get browsers(): FakeBrowser[] {
    return [...(this.host?.machine.browsers.values() ?? [])];
  }

  get workspaceNames(): string[] {
    return this.host?.isStopping ? [] : [...(this.host?.supervisor?.workspaces.keys() ?? [])];
  }

  workspace(name: string): Workspace | undefined {
    return this.host?.isStopping ? undefined : this.host?.supervisor?.workspaces.get(name);
  }

  /** Returns the browser's state as `porthole status` reports it. */
  stateOf(workspace: string): BrowserState {
    const vm = this.workspace(workspace)?.vm;
    return vm ? browserStateOf(vm.state) : 'absent';
  }

  browserOf(workspace: string): FakeBrowser | undefined {
    return this.host?.machine.browsers.get(this.workspace(workspace)?.vm.state.context.browser ?? '');
  }

  workspaceOf(browser: FakeBrowser): string | undefined {
    return this.workspaceNames.find((name) => this.browserOf(name) === browser);
  }

  /** The living browsers that belong to no workspace. */
  spares(): FakeBrowser[] {
    const owned = this.workspaceNames.map((name) => this.browserOf(name));
    return this.host?.isStopping ? [] : this.browsers.filter((browser) => browser.isAlive && !owned.includes(browser));
  }

  pageOf(workspace: string, tab: string | null | undefined): FakePage | undefined {
    return this.browserOf(workspace)?.pages.find(({ id }) => id === tab);
  }

  tabOf({ workspace, tab = 0 }: { workspace: string; tab?: number }): FakePage | undefined {
    const browser = this.browserOf(workspace);
    return browser?.state === 'running' ? browser.pages[tab % browser.pages.length] : undefined;
  }

  /** What the person would see of this agent's panel. */
  panelOf(workspace: string, agent: string): { open: boolean; shown: boolean; acting: boolean } {
    for (const { name, panel } of this.workspace(workspace)?.sessions.values() ?? []) {
      if (name !== agent) continue;
      const { door, view, overlay } = panel.state.value;
      return { open: door === 'open', shown: view === 'shown', acting: overlay === 'drawn' };
    }
    return { open: false, shown: false, acting: false };
  }

  /** The agent whose session the person has focused. */
  focusedIn(name: string): string | undefined {
    const workspace = this.workspace(name);
    return workspace?.sessions.get(workspace.presence.state.context.focused ?? '')?.name;
  }

  shownIn(workspace: string): FakePage | undefined {
    return this.pageOf(workspace, this.workspace(workspace)?.model.onShow);
  }

  /** The agent's current tab, as `list_tabs` reports it. */
  currentOf({ workspace, agent }: { workspace: string; agent: string }): FakePage | undefined {
    const { sessions, model } = this.workspace(workspace) ?? {};
    for (const [id, { name }] of sessions ?? [])
      if (name === agent) return this.pageOf(workspace, model?.sessions[id]?.tab);
    return undefined;
  }

  pendingIn(workspace: string): CallRecord[] {
    return [...this.agents.pending.keys()].filter((call) => call.workspace === workspace);
  }

  startHost(): SimulatedHost {
    return (this.host ??= new SimulatedHost(this, this.instruments));
  }

  newId(prefix: string): string {
    return `${prefix}${(this.#ids += 1)}x`;
  }

  readonly note = (fact: NewFact): void => {
    this.facts.push({ ...fact, at: this.now });
    if (fact.type === 'work.began') this.calls[callNumberOf(fact.work.request)]?.works.push(fact.work);
    if (fact.type === 'message.mishap' && !fact.subject.includes('.mail.')) {
      this.rpcDisturbedUntil = this.now + Math.max(0, ...fact.fate) + 2 * this.longestCallMs;
    }
    if (fact.type === 'message.mishap' || fact.type === 'bus.stalled') this.isCalm = false;
    if (fact.type === 'host.started') this.isCalm = this.now > this.rpcDisturbedUntil;
    if (fact.type === 'host.ended') {
      this.people.forgetAll();
      for (const call of this.agents.pending.keys()) call.abandoned = true;
      for (const [name, { profile }] of this.host?.supervisor?.workspaces ?? []) {
        if (profile.state.context.keep) this.keptProfiles.add(name);
        else this.keptProfiles.delete(name);
      }
    }
  };
}
