import {
  html,
  LitElement,
  nothing,
  type CSSResultGroup,
  type PropertyDeclarations,
  type PropertyValues,
  type TemplateResult,
} from 'lit';
import type { PanelState } from '../../protocol/panel-state.ts';
import { Address } from './chrome/address.ts';
import { bar } from './chrome/bar.ts';
import { Composer } from './chrome/composer.ts';
import { DevTools } from './chrome/devtools.ts';
import { announceDownloads } from './chrome/downloads.ts';
import { FindBar } from './chrome/find-bar.ts';
import { footer } from './chrome/footer.ts';
import { announceNotes } from './chrome/notes.ts';
import { PanelWidth, WIDTH } from './chrome/panel-width.ts';
import { Notices } from './common/notices.ts';
import { Popovers } from './chrome/popovers.ts';
import { revealActivePill } from './chrome/tab-strip.ts';
import { tasks, taskStyles } from './chrome/tasks.ts';
import { toggleFullScreen } from './full-screen.ts';
import { FocusKeeper } from './common/focus-keeper.ts';
import { GatewayConnection } from './common/gateway-connection.ts';
import { announceClosed, placeholder } from './page/placeholders.ts';
import { overlays } from './page/overlays.ts';
import { Questions } from './page/questions.ts';
import { announceSiteNotices } from './page/site-requests.ts';
import { PageView } from './page/view.ts';
import type { Shell } from './common/shell.ts';
import { KeyCommands } from './key-commands.ts';
import { panelStyles } from './styles/panel.ts';
import { errorMessageOf } from './common/format.ts';

/** A panel that has never connected opens after this many attempts, to show the error. */
const FAILURES_BEFORE_SHOWING = 3;

/**
 * A workspace's browser, as the right-hand split of a flex row. It fires `porthole-change` when `state` or `open`
 * changes, and `porthole-resize` when the person has changed `width`.
 */
export class PortholePanel extends LitElement {
  static override styles: CSSResultGroup = [panelStyles, taskStyles];
  static override properties: PropertyDeclarations = { src: {}, width: { type: Number }, theme: { reflect: true } };

  /** The URL that `workspace.panelUrl()` returned. */
  declare src: string | null;
  /** The width in CSS pixels, from 380 to 1400. */
  declare width: number;
  /** The colour scheme. By default, the system's. */
  declare theme: 'light' | 'dark' | undefined;

