import type { Protocol } from 'devtools-protocol';
import type { CdpBrowser } from '../browser/browser.ts';
import type { Session } from '../cdp/session.ts';
import type { PageChange } from '../driver.ts';
import type { Watch } from '../effects/watch.ts';
import type { Point } from '../in-page/geometry.ts';
import { ConsoleLog } from '../logs/console-log.ts';
import { NetworkLog } from '../logs/network-log.ts';
import { SourceMaps } from '../logs/source-maps.ts';
import { Dialogs } from './dialogs.ts';
import { Emulation } from './emulation.ts';
import { Frames } from '../frames/frames.ts';
import { Changes } from '../cdp/waiting.ts';
import type { PageElement } from '../frames/world.ts';

/** What happens to a tab beside its page. A running action listens for these. */
export type Happening =
  | { kind: 'popup-expected'; url: string }
  | { kind: 'popup'; tab: Tab }
  | { kind: 'popup-refused' }
  | { kind: 'dialog-muted' }
  | { kind: 'download'; name: string }
  | { kind: 'chooser'; session: Session; event: Protocol.Page.FileChooserOpenedEvent };

/** What is known of one tab, kept up to date from the events of its page, cross-site frames and workers. */
export class Tab {
  readonly changes = new Changes();
  readonly frames: Frames;
  readonly dialogs: Dialogs;
  readonly network: NetworkLog;
  readonly console: ConsoleLog;
  readonly sourceMaps: SourceMaps;
  readonly emulation = new Emulation(() => this.browser.screen);
  readonly lifecycleListeners = new Set<(change: PageChange) => void>();
  readonly happeningListeners = new Set<(happening: Happening) => void>();
  /** The sessions that hold documents: the tab's own, and one for each cross-site frame. */
  readonly documentSessions = new Set<Session>();
  crashed = false;
  /** Where an agent last pointed or typed, which the panel draws. */
  pointer: Point | PageElement | undefined;
  /** The watch of the action in progress. It outlasts an action that a dialog cut short, for the answer to report. */
  watch: Watch | undefined;

  constructor(
    readonly id: string,
    readonly session: Session,
    readonly target: Protocol.Target.TargetInfo,
    readonly browser: CdpBrowser,
  ) {
    this.frames = new Frames(target.targetId, session, this.changes.notify);
    this.dialogs = new Dialogs(this, (change) => this.#tell(change));
    this.network = new NetworkLog(this);
    this.console = new ConsoleLog(this);
    this.sourceMaps = new SourceMaps(this);
    this.#followLifecycle();
    session.tell('Emulation.setFocusEmulationEnabled', { enabled: true });
    this.attach(session, target);
  }

  /** A pop-up and its opener may share a process, and then a dialog in one stops the scripts of both. */
  get heldBy(): Tab | undefined {
    const isRelated = ({ target }: Tab) =>
      target.openerId === this.target.targetId || target.targetId === this.target.openerId;
    return this.browser.tabs.find((other) => other.dialogs.open && isRelated(other));
  }

  /** The browser process answers this, so a stuck page cannot hold it up. */
  async describe(): Promise<{ title: string; url: string }> {
    const { targetInfo } = await this.browser.session.send('Target.getTargetInfo', { targetId: this.target.targetId });
    const { url, pending, navigations } = this.frames.main;
    return { title: targetInfo.title, url: navigations ? url : (pending?.url ?? (targetInfo.url || url)) };
  }

  /** The page is slow to answer, but is getting on with something that will end. */
  get isToiling(): boolean {
    return this.console.isFlooding || this.dialogs.isStoppingLoop;
  }

  /** Ends the script that is running. The command is handled off the page's thread, so it gets through. */
  endScript(): void {
    this.session.tell('Runtime.terminateExecution');
  }

  happened(happening: Happening): void {
    for (const listener of this.happeningListeners) listener(happening);
    this.changes.notify();
  }

  #tell(change: PageChange): void {
    for (const listener of this.lifecycleListeners) listener(change);
    this.changes.notify();
  }

  #followLifecycle(): void {
    const { session } = this;
    session.on('Inspector.targetCrashed', () => {
      this.dialogs.closed();
      this.crashed = true;
      this.frames.crashed();
      this.#tell('crashed');
      session.abandonCommands();
    });
    session.on('Page.frameNavigated', () => {
      if (!this.crashed) return;
      this.crashed = false;
      this.#tell('recovered');
    });
    session.onClose(() => {
      this.watch?.end();
      this.#tell('closed');
    });
  }

  /** A new target is held until all of this has been sent, so that its first script and request are seen. */
  attach(session: Session, target: Protocol.Target.TargetInfo): void {
    if (target.type === 'page' || target.type === 'iframe') this.#attachDocuments(session, target);
    this.console.follow(session);
    this.network.follow(session);
    this.emulation.follow(session, target.type);
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) =>
      this.attach(session.child(sessionId), targetInfo),
    );
    session.tell('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    session.tell('Runtime.runIfWaitingForDebugger');
  }

  #attachDocuments(session: Session, target: Protocol.Target.TargetInfo): void {
    this.documentSessions.add(session);
    session.onClose(() => this.documentSessions.delete(session));
    this.frames.follow(session, target);
    session.on('Page.windowOpen', ({ url }) => this.happened({ kind: 'popup-expected', url }));
    session.on('Page.frameRequestedNavigation', ({ disposition, url }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') this.happened({ kind: 'popup-expected', url });
    });
    session.on('Page.fileChooserOpened', (event) => this.happened({ kind: 'chooser', session, event }));
    session.tell('Page.setInterceptFileChooserDialog', { enabled: true });
  }
}
