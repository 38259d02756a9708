import pLimit from 'p-limit';
import { ignore, onAbort } from '../../../protocol/abort.ts';
import { BoundedMap } from '../../../protocol/bounded-map.ts';
import { messageOf, PortholeError } from '../../../protocol/errors.ts';
import type { Loss } from '../../../protocol/events.ts';
import type { GatewayMessage } from '../../../protocol/panel-state.ts';
import { viewerMessage, type PageInput, type Room, type ViewerMessage } from '../../../protocol/viewer.ts';
import { MAX_FILES } from '../../../protocol/viewer-limits.ts';
import type { LiveBrowser, LivePage } from '../../adapters/page/live.ts';
import type { Runs } from '../../run/runs.ts';
import { lanAddress } from '../../adapters/egress/addresses.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { SharedViewState } from './shared-view-state.ts';
import { allowAddress } from './address-bar.ts';
import { openTab } from './browse.ts';
import { newSecret } from './tokens.ts';
import type { Installation } from './installation.ts';
import { isPanelOpen, panelStateOf } from './panel-state.ts';
import type { Peer } from './peer.ts';
import { Screen } from './screen.ts';
import { Tabs } from './tabs.ts';
import { isTouch, Touches } from './touches.ts';
import { workspaceIdIn } from './workspace-state.ts';

/** Changes come in bursts, as when a call runs or a page loads, so they are batched into one state message. */
const BATCH_MS = 10;
const MAX_OPEN_COMMANDS = 64;

const LOSS_NOTICES: Partial<Record<Loss, string>> = {
  crashed: 'The browser crashed, so its tabs are gone. This is a fresh one.',
  hung: 'The browser stopped answering, so it was replaced with a fresh one.',
  outOfMemory: 'The browser took more memory than the setting maxMemoryMb allows, so it was replaced with a fresh one.',
};

/** One connected panel. Sends the person's actions to the charts, and the state of the charts and pages to the panel. */
export class Viewer {
  readonly key = newSecret();
  readonly #id: string;
  readonly #tabs: Tabs;
  readonly #screen: Screen;
  readonly #touches: Touches;
  readonly #uploads = new BoundedMap<string, string>(MAX_FILES);
  #icons = new Map<string, string | undefined>();
  #view: { visible: boolean; room?: Room } = { visible: false };
  #devTools: AbortController | undefined;
  #cancelUpdate: (() => void) | undefined;
  #openCommands = 0;
  #lastSentState = '';
  #lanAddress: string | undefined;
  readonly #oneNewTabAtATime = pLimit(1);

