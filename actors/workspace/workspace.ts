import { browserStateOf } from '../../machines/projections/browser-state.ts';
import type { WorkspaceModel } from '../../machines/projections/workspace-model.ts';
import { idOf } from '../../protocol/config/ids.ts';
import type { EventOf, Loss } from '../../protocol/events.ts';
import type { SessionSettings } from '../../protocol/settings.ts';
import type { BrowserState } from '../../protocol/status.ts';
import type { EgressRules } from '../adapters/egress/egress-policy.ts';
import { FileSite } from '../adapters/egress/file-site.ts';
import { OpenedOrigins } from '../adapters/egress/opened-origins.ts';
import type { SignIns } from '../adapters/sign-ins/index.ts';
import type { BrowserSource } from '../adapters/source/source.ts';
import type { Attention } from '../control/attention.ts';
import type { Handoffs } from '../control/handoffs.ts';
import type { AppWindow } from '../panel/app-window.ts';
import { panelId } from '../panel/panel.ts';
import { Notes } from '../picker/notes.ts';
import type { Picker } from '../picker/picker.ts';
import type { Recordings } from '../recording/recordings.ts';
import { Listeners, type Watch } from '../runtime/listeners.ts';
import { Mutex } from '../runtime/mutex.ts';
import { SINGLETON, type Runtime } from '../runtime/runtime.ts';
import type { Effects, Self, View } from '../runtime/system.ts';
import { Jobs } from '../tab/jobs.ts';
import type { Browser } from '../vm/browser.ts';
import type { Browsers } from '../vm/browsers.ts';
import { spawnVm, type Lease, type Vm } from '../vm/vm.ts';
import { AbandonedTabs } from './abandoned-tabs.ts';
import { ClosedBrowsers } from './closed-browsers.ts';
import { LostDownloads } from './lost-downloads.ts';
import { PersonLogs } from './person-log.ts';
import { spawnProfile, type Profile } from './profile.ts';
import { Questions } from './questions.ts';
import { recordingsOf } from './recordings.ts';
import { RefCounter } from './ref-counter.ts';
import { Roster } from './roster.ts';
import { Routes } from './routes.ts';
import { spawnSharing } from './sharing.ts';
import { TabStrip } from './tab-strip.ts';
import { StepLog } from '../runtime/step-log.ts';

interface LiveRun {
  readonly isPaused: boolean;
  readonly tabs: { reaches(tab: string): boolean };
  abort(how?: { byPerson: boolean }): void;
}

interface WorkspaceOptions {
  name: string;
  source: BrowserSource;
  /** What an earlier host left of this workspace. */
  remembered: WorkspaceModel;
  browsers: Browsers;
  networkRules: Omit<EgressRules, 'network'>;
  signIns: SignIns | undefined;
  /** The settings for a browser that the person starts. */
  settings: () => SessionSettings;
  isInstalling: () => boolean;
  app: AppWindow;
  /** Called when one of its runs, questions or recordings has changed. */
  onTasksChanged: () => void;
}

/** The workspace actor, and the actors that it supervises. */
export class Workspace {
  readonly id: string;
  readonly name: string;
  readonly source: BrowserSource;
  readonly signIns: SignIns | undefined;
  readonly roster: Roster = new Roster(this);
  readonly sessions = this.roster.sessions;
  readonly refs: RefCounter;
  readonly jobs: Jobs;
  readonly questions: Questions;
  readonly steps: StepLog;
  readonly notes: Notes;
  readonly personLogs: PersonLogs;
  readonly closedBrowsers: ClosedBrowsers;
  /** The runs that are using this browser now, by id. */
  readonly runs = new Map<string, LiveRun>();
  /** Sessions without a tab choose one at a time, so that no two take the same. */
  readonly choosingTabs = new Mutex();
  readonly abandonedTabs = new AbandonedTabs({
    model: () => this.model,
    isInUse: (tab) =>
      this.control.state.context.tabs.includes(tab) || [...this.runs.values()].some(({ tabs }) => tabs.reaches(tab)),
  });
  readonly tabStrip = new TabStrip(() => this.model.tabs);
  readonly lostDownloads = new LostDownloads();
  readonly routes = new Routes(() => this.model);
  readonly fileSite: FileSite;
  readonly opened = new OpenedOrigins();

  readonly vm: Vm;
  readonly presence: View<'stage'>;
  readonly picker: Picker;
  readonly control: View<'control'>;
  readonly attention: Attention;
  readonly handoffs: Handoffs;
  /** The host's one window, which may show this workspace or another. */
  readonly app: AppWindow;
  readonly profile: Profile;
  readonly recordings: Recordings;
  /** Calls its listener after each change of the model. */
  readonly watch: Watch;
  readonly #losses = new Listeners<[loss: Loss]>();
  /** Calls its listener when the browser has gone. */
  readonly watchLoss = this.#losses.watch;
  readonly #self: Self<'workspace'>;
  #hasTimeline = false;

