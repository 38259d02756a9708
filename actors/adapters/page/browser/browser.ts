import type { Protocol } from 'devtools-protocol';
import type { Deadline } from '../../../../protocol/deadline.ts';
import { invalidArgument, PortholeError } from '../../../../protocol/errors.ts';
import { BORROWED } from '../../../../protocol/own-browser.ts';
import { clip, quote } from '../../../../protocol/quote.ts';
import { EnteredSecrets } from '../../../../protocol/redaction/entered-secrets.ts';
import type { Block } from '../../../../protocol/result.ts';
import type { BrowserTraits, SidecarFiles } from '../../sidecar/sidecar.ts';
import { HiddenTab } from '../cdp/hidden-tab.ts';
import { optional, type Session } from '../cdp/session.ts';
import { CdpPage } from './cdp-page.ts';
import type { BrowserOwner, DownloadsContext, Page, Pages, UserStorage } from '../driver.ts';
import { HeldDownloads } from './held-downloads.ts';
import { catchUp } from '../navigation/catch-up.ts';
import type { BrowserServices } from '../tab/browser-services.ts';
import type { Screen } from '../tab/emulation.ts';
import { SitePermissions } from '../tab/site-permissions.ts';
import { Refs } from '../frames/refs.ts';
import { MAX_URL_CHARS, Tab, type TabHost } from '../tab/tab.ts';
import { Condition } from '../cdp/waiting.ts';
import type { LiveBrowser } from '../live.ts';
import type { ClipEncoder } from '../video.ts';
import { Router } from '../routes/router.ts';
import { Clipboard } from './clipboard.ts';
import { Downloads } from './downloads.ts';
import { interceptRequests } from './interception.ts';
import { checkProxy } from './proxy-check.ts';
import { Users } from './users.ts';

const MAX_TABS = 100;

/** Lower than the limit on tabs, so that a page which opens pop-ups in a loop leaves room for the agent's own. */
const MAX_POPUPS = 20;

const TAB_READY_MS = 120_000;

/** One browser over CDP: its tabs, downloads and clipboard. */
export class CdpBrowser implements Pages, BrowserServices, TabHost {
  readonly refs: Refs;
  readonly clipboard: Clipboard;
  readonly storageTab: HiddenTab;
  readonly users: Users;
  readonly permissions: SitePermissions;
  readonly secrets: BrowserServices['secrets'];
  readonly heldDownloads = new HeldDownloads();
  readonly screen: Screen = { density: 1, pixelRatio: 1 };
  /** This is the person's own browser, reached through the extension. */
  isOwnBrowser = false;
  readonly #downloads: Downloads;
  readonly #encoderTab: HiddenTab;
  readonly #pages = new Map<string, CdpPage>();
  readonly #router = new Router(this);
  readonly #changes = new Condition();
  readonly #ended = new AbortController();
  #live: Promise<LiveBrowser> | undefined;

