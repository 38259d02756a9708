import { ignore, onAbort } from '../../../protocol/abort.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import type { GatewayMessage } from '../../../protocol/panel-state.ts';
import {
  viewerMessage,
  type InputOf,
  type PageInput,
  type Room,
  type ViewerMessage,
} from '../../../protocol/viewer.ts';
import { MAX_FILES } from '../../../protocol/viewer-limits.ts';
import type { LiveBrowser, LivePage } from '../../adapters/page/live.ts';
import { handlePersonCommand, sendNote } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { allowAddress } from './address-bar.ts';
import { InputRouter } from './input-router.ts';
import { isPanelOpen } from './panel-state.ts';
import type { Peer } from './peer.ts';
import { Screen } from './screen.ts';
import { StateFeed, type StateSources } from './state-feed.ts';
import { TabCommands } from './tab-commands.ts';
import { newSecret } from './tokens.ts';

const MAX_OPEN_COMMANDS = 64;

/** The commands that count as the person's using the tab that they name. */
const USES_TAB = new Set<ViewerMessage['type']>([
  'answer',
  'site.answer',
  'drop',
  'go',
  'navigate',
  'tab.touch',
  'note.begin',
  'zoom',
  'device',
  'find',
]);

const MISDIRECTED = 'You did not choose this tab, so it does not get your keys. Click the page to type in it.';

interface ViewerDeps extends StateSources {
  /** Whether the panel is that of the `porthole open` app, as against a host app's. */
  isInApp: boolean;
  devToolsOrigin: string;
}

/** One connected panel. Passes the person's input and commands to the pages and the charts. */
export class Viewer {
  readonly key = newSecret();
  readonly #id: string;
  readonly #feed: StateFeed;
  readonly #tabCommands: TabCommands;
  readonly #screen: Screen;
  readonly #router: InputRouter;
  readonly #uploads = new BoundedMap<string, string>(MAX_FILES);
  #view: { visible: boolean; room?: Room } = { visible: false };
  #devTools: AbortController | undefined;
  #openCommands = 0;