  constructor(
    private readonly peer: Peer,
    private readonly workspace: Workspace,
    private readonly viewState: SharedViewState,
    private readonly installation: Installation,
    private readonly runs: Pick<Runs, 'boardOf' | 'changes'>,
  ) {
    const { newId, clock, system, timings } = workspace.runtime;
    const id = (this.#id = newId('v', 10));
    this.#tabs = new Tabs(workspace, this.#changed);
    this.#screen = new Screen({ send: (message) => this.#send(message), sendPicture: (jpeg) => void peer.send(jpeg) });
    this.#touches = new Touches(clock, timings.touchMs, (tab) => viewState.touch(id, tab));

    const noteLoss = (loss: Loss) => {
      if (LOSS_NOTICES[loss] && isPanelOpen(workspace)) this.notify(LOSS_NOTICES[loss]);
    };
    const stops = [
      system.watch((actor) => workspaceIdIn(actor) === workspace.id && this.#changed()),
      runs.changes.watch((changed) => changed === workspace.id && this.#changed()),
      installation.watch(this.#changed),
      workspace.watchLoss(noteLoss),
      () => this.#leave(),
    ];
    onAbort(peer.signal, () => stops.forEach((stop) => stop()));
    peer.heartbeat(timings.viewerMs / 3, () => this.#report());
    peer.listen((text) => this.#receive(viewerMessage.parse(JSON.parse(text))));

    this.#send({ type: 'welcome', key: this.key });
    this.#refresh();
  }

  get browser(): LiveBrowser | undefined {
    return this.#tabs.browser;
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
    const page = this.#tabs.pages.find(({ id }) => id === tab);
    if (!page) throw new PortholeError('TAB_NOT_FOUND', 'That tab has closed.');
    return page;
  }

  /** Returns the id by which a file chooser's answer can refer to this file. */
  keepUpload(path: string): string {
    const upload = this.workspace.runtime.newId('u', 12);
    this.#uploads.set(upload, path);
    return upload;
  }

  notify(what: unknown): void {
    this.#send({ type: 'notice', text: messageOf(what) });
  }

  #send(message: GatewayMessage): void {
    void this.peer.send(JSON.stringify(message));
  }

  /** The LAN address and the installation change outside the panel, so they are refreshed whenever the person returns to it. */
  #refresh(): void {
    this.#lanAddress = lanAddress() ?? undefined;
    this.installation.refresh().then(this.#changed, (error: unknown) => this.notify(error));
  }

  #report(): void {
    handlePersonCommand(this.workspace, { type: 'viewer.report', viewer: this.#id, visible: this.#view.visible });
  }

  readonly #changed = (): void => {
    if (!this.peer.signal.aborted) this.#cancelUpdate ??= this.workspace.runtime.clock.after(BATCH_MS, this.#update);
  };

  readonly #update = (): void => {
    this.#cancelUpdate = undefined;
    const { workspace, viewState } = this;
    const isOpen = isPanelOpen(workspace);
    const isSeen = isOpen && this.#view.visible;
    this.#tabs.follow(isSeen);
    const { browser, pages } = this.#tabs;
    const shown = viewState.settleShow();
    const { failure, handoff } = viewState;
    const install = browser ? ({ stage: 'installed' } as const) : this.installation.state;
    const state = panelStateOf(workspace, {
      browser,
      pages,
      shown,
      failure,
      handoff,
      install,
      board: this.runs.boardOf(workspace),
      lanAddress: this.#lanAddress,
    });
    if (this.#lastSentState !== (this.#lastSentState = JSON.stringify(state))) this.#send({ type: 'state', state });

    for (const { id, icon } of pages)
      if (this.#icons.get(id) !== icon) this.#send({ type: 'icon', tab: id, dataUrl: icon });
    this.#icons = new Map(pages.map(({ id, icon }) => [id, icon]));
    const { room } = this.#view;
    this.#screen.show(isSeen && room ? pages.find(({ id }) => id === shown) : undefined, room);
    this.#screen.unfit((page) => !isOpen || !pages.includes(page));
  };

  #leave(): void {
    this.#cancelUpdate?.();
    this.#touches.stop();
    this.#devTools?.abort();
    this.#screen.show(undefined, undefined);
    this.#screen.unfit();
    this.#tabs.close();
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

  /** Input goes only to the page that the person sees. */
  #input(tab: string, input: PageInput): void {
    const { page } = this.#screen;
    if (page?.id !== tab) return;
    const { picker } = this.workspace;
    const isPicking = picker.state.matches('picking') && picker.state.context.tab === tab;
    if (isTouch(input) && !isPicking) {
      this.#touches.note(tab);
      // Of two panels on one page, the one in use decides its size.
      this.#screen.fit(this.#view.room);
    }
    page.input(input, this.#screen);
  }

  async #handle(message: Exclude<ViewerMessage, { type: 'painted' | 'input' }>): Promise<void> {
    const { workspace, viewState } = this;
    if (['answer', 'go', 'navigate', 'tab.touch'].includes(message.type) && 'tab' in message && message.tab)
      this.#touches.note(this.page(message.tab).id);
    switch (message.type) {
      case 'view': {
        const hasChanged =
          message.visible !== this.#view.visible || !(this.#id in workspace.presence.state.context.viewers);
        this.#view = message;
        if (hasChanged) this.#report();
        if (hasChanged && message.visible) this.#refresh();
        this.#screen.fit(message.room);
        return this.#changed();
      }
      case 'panel':
        return this.#setPanel(message.open);
      case 'answer': {
        const files = (message.answer.uploads ?? []).flatMap((upload) => this.#uploads.get(upload) ?? []);
        return this.page(message.tab).answer(message.answer, files);
      }
      case 'go':
        return this.page(message.tab).go(message.move);
      case 'navigate': {
        const url = await allowAddress(workspace, message.address);
        if (!message.tab) return this.#openTab({ url, reuseBlank: true });
        viewState.show(message.tab);
        return this.page(message.tab).navigate(url);
      }
      case 'start':
        return this.#start();
      case 'tab.new':
        return this.#openTab();
      case 'tab.show':
        return viewState.show(message.tab);
      case 'tab.close':
        return this.#closeTab(message.tab);
      case 'tab.touch':
        return;
      case 'site.ask':
        return this.#send({ type: 'site', tab: message.tab, site: await this.page(message.tab).site() });
      case 'devtools':
        if (!message.open) this.#devTools?.abort();
        this.#devTools = message.open ? (this.#devTools ?? new AbortController()) : undefined;
        return;
      case 'control.take':
        return viewState.takeControl(this.#id, message.tab);
      case 'install':
        if (!message.agreed) return this.installation.decline();
        await this.installation.run();
        return isPanelOpen(workspace) && this.installation.state.stage === 'installed' ? this.#start() : undefined;
      default:
        return handlePersonCommand(workspace, message);
    }
  }

  #setPanel(open: boolean): void {
    const session = this.workspace.presence.state.context.focused;
    if (session) handlePersonCommand(this.workspace, { type: open ? 'panel.open' : 'panel.close', session });
  }

  /** Errors are ignored because the panel's state already shows why a browser did not start. */
  #start(): Promise<void> {
    return this.#openTab({ reuseBlank: true }).catch(ignore);
  }

  /** Serialized, so that an address typed just after opening a new tab goes to that tab. */
  #openTab(options: { url?: string; reuseBlank?: boolean } = {}): Promise<void> {
    const show = (tab: string) => this.viewState.show(tab);
    return this.#oneNewTabAtATime(() => openTab(this.workspace, { ...options, show }));
  }

  async #closeTab(tab: string): Promise<void> {
    const { model, browser } = this.workspace;
    const page = browser?.tabs.get(tab);
    // A panel always has a tab, so that there is an address field to type in.
    if (page && model.tabs.length === 1) await this.#openTab();
    await page?.close();
  }
}