  readonly #shell: Shell = {
    gateway: new GatewayConnection({
      welcomed: () => {
        this.#view.report({ afresh: true });
        this.#devTools.report();
      },
      findOffered: (isKept) => this.#findBar.offerAnswered(isKept),
      changed: () => this.#follow(),
      picture: (jpeg, of) => this.#view.draw(jpeg, of),
      copied: (text) => void this.#shell.notices.copy(text),
      notice: (text) => this.#shell.notices.show(text),
    }),
    notices: new Notices(() => this.requestUpdate()),
    redraw: () => (this.requestUpdate(), this.updateComplete),
    find: (selector) => this.shadowRoot?.querySelector(selector) ?? null,
    focused: () => this.shadowRoot?.activeElement ?? null,
    focusPage: () => this.#view.element.focus(),
    perform: (shortcut) => this.#keys.perform(shortcut),
  };
  readonly #view: PageView = new PageView(this.#shell);
  readonly #focusKeeper = new FocusKeeper(this.#shell);
  readonly #findBar: FindBar = new FindBar(this.#shell, this.#view);
  readonly #address = new Address(this.#shell);
  readonly #devTools: DevTools = new DevTools(this.#shell);
  readonly #composer = new Composer(this.#shell);
  readonly #questions = new Questions(this.#shell, this.#view);
  readonly #popovers = new Popovers(this.#shell, {
    questions: this.#questions,
    toggleFullScreen: () =>
      void toggleFullScreen(this).catch((error: unknown) => this.#shell.notices.show(errorMessageOf(error))),
  });
  readonly #keys: KeyCommands = new KeyCommands(this.#shell, {
    panel: this,
    address: this.#address,
    composer: this.#composer,
    devTools: this.#devTools,
    findBar: this.#findBar,
    focusKeeper: this.#focusKeeper,
  });
  readonly #width: PanelWidth = new PanelWidth(this);
  #attached: AbortController | undefined;
  #told: { state?: PanelState; open: boolean } = { open: false };
  /** Whether the person wants the panel open, while the host is unreachable. */
  #openWhileAway: boolean | undefined;
  /** The element that had the focus when the person opened the panel, and gets it back on closing. */
  #focusedBefore: Element | null = null;
  #wantsFocus = false;
  #revealed = '';

  constructor() {
    super();
    this.width = WIDTH.usual;
    this.addEventListener('keydown', (event) => this.#keys.pressed(event), { capture: true });
    this.#view.element.addEventListener('mouseup', () => {
      if (this.state?.draft?.tab === this.state?.shown) this.#composer.focus();
    });
  }

  /** The latest state from the host. */
  get state(): PanelState | undefined {
    return this.#shell.gateway.state;
  }

  get open(): boolean {
    const { state, failures } = this.#shell.gateway;
    // The panel stays open or closed while it connects to another workspace.
    const wasOpen = Boolean(this.src) && this.#told.open;
    return this.#openWhileAway ?? state?.open ?? (wasOpen || failures >= FAILURES_BEFORE_SHOWING);
  }

  /** Opens or closes the panel as the person would: once it is closed, no agent reopens it. */
  toggle(open = !this.open): void {
    const { gateway } = this.#shell;
    if (open && !this.open) [this.#focusedBefore, this.#wantsFocus] = [document.activeElement, true];
    if (!open && this.#shell.focused() && this.#focusedBefore instanceof HTMLElement) this.#focusedBefore.focus();
    if (gateway.isConnected) return gateway.send({ type: 'panel', open });
    this.#openWhileAway = open;
    this.#follow();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    const { signal } = (this.#attached = new AbortController());
    const options = { signal, capture: true };
    addEventListener('keydown', (event) => this.#keys.pressedAnywhere(event), options);
    addEventListener('pointerdown', this.#popovers.closeUnlessWithin, options);
    this.renderRoot.addEventListener('focusin', this.#popovers.closeUnlessWithin, options);
    addEventListener('message', this.#devTools.closeOnRequest, options);
    document.addEventListener('visibilitychange', () => this.requestUpdate(), options);
    this.#view.watch(signal);
    this.#focusKeeper.watch(this.renderRoot, signal);
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#attached?.abort();
    this.#shell.gateway.connect('');
  }

  protected override willUpdate(): void {
    this.#shell.gateway.connect((this.isConnected && this.src) || '');
    const { open, state } = this;
    this.toggleAttribute('open', open);
    this.style.setProperty('--width', `${this.#width.pixels}px`);
    if (!open && this.matches(':fullscreen')) void document.exitFullscreen();
    const before = this.#told;
    if (before.state === state && before.open === open) return;
    this.#told = { state, open };
    if (before.state && state) announceDownloads(this.#shell, before.state.downloads, state.downloads);
    if (before.state && state) announceNotes(this.#shell, before.state, state);
    if (before.state && state) announceSiteNotices(this.#shell, before.state, state);
    announceClosed(this.#shell, before.state);
    this.dispatchEvent(new Event('porthole-change', { bubbles: true }));
  }

  protected override render(): TemplateResult {
    const [shell, view, popovers, devTools] = [this.#shell, this.#view, this.#popovers, this.#devTools];
    const { state, tab, isConnected } = shell.gateway;
    return html`<section
      class="panel ${this.#width.isClosing ? 'closing' : ''}"
      aria-label="Shared browser"
      tabindex="-1"
    >
      ${bar(shell, { address: this.#address, popovers })}
      <div class="page-area">
        ${view.element} ${placeholder(shell.gateway) ?? nothing}
        ${state && tab && isConnected ? overlays(shell, view, state, tab) : nothing} ${this.#findBar.render()}
        ${this.#questions.render()} ${shell.notices.render()}
      </div>
      ${this.#composer.render()} ${devTools.render(this.open && !document.hidden)} ${tasks(shell.gateway)}
      ${footer(shell, { view, devTools, popovers, composer: this.#composer })} ${popovers.render()}
      ${this.#width.render()}
    </section>`;
  }

  protected override updated(changed: PropertyValues): void {
    const shell = this.#shell;
    if (changed.has('theme')) this.#view.report();
    this.#view.arrange();
    this.#questions.settleFocus();
    this.#composer.settleFocus();
    const { tab, state } = shell.gateway;
    const strip = [tab?.id, tab && state?.tabs.indexOf(tab), state?.tabs.length, this.width, this.#address.isFocused];
    if (this.#revealed !== (this.#revealed = strip.join())) revealActivePill(shell);
    if (!this.#wantsFocus || !this.open) return;
    this.#wantsFocus = false;
    if (tab && !tab.blank) shell.focusPage();
    else this.#address.focus();
  }

  #follow(): void {
    const { gateway } = this.#shell;
    if (gateway.isConnected && this.#openWhileAway !== undefined) {
      gateway.send({ type: 'panel', open: this.#openWhileAway });
      this.#openWhileAway = undefined;
    }
    this.requestUpdate();
  }
}