  constructor(
    private readonly peer: Peer,
    private readonly workspace: Workspace,
    private readonly deps: ViewerDeps,
  ) {
    const { newId, timings } = workspace.runtime;
    const send = (message: GatewayMessage) => this.#send(message);
    this.#id = newId('v', 10);
    this.#feed = new StateFeed(workspace, deps, {
      signal: peer.signal,
      isVisible: () => this.#view.visible,
      send,
      show: (page) => this.#show(page),
    });
    this.#tabCommands = new TabCommands(workspace, () => this.#feed.tabs.pages);
    this.#screen = new Screen({ send, sendPicture: (jpeg) => void peer.send(jpeg) });
    this.#router = new InputRouter(workspace, this.#id);

    onAbort(peer.signal, () => this.#leave());
    peer.heartbeat(timings.viewerMs / 3, () => this.#report());
    peer.listen((text) => this.#receive(viewerMessage.parse(JSON.parse(text))));

    this.#send({ type: 'welcome', key: this.key, devToolsOrigin: deps.devToolsOrigin });
    this.#feed.refresh();
  }

  get browser(): LiveBrowser | undefined {
    return this.#feed.tabs.browser;
  }

  get devToolsOrigin(): string {
    return this.deps.devToolsOrigin;
  }

  /** A signal that aborts when DevTools closes, or undefined if it is not open. */
  get inspecting(): AbortSignal | undefined {
    return this.#devTools?.signal;
  }

  whileShowing(tab: string): AbortSignal {
    return this.#screen.whileShowing(tab);
  }

  /** Only this workspace's tabs can be named. */
  page(tab: string): LivePage {
    const page = this.#feed.tabs.pages.find(({ id }) => id === tab);
    if (!page) throw new PortholeError('TAB_NOT_FOUND', 'That tab has closed.');
    return page;
  }

  /** Returns the id by which a file chooser's answer or a drop can refer to this file or folder. */
  keepUpload(path: string): string {
    const upload = [...this.#uploads].find(([, kept]) => kept === path)?.[0] ?? this.workspace.runtime.newId('u', 12);
    this.#uploads.set(upload, path);
    return upload;
  }

  notify(what: unknown): void {
    this.#send({ type: 'notice', text: messageOf(what) });
  }

  #send(message: GatewayMessage): void {
    void this.peer.send(JSON.stringify(message));
  }

  #report(): void {
    handlePersonCommand(this.workspace, {
      type: 'viewer.report',
      viewer: this.#id,
      visible: this.#view.visible,
      isInApp: this.deps.isInApp,
    });
  }

  #show(page: LivePage | undefined): void {
    const { room } = this.#view;
    this.#screen.show(room && page, room);
    this.#screen.unfit((fitted) => !isPanelOpen(this.workspace) || !this.#feed.tabs.pages.includes(fitted));
  }

  #leave(): void {
    this.#router.stop();
    this.#devTools?.abort();
    this.#screen.show(undefined, undefined);
    this.#screen.unfit();
    handlePersonCommand(this.workspace, { type: 'viewer.leave', viewer: this.#id });
  }

  #receive(message: ViewerMessage): void {
    if (message.type === 'painted') return this.#screen.painted();
    if (message.type === 'input') return this.#input(message.tab, message.input);
    if (this.#openCommands >= MAX_OPEN_COMMANDS) return this.notify('The browser is busy. Wait a moment.');
    this.#openCommands += 1;
    this.#handle(message)
      .catch((error: unknown) => this.notify(error))
      .finally(() => (this.#openCommands -= 1));
  }

  #input(tab: string, input: PageInput): void {
    const page = this.#screen.page && this.#feed.tabs.pages.find(({ id }) => id === tab);
    const routing = page ? this.#router.route(tab, input) : 'drop';
    if (routing === 'misdirected') this.notify(MISDIRECTED);
    // Of two panels on one page, the one in use decides its size.
    if (routing === 'touch') this.#screen.fit(this.#view.room);
    if (routing === 'touch' || routing === 'deliver') page?.input(input, this.#screen);
  }

  async #handle(message: Exclude<ViewerMessage, { type: 'painted' | 'input' }>): Promise<void> {
    const { workspace } = this;
    if (USES_TAB.has(message.type) && 'tab' in message && message.tab) this.#router.touch(this.page(message.tab).id);
    switch (message.type) {
      case 'view': {
        const hasChanged =
          message.visible !== this.#view.visible || !(this.#id in workspace.presence.state.context.viewers);
        this.#view = message;
        if (hasChanged) this.#report();
        if (hasChanged && message.visible) this.#feed.refresh();
        this.#screen.fit(message.room);
        return this.#feed.changed();
      }
      case 'panel':
        return this.#setPanel(message.open);
      case 'answer':
        return this.page(message.tab).answer(message.answer, this.#pathsOf(message.answer.uploads));
      case 'drop':
        return this.page(message.tab).drop(message, this.#pathsOf(message.uploads));
      case 'go':
        return this.page(message.tab).go(message.move);
      case 'navigate': {
        const url = await allowAddress(workspace, message.address);
        if (!message.tab) return this.#tabCommands.open({ url, reuseBlank: true });
        return this.page(message.tab).navigate(url);
      }
      case 'start':
        return this.#start();
      case 'closed.reopen':
        return this.#tabCommands.reopenPages(message.url);
      case 'closed.dismiss':
        return void workspace.closedBrowsers.take();
      case 'tab.new':
        return this.#tabCommands.open();
      case 'tab.close':
        return this.#tabCommands.close(message.tab);
      case 'tab.reopen':
        return this.#tabCommands.reopenTab();
      case 'tab.move':
        return workspace.tabStrip.move(message.tab, message.index);
      case 'tab.touch':
        return;
      case 'zoom':
        return this.page(message.tab).zoom(message.step);
      case 'device':
        return this.page(message.tab).setDevice(message.device);
      case 'find':
        return this.#screen.find(message.tab, message.query, message.step);
      case 'find.offer':
        return this.#send({ type: 'find.offered', isKept: await this.#offerKey(message.tab, message.key) });
      case 'site.answer':
        return this.page(message.tab).answerSite(message.answer);
      case 'site.reset':
      case 'site.ask':
        if ('name' in message) await this.page(message.tab).resetPermission(message.name);
        return this.#send({ type: 'site', tab: message.tab, site: await this.page(message.tab).site() });
      case 'download.cancel':
        return this.browser?.cancelDownload(message.download);
      case 'devtools':
        if (!message.open) this.#devTools?.abort();
        this.#devTools = message.open ? (this.#devTools ?? new AbortController()) : undefined;
        return;
      case 'control.take':
      case 'note.begin':
        return handlePersonCommand(workspace, { ...message, viewer: this.#id });
      case 'note.send':
        return sendNote(workspace, message.session, message.text);
      case 'grant.revoke':
        this.#feed.grants.revoke(message.grant);
        return this.#feed.changed();
      case 'install':
        if (!message.agreed) return this.deps.installation.decline();
        await this.deps.installation.run();
        return isPanelOpen(workspace) && this.deps.installation.state.stage === 'installed' ? this.#start() : undefined;
      default:
        return handlePersonCommand(workspace, message);
    }
  }

  #pathsOf(uploads: string[] = []): string[] {
    return uploads.flatMap((upload) => this.#uploads.get(upload) ?? []);
  }

  /** Resolves with whether the page keeps a shortcut for itself. A tab that the person did not choose gets no keys. */
  async #offerKey(tab: string, key: InputOf<'key'>): Promise<boolean> {
    const press = () => [key, { ...key, action: 'up' as const }].forEach((input) => this.#input(tab, input));
    return this.workspace.attention.takesKeys(tab) && this.page(tab).keepsShortcut(press);
  }

  #setPanel(open: boolean): void {
    const session = this.workspace.presence.state.context.focused;
    if (session) handlePersonCommand(this.workspace, { type: open ? 'panel.open' : 'panel.close', session });
  }

  /** Errors are ignored because the panel's state already shows why a browser did not start. */
  #start(): Promise<void> {
    return this.#tabCommands.open({ reuseBlank: true }).catch(ignore);
  }
}
