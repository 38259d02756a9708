import { onAbort } from '../../../protocol/abort.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { Loss } from '../../../protocol/events.ts';
import type { GatewayMessage } from '../../../protocol/panel-state.ts';
import { lanAddress } from '../../adapters/egress/addresses.ts';
import type { LivePage } from '../../adapters/page/live.ts';
import type { Runs } from '../../run/runs.ts';
import type { Installation } from '../../vm/installation.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { PanelGrants } from './panel-grants.ts';
import { isPanelOpen, panelStateOf } from './panel-state.ts';
import { Tabs } from './tabs.ts';
import { workspaceIdIn } from './workspace-state.ts';

/** Changes come in bursts, as when a call runs or a page loads, so they are batched into one state message. */
const BATCH_MS = 10;

const LOSS_NOTICES: Partial<Record<Loss, string>> = {
  crashed: 'The browser crashed, so its tabs are gone. This is a fresh one.',
  hung: 'The browser stopped answering, so it was replaced with a fresh one.',
  outOfMemory: 'The browser took more memory than the setting maxMemoryMb allows, so it was replaced with a fresh one.',
};

export interface StateSources {
  home: string;
  installation: Installation;
  runs: Pick<Runs, 'boardOf' | 'changes'>;
}

interface StateReceiver {
  /** Aborts when the viewer has left. */
  signal: AbortSignal;
  isVisible(): boolean;
  send(message: GatewayMessage): void;
  /** Called after each update, with the page that the viewer should see. */
  show(page: LivePage | undefined): void;
}

/** Sends one viewer the state of its workspace's charts and pages, whenever that changes. */
export class StateFeed {
  readonly tabs: Tabs;
  readonly grants: PanelGrants;
  #icons = new Map<string, string | undefined>();
  #cancelUpdate: (() => void) | undefined;
  #lastSent = '';
  #lanAddress: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly sources: StateSources,
    private readonly receiver: StateReceiver,
  ) {
    const { changed } = this;
    this.tabs = new Tabs(workspace, changed);
    this.grants = new PanelGrants(sources.home, workspace.name);
    const noteTasks = (id: string) => {
      this.grants.invalidate();
      if (id === workspace.id) changed();
    };
    const noteLoss = (loss: Loss) => {
      const text = LOSS_NOTICES[loss];
      if (text && isPanelOpen(workspace)) receiver.send({ type: 'notice', text });
    };
    const stops = [
      workspace.runtime.system.watch((actor) => workspaceIdIn(actor) === workspace.id && changed()),
      sources.runs.changes.watch(noteTasks),
      sources.installation.watch(changed),
      workspace.closedBrowsers.watch(changed),
      workspace.notes.watch(changed),
      workspace.recordings.watch(changed),
      workspace.tabStrip.watch(changed),
      workspace.watchLoss(noteLoss),
      () => this.#cancelUpdate?.(),
      () => this.tabs.close(),
    ];
    onAbort(receiver.signal, () => stops.forEach((stop) => stop()));
  }

  readonly changed = (): void => {
    if (!this.receiver.signal.aborted)
      this.#cancelUpdate ??= this.workspace.runtime.clock.after(BATCH_MS, () => this.#update());
  };

  /** The LAN address, the grants and the installation change outside the panel, so they are refreshed whenever the person returns to it. */
  refresh(): void {
    this.#lanAddress = lanAddress() ?? undefined;
    this.grants.invalidate();
    this.sources.installation
      .refresh()
      .then(this.changed, (error: unknown) => this.receiver.send({ type: 'notice', text: messageOf(error) }));
  }

  #update(): void {
    this.#cancelUpdate = undefined;
    const { workspace, sources, receiver } = this;
    const isSeen = isPanelOpen(workspace) && receiver.isVisible();
    this.tabs.follow(isSeen);
    const { browser, pages } = this.tabs;
    const shown = workspace.model.onShow ?? workspace.model.tabs.at(-1)?.id;
    const state = panelStateOf(workspace, {
      ...{ browser, pages, shown, lanAddress: this.#lanAddress },
      install: browser ? { stage: 'installed' } : sources.installation.state,
      board: sources.runs.boardOf(workspace),
      grants: this.grants.list(),
    });
    if (this.#lastSent !== (this.#lastSent = JSON.stringify(state))) receiver.send({ type: 'state', state });

    for (const { id, icon } of pages)
      if (this.#icons.get(id) !== icon) receiver.send({ type: 'icon', tab: id, dataUrl: icon });
    this.#icons = new Map(pages.map(({ id, icon }) => [id, icon]));
    receiver.show(isSeen ? pages.find(({ id }) => id === shown) : undefined);
  }
}
