import type { Protocol } from 'devtools-protocol';
import type { PageEvent } from '../../../../protocol/observations.ts';
import { isAppLink } from '../../../../protocol/prompts.ts';
import { clip } from '../../../../protocol/quote.ts';
import type { PageInput } from '../../../../protocol/viewer.ts';
import { optional, type Session } from '../cdp/session.ts';
import { Condition } from '../cdp/waiting.ts';
import type { BrowserOwner, PageChange } from '../driver.ts';
import { Frames, type Frame } from '../frames/frames.ts';
import { originOfFrame, siteOf } from '../frames/origins.ts';
import { preloadHelpers, type PageElement } from '../frames/world.ts';
import type { Point } from '../in-page/geometry.ts';
import { ConsoleRecorder } from '../logs/console-recorder.ts';
import { NetworkRecorder } from '../logs/network-recorder.ts';
import { ObservationLog } from '../logs/observation-log.ts';
import type { RecorderContext } from '../logs/recorder-context.ts';
import { SourceMaps } from '../logs/source-maps.ts';
import type { BrowserServices } from './browser-services.ts';
import { Dialogs } from './dialogs.ts';
import { followEmulatedPermissions } from './emulated-permissions.ts';
import { Emulation } from './emulation.ts';
import { HttpAuth } from './http-auth.ts';
import { LateCheck } from './late-check.ts';
import { PageRequests } from './page-requests.ts';
import { Pdfs } from './pdfs.ts';
import { Privacy } from './privacy.ts';
import { notePrompt, refusePrompts } from './prompts.ts';
import { Routing } from './routing.ts';
import { followSecretEntry } from './secret-entry.ts';
import { Submissions } from './submissions.ts';
import type { User } from './user.ts';

export const MAX_URL_CHARS = 2_000;

/** What a tab itself needs from its browser. Tools do not get this. */
export interface TabHost {
  readonly session: Session;
  readonly owner: RecorderContext['proxy'] & Pick<BrowserOwner, 'routesOf'>;
  readonly users: { inContext(contextId: string | undefined): User };
  readonly tabs: Tab[];
}

/** What a tab knows of the watch that follows an action. */
export interface ActionWatch {
  /** Identifies the action, until it has led to a new document. */
  readonly action: object | undefined;
  readonly expectsPopup: boolean;
  readonly isPersons: boolean;
  end(): void;
}

/** Follows the input that a tab is sent. */
export interface TabObserver {
  agentPointed(at: Point | PageElement): void;
  personActed(input: PageInput): void;
}

/** What is known of one tab, kept up to date from the events of its page, cross-site frames and workers. */
export class Tab {
  readonly changes = new Condition();
  readonly log = new ObservationLog();
  readonly lateCheck = new LateCheck();
  readonly frames: Frames;
  readonly dialogs: Dialogs;
  readonly privacy: Privacy;
  readonly user: User;
  readonly routing: Routing;
  readonly httpAuth: HttpAuth;
  readonly submissions: Submissions;
  readonly pdfs: Pdfs;
  readonly requests: PageRequests;
  readonly network: NetworkRecorder;
  readonly console: ConsoleRecorder;
  readonly sourceMaps: SourceMaps;
  readonly emulation = new Emulation(
    () => this.browser.screen,
    () => this.browser.traits.userAgent,
    () => this.browser.isOwnBrowser,
  );
  readonly lifecycleListeners = new Set<(change: PageChange) => void>();
  /** The sessions that hold documents: the tab's own, and one for each cross-site frame. */
  readonly documentSessions = new Set<Session>();
  crashed = false;
  readonly observers = new Set<TabObserver>();
  /** A screenshot with a clip moves and scales the page for a moment, which a recording must not film. */
  readonly clippedShots = { begun: 0, running: 0 };
  #pointer: Point | PageElement | undefined;
  /** The watch of the action in progress. If a dialog interrupts the action, `browser_dialog` takes the watch over. */
  watch: ActionWatch | undefined;