  constructor(
    readonly session: Session,
    readonly files: SidecarFiles,
    readonly traits: BrowserTraits,
    readonly owner: BrowserOwner,
  ) {
    this.refs = new Refs(() => owner.nextRef());
    this.storageTab = new HiddenTab(session, 'storage');
    this.clipboard = new Clipboard(session);
    this.users = new Users(session, (id) => Promise.all([this.#downloads.allowIn(id), this.clipboard.allowIn(id)]));
    this.permissions = new SitePermissions(session);
    this.#encoderTab = new HiddenTab(session, 'encoder');
    const entered = new EnteredSecrets();
    this.secrets = {
      enter(field, value) {
        entered.enter(field, value);
        owner.secretEntered(field, value);
      },
      get values() {
        return entered.values;
      },
    };
    this.#downloads = new Downloads(this);
    session.on('Target.attachedToTarget', (event) => this.#attached(event));
    session.onClose(() =>
      this.#ended.abort(new PortholeError('BROWSER_RESTARTED', 'The browser has gone. Navigate to start a new one.')),
    );
  }

  /** Aborts when the connection has gone. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  async start(): Promise<void> {
    const { session } = this;
    const filter = [{ type: 'page' }, { type: 'shared_worker' }];
    const attach = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter };
    await Promise.all([
      session.send('Target.setAutoAttach', attach),
      this.#downloads.start(),
      this.clipboard.allowIn(),
    ]);
    const { tab } = await this.#ready(() => [...this.#pages.values()][0]);
    if (this.traits.mayBeManaged) await checkProxy(tab, this.owner);
    if (!this.isOwnBrowser) interceptRequests(session, (frameId) => this.tabOf(frameId), this.#router);
  }

  readonly fetch: BrowserOwner['fetch'] = (url, options) => this.owner.fetch(url, options);
  readonly maskSecrets: BrowserOwner['maskSecrets'] = (text) => this.owner.maskSecrets(text);
  readonly serverTls: BrowserServices['serverTls'] = (url) => this.owner.serverTls?.(url);

  tabIdOf(frameId: string): string | undefined {
    return this.tabOf(frameId)?.id;
  }

  tabOf(frameId: string): Tab | undefined {
    return this.tabs.find((tab) => tab.frames.get(frameId));
  }

  async openTab(user?: string): Promise<Page> {
    if (this.#pages.size >= MAX_TABS)
      throw new PortholeError('LIMIT_REACHED', `${MAX_TABS} tabs are open. Close some with browser_close_tab.`);
    const { contextId: browserContextId } = await this.users.named(user);
    const { targetId } = await this.session.send('Target.createTarget', { url: 'about:blank', browserContextId });
    return this.#ready(() => this.#pages.get(targetId));
  }

  async storageOf(user: string | undefined, options: { mayCreate: boolean; deadline: Deadline }): Promise<UserStorage> {
    const { names } = this.users;
    if (user !== undefined && !options.mayCreate && !names.includes(user)) {
      const known = ['default', ...names].map((name) => quote(name)).join(', ');
      throw invalidArgument(`This browser has no user ${quote(user)}. Use one of: ${known}.`);
    }
    const { CdpUserStorage } = await import('../storage/user-storage.ts');
    return new CdpUserStorage(await this.users.named(user), this, options.deadline);
  }

  refreshRoutes(): void {
    this.#router.refresh();
  }

  tabOfTarget(target: string): Promise<Page> {
    return this.#ready(() => this.#pages.get(target));
  }

  mayDownload(target: string, frame: string, name: string): boolean {
    const tab = this.#pages.get(target)?.tab;
    return tab !== undefined && this.heldDownloads.decide(tab, frame, name);
  }

  async downloads(waitMs: number, context: DownloadsContext): Promise<Block[]> {
    return this.heldDownloads.list() ?? this.#downloads.list(waitMs, context);
  }

  uncollectedDownloads(session: string): string[] {
    return this.#downloads.uncollected(session);
  }

  async ping(): Promise<void> {
    await this.session.send('Browser.getVersion');
  }

  async catchUp(pausedMs: number): Promise<void> {
    await Promise.all(this.tabs.map((tab) => optional(catchUp(tab, pausedMs))));
  }

  live(): Promise<LiveBrowser> {
    return (this.#live ??= import('./live-browser.ts').then(
      ({ CdpLiveBrowser }) => new CdpLiveBrowser(this, this.#downloads),
    ));
  }

  async encoder(): Promise<ClipEncoder> {
    const { EncoderTab } = await import('../capture/encoder-tab.ts');
    return new EncoderTab(this.#encoderTab, this.files, this.owner);
  }

  disconnect(): void {
    this.session.close();
  }

  get tabs(): Tab[] {
    return [...this.#pages.values()].map(({ tab }) => tab);
  }

  async #ready(find: () => CdpPage | undefined): Promise<CdpPage> {
    await this.#changes.until(() => find() !== undefined, TAB_READY_MS, this.ended);
    const page = find();
    if (!page) throw new PortholeError('TIMEOUT', 'The browser did not open a tab. Try again.');
    await page.tab.session.send('Page.getFrameTree');
    return page;
  }

  /** A shared worker belongs to no tab, so it is logged in a tab that shows its origin. */
  #attachSharedWorker(session: Session, target: Protocol.Target.TargetInfo): void {
    const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : url);
    const isClient = ({ frames, user }: Tab) =>
      user === this.users.inContext(target.browserContextId) &&
      frames.main.family().some(({ url }) => originOf(url) === originOf(target.url));
    const client = this.tabs.findLast(isClient);
    if (client) client.attach(session, target);
    else session.sendMayFail('Runtime.runIfWaitingForDebugger');
  }

  #attached({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    // A second session on a known tab was opened by `Tab.openSession`.
    if (this.#pages.has(targetInfo.targetId)) return;
    const session = this.session.child(sessionId);
    const { targetId, openerId, url } = targetInfo;
    if (targetInfo.type === 'shared_worker') return this.#attachSharedWorker(session, targetInfo);
    if ([this.clipboard.tab, this.#encoderTab, this.storageTab].some((hidden) => hidden.adopt(session, targetInfo)))
      return;
    this.permissions.defaultContextId ??= targetInfo.browserContextId;
    this.isOwnBrowser ||= targetInfo.subtype === BORROWED;
    const opener = this.#pages.get(openerId ?? '');
    if (opener && this.tabs.filter((tab) => tab.target.openerId).length >= MAX_POPUPS) {
      // The opener is paused too, until the pop-up is resumed.
      session.sendMayFail('Runtime.runIfWaitingForDebugger');
      this.session.sendMayFail('Target.closeTarget', { targetId });
      return opener.tab.observe({ kind: 'popup.blocked' });
    }
    const page = new CdpPage(
      new Tab(this.owner.nextTabId(), session, targetInfo, this, this),
      this.owner,
      this.heldDownloads,
      this.session,
    );
    this.#pages.set(targetId, page);
    session.onClose(() => this.#pages.delete(targetId));
    this.owner.tabOpened(page, opener);
    // A link opened with a modifier or the middle button names no opener.
    const source = opener?.tab ?? this.tabs.find((tab) => tab.watch?.expectsPopup);
    source?.observe({ kind: 'popup.opened', tab: page.id, url: clip(url, MAX_URL_CHARS), isClosed: false });
    this.#changes.notify();
  }
}
