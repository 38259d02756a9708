import { messageOf } from '../../../protocol/errors.ts';
import type { PanelState } from '../../../protocol/panel-state.ts';
import { handlePersonCommand } from '../../workspace/person-commands.ts';
import type { Browsers } from '../../vm/browsers.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { agentName } from './workspace-state.ts';

/** What all the viewers of one workspace share, beside its charts. */
export class SharedViewState {
  /** Why the latest browser did not start. */
  failure: string | undefined;
  /** The agent's handoff request, which persists between the `handoff` calls that wait for it. */
  handoff: PanelState['handoff'];
  /** The tab that the person last chose or touched. */
  #personsTab: string | undefined;
  #knownTabs = new Set<string>();
  #starting: string | null = null;

  constructor(
    readonly workspace: Workspace,
    private readonly browsers: Pick<Browsers, 'get'>,
  ) {}

  /** Called after each event of the workspace's actors. */
  follow(): void {
    this.#followStart();
    this.#followHandoff();
    const { tabs } = this.workspace.model;
    const popUp = tabs.find(({ id, opener }) => !this.#knownTabs.has(id) && opener === this.#personsTab);
    this.#knownTabs = new Set(tabs.map(({ id }) => id));
    if (popUp?.opener && this.#isPersonUsing(popUp.opener)) this.show(popUp.id);
  }

  show(tab: string): void {
    this.#personsTab = tab;
    handlePersonCommand(this.workspace, { type: 'tab.show', tab });
  }

  touch(viewer: string, tab: string): void {
    if (tab === this.workspace.model.onShow) this.#personsTab = tab;
    handlePersonCommand(this.workspace, { type: 'tab.touch', viewer, tab });
  }

  takeControl(viewer: string, tab: string): void {
    this.#personsTab = tab;
    handlePersonCommand(this.workspace, { type: 'control.take', viewer, tab });
  }

  /**
   * Returns the tab to show. The view follows an agent to another tab, but never leaves a tab that the person is using, unless the agent is
   * asking them for something in the other tab.
   */
  settleShow(): string | undefined {
    const { model, picker, control } = this.workspace;
    const [wanted, own] = [model.onShow ?? model.tabs.at(-1)?.id, this.#personsTab];
    if (!wanted || !own || wanted === own) return wanted;
    const isAsking =
      (picker.state.matches('picking') && picker.state.context.tab === wanted) ||
      (control.state.matches({ persons: 'requested' }) && control.state.context.tabs.includes(wanted));
    if (isAsking || !this.#isPersonUsing(own)) return wanted;
    this.show(own);
    return own;
  }

  #isPersonUsing(tab: string): boolean {
    const state = this.workspace.runtime.system.stateOf(`tab.${tab}`);
    return state !== undefined && !state.matches({ open: { hands: 'free' } });
  }

  #followHandoff(): void {
    const { control } = this.workspace;
    const { asked, waiting } = control.state.context;
    const { session, prompt = this.handoff?.prompt } = control.requestOf(waiting.at(-1) ?? '') ?? {};
    const agent = session === undefined && this.handoff ? this.handoff.agent : agentName(this.workspace, session ?? '');
    this.handoff = asked ? { agent, prompt } : undefined;
  }

  #followStart(): void {
    const { vm } = this.workspace;
    const { browser } = vm.state.context;
    if (vm.state.matches('running')) this.failure = undefined;
    if (!browser || browser === this.#starting) return;
    this.#starting = browser;
    this.browsers.get(browser)?.started.catch((error: unknown) => {
      if (this.#starting === browser) this.failure = messageOf(error);
    });
  }
}