  constructor(
    readonly runtime: Runtime,
    private readonly options: WorkspaceOptions,
  ) {
    const { name, source, remembered, browsers, networkRules, signIns } = options;
    const id = idOf('w', name);
    const { keepsProfile } = remembered;
    [this.id, this.name, this.source, this.signIns] = [id, name, source, signIns];
    this.jobs = new Jobs(runtime.events);
    this.steps = new StepLog(runtime.clock, () => this.browser?.secrets.redactor);
    this.steps.watchAll(() => this.#tellHostOfTimeline());
    this.notes = new Notes(this.steps);
    this.closedBrowsers = new ClosedBrowsers(runtime.clock, this.steps);
    this.app = options.app;
    this.questions = new Questions(options.onTasksChanged, (tab) =>
      this.attention.send({ type: 'agent.switched', tab, isFollowed: true }),
    );
    this.fileSite = new FileSite(runtime.newId('f', 32));
    this.refs = new RefCounter(this, remembered.refsReserved);

    const effects: Effects<'workspace'> = {
      actions: {
        tellPool: (_, demand) =>
          runtime.events.send('pool', SINGLETON, { type: 'workspace.changed', workspace: id, ...demand }),
        spreadTabEvent: ({ context, event }) => {
          if (event.type === 'browser.gone' && context.browser) this.roster.noteLoss(context.browser.id, event.loss);
          sharing.onTabEvent(event, context);
        },
        detachIfIdle: () => runtime.events.send('vm', id, { type: 'detach.requested' }),
        spreadStart: () => {
          for (const session of this.sessions.keys()) this.tellPanel(session, { type: 'browser.started' });
        },
        spreadLoss: ({ event }) => {
          if (event.type === 'browser.gone') this.#broadcastLoss(event);
        },
      },
    };
    this.#self = runtime.system.spawn('workspace', id, effects, remembered);
    this.watch = this.#self.watch;
    // A tab's rules are its owner's.
    this.watch(() => this.browser?.refreshRoutes());

    const route = {
      ...networkRules,
      opened: this.opened,
      ownSite: this.fileSite.connect,
      ownRefusal: this.fileSite.refusalOf,
    };
    const onLosing = (lease: Lease, loss: Loss) => {
      this.picker.forgetMarks();
      this.closedBrowsers.record(lease.browser, loss, this.model);
      this.steps.seal(lease.browser.secrets.redactor);
      this.lostDownloads.record(
        lease,
        [...this.sessions.keys()].filter((session) => this.model.sessions[session]?.served),
      );
    };
    this.vm = spawnVm(runtime, {
      id,
      source,
      browsers,
      jobs: this.jobs,
      keepsProfile,
      route,
      nextRef: () => this.refs.next(),
      onLosing,
      routesOf: this.routes.ofTab,
    });
    const sharing = spawnSharing(runtime, {
      workspace: id,
      root: name,
      notes: this.notes,
      model: () => this.model,
      record: (event) => this.record(event),
      pageOf: (tab) => this.browser?.tabs.get(tab),
    });
    ({ presence: this.presence, attention: this.attention, control: this.control } = sharing);
    ({ handoffs: this.handoffs, picker: this.picker } = sharing);
    this.presence.watch(() => this.#noteShownInApp());
    this.recordings = recordingsOf(this, browsers);
    this.personLogs = new PersonLogs(this.steps, this.recordings);
    this.recordings.watch(options.onTasksChanged);
    this.profile = spawnProfile(runtime, {
      id,
      name,
      signIns: source.managesSignIns ? signIns : undefined,
      readSetting: () => source.keepsProfile(name),
    });
  }

  /** The settings for a browser that the person starts here. */
  get settings(): SessionSettings {
    return this.options.settings();
  }

  get model(): WorkspaceModel {
    return this.#self.state.context;
  }

  /** The browser, from when it has started until it has gone. Using it takes a lease. */
  get browser(): Browser | undefined {
    return this.options.browsers.get(this.model.browser?.id ?? null);
  }

  /** Why the browser has only `process` isolation, for someone who asked for `asked`. Undefined if they chose that. */
  fallbackReason(asked = this.settings.isolation): string | undefined {
    return asked === 'auto' && this.model.browser?.isolation === 'process' ? this.source.fallbackReason?.() : undefined;
  }

  /** The state that status reports. Installing concerns the whole host, so it has a chart of its own. */
  get browserState(): BrowserState {
    const state = browserStateOf(this.vm.state);
    return state !== 'running' && state !== 'suspended' && this.options.isInstalling() ? 'installing' : state;
  }

  /** Updates the model synchronously, not over the bus, with what one of this workspace's calls has done. */
  record(event: EventOf<'workspace'>): void {
    this.#self.send(event);
  }

  tellPanel(session: string, event: EventOf<'panel'>): void {
    this.runtime.events.send('panel', panelId(this.id, session), event);
  }

  /** Forgets all that was done here, but for the steps that are running. */
  clearTimeline(): void {
    this.closedBrowsers.clear();
    this.steps.clear();
    this.runtime.journal.purgeActivity(this.id);
  }

  #noteShownInApp(): void {
    const { focused, viewers } = this.presence.state.context;
    const shown = this.sessions.get(focused ?? '');
    if (shown && this.app.isOpen && Object.keys(viewers).length > 0) shown.hasHadWindow = true;
  }

  #tellHostOfTimeline(): void {
    if (this.#hasTimeline !== this.steps.isEmpty) return;
    this.#hasTimeline = !this.steps.isEmpty;
    this.runtime.events.send('host', SINGLETON, { type: 'timeline.changed', isEmpty: !this.#hasTimeline });
  }

  #broadcastLoss(gone: Extract<EventOf<'workspace'>, { type: 'browser.gone' }>): void {
    const { journal } = this.runtime;
    this.tabStrip.clear();
    this.#losses.emit(gone.loss);
    for (const session of this.sessions.keys()) this.tellPanel(session, gone);
    journal.purgeActivity(this.id);
    // After any other loss, a navigation that has been permitted may be on its way to the next browser.
    if (gone.loss === 'idle' || gone.loss === 'closed') this.opened.clear();
  }
}