  constructor(
    readonly id: string,
    readonly session: Session,
    readonly target: Protocol.Target.TargetInfo,
    readonly browser: BrowserServices,
    private readonly host: TabHost,
  ) {
    this.user = host.users.inContext(target.browserContextId);
    this.routing = new Routing(this.user, () => host.owner.routesOf?.(id));
    this.frames = new Frames(target.targetId, session, this.changes.notify);
    this.dialogs = new Dialogs(this, (change) => this.#emit(change));
    this.pdfs = new Pdfs(this.frames);
    this.requests = new PageRequests(this, (prompt) => notePrompt(this, prompt));
    this.httpAuth = new HttpAuth(this);
    this.submissions = new Submissions(this);
    this.privacy = new Privacy(this, () => host.tabs);
    const { log, frames, changes, privacy } = this;
    const currentAction = () => this.watch?.action;
    const context = { log, frames, privacy, proxy: host.owner, currentAction, notify: changes.notify };
    this.network = new NetworkRecorder(context);
    this.sourceMaps = new SourceMaps(context, this.network.bodies, browser);
    this.console = new ConsoleRecorder(context, this.sourceMaps);
    this.#followNavigations();
    this.#followLifecycle();
    session.sendMayFail('Emulation.setFocusEmulationEnabled', { enabled: true });
    const opener = host.tabs.find((tab) =>
      target.openerId ? tab.target.targetId === target.openerId : tab.watch?.expectsPopup,
    );
    if (opener) this.emulation.inherit(opener.emulation, session);
    if (!browser.isOwnBrowser) followEmulatedPermissions(this);
    this.requests.isAgentDriving = opener?.requests.isAgentDriving ?? false;
    this.routing.inherited = opener?.routing.rules;
    this.routing.refresh();
    this.attach(session, target);
  }

  /** Where an agent last pointed or typed, which the panel and a recording draw. */
  get pointer(): Point | PageElement | undefined {
    return this.#pointer;
  }

  set pointer(at: Point | PageElement | undefined) {
    this.#pointer = at;
    if (at) for (const observer of this.observers) observer.agentPointed(at);
  }

  /** A pop-up and its opener may share a process, and then a dialog in one stops the scripts of both. */
  get blockedBy(): { id: string; dialog: string } | undefined {
    const isRelated = ({ target }: Tab) =>
      target.openerId === this.target.targetId || target.targetId === this.target.openerId;
    const blocker = this.host.tabs.find((other) => other.dialogs.open && isRelated(other));
    return blocker && { id: blocker.id, dialog: blocker.dialogs.description ?? '' };
  }

  /** The main frame of a tab that this one opened, unless that tab has closed. */
  popupFrame(id: string): Frame | undefined {
    return this.host.tabs.find((tab) => tab.id === id)?.frames.main;
  }

  /** Opens a CDP session beside the one that agents use. Whatever it enables ends when it is detached. */
  async openSession(): Promise<{ session: Session; detach: () => void }> {
    const root = this.host.session;
    const { sessionId } = await root.send('Target.attachToTarget', { targetId: this.target.targetId, flatten: true });
    return { session: root.child(sessionId), detach: () => root.sendMayFail('Target.detachFromTarget', { sessionId }) };
  }

  /** The browser process answers this, so a stuck page cannot hold it up. */
  async describe(): Promise<{ title: string; url: string }> {
    const { targetInfo } = await this.host.session.send('Target.getTargetInfo', { targetId: this.target.targetId });
    const { url, pending, navigations } = this.frames.main;
    return { title: targetInfo.title, url: navigations ? url : (pending?.url ?? (targetInfo.url || url)) };
  }

  get isAgentActing(): boolean {
    return this.watch?.isPersons === false;
  }

  /** The page is slow to reply, but is busy with something that will end. */
  get isMakingProgress(): boolean {
    return this.console.isFlooding || this.dialogs.isStoppingLoop;
  }

  setPrivate(isPrivate: boolean): void {
    if (this.privacy.isPrivate === isPrivate) return;
    this.privacy.isPrivate = isPrivate;
    if (!isPrivate) return;
    this.console.beginGap();
    this.network.beginGap();
    void optional(this.privacy.reloadIfHarmless());
  }

  /** Logs a navigation to another app that was stopped. A pop-up that was opened only for it is closed. */
  refuseAppLink(frameId: string, url: string): void {
    const { main } = this.frames;
    const { targetId, openerId } = this.target;
    const isEmpty =
      frameId === main.id && (main.url === 'about:blank' || main.navigations === (isAppLink(main.url) ? 1 : 0));
    const opener = isEmpty ? this.host.tabs.find(({ target }) => target.targetId === openerId) : undefined;
    notePrompt(opener ?? this, { feature: 'appLink', url });
    if (opener) this.host.session.sendMayFail('Target.closeTarget', { targetId });
  }

  /** Terminates the running script. Chromium handles the command off the page's main thread, so it gets through. */
  endScript(): void {
    this.session.sendMayFail('Runtime.terminateExecution');
  }

  /** Logs an event, and wakes whatever waits for one. */
  observe(event: PageEvent): void {
    this.log.append(event);
    this.changes.notify();
  }

  #emit(change: PageChange): void {
    for (const listener of this.lifecycleListeners) listener(change);
    this.changes.notify();
  }

