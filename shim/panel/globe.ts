import {
  css,
  html,
  LitElement,
  nothing,
  type CSSResultGroup,
  type PropertyDeclarations,
  type TemplateResult,
} from 'lit';
import { icon } from './common/icons.ts';
import { PortholePanel } from './panel.ts';
import { KEYS } from './common/shortcuts.ts';
import { controlStyles } from './styles/controls.ts';
import { theme } from './styles/theme.ts';

const styles = css`
  :host {
    display: inline-flex;
  }
  .tool {
    position: relative;
    width: 32px;
    height: 30px;
  }
  .icon {
    width: 18px;
    height: 18px;
    stroke-width: 1.2;
  }
  .dot {
    position: absolute;
    inset: 3px 3px auto auto;
  }
`;

/** The button that shows and hides a panel, and asks for attention while an agent waits behind a closed one. */
export class PortholeGlobe extends LitElement {
  static override styles: CSSResultGroup = [theme, controlStyles, styles];
  static override properties: PropertyDeclarations = { for: {}, theme: { reflect: true } };

  /** The id of the panel to control. By default, the first panel in the same document or shadow root. */
  declare for: string | undefined;
  declare theme: 'light' | 'dark' | undefined;
  #attached: AbortController | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    const { signal } = (this.#attached = new AbortController());
    this.getRootNode().addEventListener('porthole-change', () => this.requestUpdate(), { signal });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#attached?.abort();
  }

  protected override render(): TemplateResult {
    const panel = this.#panel;
    const { open = false, state } = panel ?? {};
    const isAsking = !open && state?.attention === true;
    const isActing = !open && state?.tabs.some(({ agents }) => agents.length > 0) === true;
    const canOpen = state?.canOpen !== false;
    const hint = canOpen
      ? `${open ? 'Hide' : 'Show'} the browser (${KEYS.toggle})`
      : 'Choose a session that is awake to see the browser';
    return html`<button
        class="tool"
        part="button"
        aria-label="Browser"
        aria-pressed=${open}
        title=${isAsking ? `An agent is waiting for you. ${hint}` : hint}
        ?disabled=${!canOpen}
        @click=${() => this.#panel?.toggle()}
      >
        ${icon('globe')}
        ${isAsking || isActing ? html`<span class="dot ${isAsking ? 'asking' : 'acting'}"></span>` : nothing}
      </button>
      <span class="unseen" role="status">${isAsking ? 'An agent is waiting for you in the browser' : ''}</span>`;
  }

  get #panel(): PortholePanel | undefined {
    const root = this.getRootNode();
    if (!(root instanceof Document || root instanceof ShadowRoot)) return undefined;
    const found = this.for ? root.getElementById(this.for) : root.querySelector('porthole-panel');
    return found instanceof PortholePanel ? found : undefined;
  }
}
