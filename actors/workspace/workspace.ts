import { browserStateOf } from '../../machines/projections/browser-state.ts';
import type { WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import type { AgentFiles } from '../../protocol/agent-files.ts';
import type { EventOf, Loss } from '../../protocol/events.ts';
import { OWN_BROWSER } from '../../protocol/own-browser.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import type { BrowserState } from '../../protocol/status.ts';
import type { SessionSettings } from '../../protocol/settings.ts';
import { idOf } from '../../protocol/config/ids.ts';
import { spawnControl } from '../control/control.ts';
import { panelId, spawnPanel } from '../panel/panel.ts';
import { spawnPresence } from '../panel/presence.ts';
import { spawnPicker } from '../picker/picker.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects } from '../runtime/shared-charts.ts';
import type { Self, Supervised, View } from '../runtime/system.ts';
import { OpenedOrigins } from '../adapters/egress/opened-origins.ts';
import { spawnVm } from '../vm/vm.ts';
import { Desk } from '../tab/jobs.ts';
import { FileSite } from '../adapters/egress/file-site.ts';
import { Mutex } from '../runtime/mutex.ts';
import { spawnProfile } from './profile.ts';

/** Refs are reserved in the journal this many at a time, so that a later host starts above all that were given out. */
const REFS_PER_RESERVATION = 500;
/** Sessions that are not connected are forgotten, oldest first, beyond this many. */
const MAX_ABSENT_SESSIONS = 32;

/** What this host knows of a session besides its place in the roster. */
export interface SessionHandle {
  name: string;
  agent: string | undefined;
  panel: Supervised<'panel'>;
  /** Keeps the session's calls in order until each has reached its tab. */
  line: Mutex;
}

/** The workspace actor, and the actors that it supervises. */
export class Workspace {
  readonly id: string;
  readonly desk: Desk;
  readonly sessions = new Map<string, SessionHandle>();
  /** Sessions without a tab choose one at a time, so that no two take the same. */
  readonly choosingTabs = new Mutex();
  /** The files of each connected agent. */
  readonly agentFiles = new Set<AgentFiles>();
  readonly fileSite: FileSite;
  readonly opened = new OpenedOrigins();
  /** Each is told when the browser goes. */
  readonly onLoss = new Set<(loss: Loss) => void>();

  readonly vm: View<'vm'>;
  readonly presence: View<'stage'>;
  readonly picker: View<'picker'>;
  readonly control: View<'control'>;
  readonly profile: View<'profile'>;
  readonly #self: Self<'workspace'>;
  #lastRef: number;

  constructor(
    readonly runtime: Runtime,
    readonly name: string,
    remembered: WorkspaceModel,
  ) {
    const id = (this.id = idOf('w', name));
    const desk = (this.desk = new Desk(runtime.events));
    const { keepsProfile } = remembered;
    this.#lastRef = remembered.refsReserved;
    this.fileSite = new FileSite(runtime.newId('f', 32), this.agentFiles);

    const effects: Effects<'workspace'> = {
      actions: {
        tellPool: (_, demand) =>
          runtime.events.send('pool', SINGLETON, { type: 'workspace.changed', workspace: id, ...demand }),
        spreadStart: () => {
          for (const session of this.sessions.keys()) this.tellPanel(session, { type: 'browser.started' });
        },
        spreadLoss: ({ event }) => {
          if (event.type === 'browser.gone') this.#spreadLoss(event);
        },
      },
    };
    this.#self = runtime.system.spawn('workspace', id, effects, remembered);

    const route = {
      ...runtime.rulesFor?.(name),
      opened: this.opened,
      dialer: runtime.dialerFor(name),
      isOwnPort: runtime.isOwnPort,
      ownSite: this.fileSite.connect,
    };
    this.vm = spawnVm(runtime, { id, desk, keepsProfile, route, nextRef: () => this.#nextRef() });
    this.presence = spawnPresence(runtime, id);
    this.picker = spawnPicker(runtime, id, desk);
    this.control = spawnControl(runtime, id, desk);
    this.profile = spawnProfile(runtime, id, name, keepsProfile);
  }

  get isOwnBrowser(): boolean {
    return this.name === OWN_BROWSER;
  }

  /** For a browser that the person starts here. */
  get settings(): SessionSettings {
    return this.runtime.settingsFor?.(this.name) ?? this.runtime.settings;
  }

  get model(): WorkspaceModel {
    return this.#self.state.context;
  }

  /** In the words that status uses. An installation is the whole host's, so no vm's chart knows of it. */
  get browserState(): BrowserState {
    const state = browserStateOf(this.vm.state);
    return state !== 'running' && state !== 'suspended' && this.runtime.isInstalling?.() ? 'installing' : state;
  }

  /** Calls `listener` after each change of the roster. Gives the function that stops that. */
  watch(listener: () => void): () => void {
    return this.#self.watch(listener);
  }

  /** Records what one of this actor's own calls has done. */
  record(event: EventOf<'workspace'>): void {
    this.#self.send(event);
  }

  tellPanel(session: string, event: EventOf<'panel'>): void {
    this.runtime.events.send('panel', panelId(this.id, session), event);
  }

  /** Gives the session's id. */
  join({ session: name, durable, agent, memo }: Omit<JoinRequest, 'workspace' | 'settings'>): string {
    const session = idOf('s', name);
    const seat = this.sessions.get(session);
    if (seat) seat.agent = agent ?? seat.agent;
    else
      this.sessions.set(session, {
        name,
        agent,
        panel: spawnPanel(this, session),
        line: new Mutex(),
      });
    if (memo && memo.refsReserved > this.model.refsReserved) {
      this.record({ type: 'refs.reserved', upTo: (this.#lastRef = memo.refsReserved) });
    }
    this.record({ type: 'session.joined', session, durable, hadPage: memo?.hadPage ?? false });
    if (memo?.tab && !this.model.sessions[session]?.tab) this.record({ type: 'tab.taken', session, tab: memo.tab });
    return session;
  }

  leave(session: string): void {
    this.record({ type: 'session.left', session });
    const absent = Object.entries(this.model.sessions).filter(([, { connections }]) => connections === 0);
    for (const [oldest] of absent.slice(0, -MAX_ABSENT_SESSIONS)) this.#forget(oldest);
  }

  #forget(session: string): void {
    const { events } = this.runtime;
    this.record({ type: 'session.forgotten', session });
    events.send('stage', this.id, { type: 'session.forgotten', session });
    this.sessions.get(session)?.panel.end();
    this.sessions.delete(session);
  }

  #nextRef(): number {
    this.#lastRef += 1;
    if (this.#lastRef > this.model.refsReserved) {
      this.record({ type: 'refs.reserved', upTo: this.#lastRef + REFS_PER_RESERVATION - 1 });
    }
    return this.#lastRef;
  }

  #spreadLoss(gone: Extract<EventOf<'workspace'>, { type: 'browser.gone' }>): void {
    const { events, journal } = this.runtime;
    for (const tell of this.onLoss) tell(gone.loss);
    events.send('control', this.id, gone);
    for (const session of this.sessions.keys()) this.tellPanel(session, gone);
    journal.purgeActivity(this.id);
    // After any other loss, a navigation that has been permitted may be on its way to the next browser.
    if (gone.loss === 'idle' || gone.loss === 'closed') this.opened.clear();
  }
}