  #followNavigations(): void {
    let lastUrl: string | undefined;
    const navigated = (frameId: string, url: string, isSameDocument: boolean) => {
      if (frameId !== this.frames.main.id) return;
      this.log.append({ kind: 'navigation', url: clip(url, MAX_URL_CHARS), isSameDocument, isReload: url === lastUrl });
      lastUrl = url;
    };
    this.session.on('Page.frameNavigated', ({ frame: { id, url, urlFragment = '', unreachableUrl } }) =>
      navigated(id, unreachableUrl ?? url + urlFragment, false),
    );
    this.session.on('Page.navigatedWithinDocument', ({ frameId, url }) => navigated(frameId, url, true));
  }

  #followLifecycle(): void {
    const { session } = this;
    session.on('Inspector.targetCrashed', () => {
      this.dialogs.closed();
      this.crashed = true;
      this.frames.crashed();
      this.#emit('crashed');
      session.abandonCommands();
    });
    session.on('Page.frameNavigated', () => {
      if (!this.crashed) return;
      this.crashed = false;
      this.#emit('recovered');
    });
    session.onClose(() => {
      this.watch?.end();
      for (const other of this.host.tabs) other.emulation.restoreNetwork();
      this.#emit('closed');
    });
  }

  /** A new target stays paused until these commands are sent, so that its first script and request are recorded. */
  attach(session: Session, target: Protocol.Target.TargetInfo): void {
    if (target.type === 'page' || target.type === 'iframe') this.#attachDocuments(session, target);
    this.console.follow(session);
    this.network.follow(session);
    this.routing.follow(session, target);
    this.emulation.follow(session, target.type);
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) =>
      this.attach(session.child(sessionId), targetInfo),
    );
    session.sendMayFail('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    session.sendMayFail('Runtime.runIfWaitingForDebugger');
  }

  #attachDocuments(session: Session, target: Protocol.Target.TargetInfo): void {
    this.documentSessions.add(session);
    session.onClose(() => this.documentSessions.delete(session));
    this.frames.follow(session, target);
    this.pdfs.follow(session);
    this.submissions.follow(session);
    session.on('Page.frameNavigated', ({ frame: { id, unreachableUrl } }) => {
      const frame = this.frames.get(id);
      // A cross-site frame's storage is partitioned, and no `storageState` file has a place for it.
      if (frame && !unreachableUrl && siteOf(frame) === siteOf(this.frames.main))
        this.user.noteOrigin(originOfFrame(frame));
    });
    followSecretEntry(this, session);
    if (!this.browser.isOwnBrowser) {
      refusePrompts(this, session);
      preloadHelpers(session);
    }
    const popupRequested = (url: string) => this.observe({ kind: 'popup.requested', url: clip(url, MAX_URL_CHARS) });
    session.on('Page.windowOpen', ({ url }) => popupRequested(url));
    session.on('Page.frameRequestedNavigation', ({ disposition, url }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') popupRequested(url);
    });
    session.on('Page.fileChooserOpened', ({ frameId, mode, backendNodeId }) =>
      this.observe({ kind: 'fileChooser', frameId, isMultiple: mode === 'selectMultiple', backendNodeId }),
    );
    session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: true });
  }
}
