// The app of `porthole open`: a host app built on the embedding API and the two elements, with a timeline beside them.
import { html, LitElement, nothing, type CSSResultGroup, type TemplateResult } from 'lit';
import { sessionTitle } from '../../../protocol/session-title.ts';
import { Notices } from '../common/notices.ts';
import { PortholePanel } from '../index.ts';
import { controlStyles } from '../styles/controls.ts';
import { overlayStyles } from '../styles/overlays.ts';
import { pageAreaStyles } from '../styles/page-area.ts';
import { theme } from '../styles/theme.ts';
import { takeToken } from './transport.ts';
import { Model } from './model.ts';
import { browserStatus, whoWaits } from './names.ts';
import { recordButton } from './record-button.ts';
import { newSession, noCalls, screen } from './screens.ts';
import { sidebar } from './sidebar.ts';
import { appStyles } from './styles.ts';
import { timelineStyles } from './timeline-styles.ts';
import { timeline } from './timeline.ts';

const WIDTH_KEY = 'porthole-width';
const FAILURES_BEFORE_ADVICE = 3;

class PortholeApp extends LitElement {
  static override styles: CSSResultGroup = [
    theme,
    controlStyles,
    pageAreaStyles,
    overlayStyles,
    appStyles,
    timelineStyles,
  ];

  readonly #notices = new Notices(() => this.requestUpdate());
  #askedToClear = false;
  readonly #width = localStorage.getItem(WIDTH_KEY);
  readonly #complain = (problem: string) => this.#notices.show(problem);
  readonly #model = takeToken() ? new Model(() => this.requestUpdate(), this.#complain) : undefined;

  protected override render(): TemplateResult {
    const model = this.#model;
    if (!model || (model.failures >= FAILURES_BEFORE_ADVICE && !model.front))
      return screen('lock', 'This address opens nothing', 'Run “porthole open” in your project folder for a new one.');
    const { workspace, session, front, failures } = model;
    const title = workspace ? model.titleOf(workspace) : 'Porthole';
    document.title = windowTitle(model);
    return html`
      <header>
        <img src="icon.svg" alt="" />
        <h1 class="one-line">
          ${title} ${workspace && session ? html`<span>/ ${sessionTitle(session, workspace)}</span>` : nothing}
        </h1>
        <span role="status" class=${failures ? 'away' : ''}>
          ${failures ? 'Not connected' : workspace && browserStatus(workspace)}
        </span>
        ${workspace && session && recordButton(model.sessionApi(workspace, session), session, this.#complain)}
        <porthole-globe></porthole-globe>
      </header>
      <main>
        <div class="desk">
          <div>
            ${sidebar(model)}
            <div class="activity">${this.#activity(model)} ${this.#notices.render()}</div>
          </div>
        </div>
        <porthole-panel
          src=${front?.panelUrl ?? nothing}
          width=${this.#width ?? nothing}
          @porthole-resize=${keepWidth}
        ></porthole-panel>
      </main>
    `;
  }

  /** The question takes the place of the toolbar's controls, so the focus has to follow it there and back. */
  protected override updated(): void {
    const asksToClear = this.#model?.timeline?.view.asksToClear ?? false;
    if (asksToClear === this.#askedToClear) return;
    this.#askedToClear = asksToClear;
    this.renderRoot.querySelector<HTMLElement>(asksToClear ? '.toolbar .cancel' : '.toolbar')?.focus();
  }

  #activity(model: Model): unknown {
    const { workspace, session, failures } = model;
    if (failures >= FAILURES_BEFORE_ADVICE)
      return screen('warning', 'Porthole does not answer', 'If it was stopped, run “porthole open” again.');
    if (!workspace) return nothing;
    if (!session) return newSession(model, workspace);
    const { timeline: steps } = model;
    if (!steps?.isLoaded) return nothing;
    if (!session.agent && !session.connected && !session.panelOpen) return noCalls(model, this.#notices);
    return timeline(model, steps, workspace, () => noCalls(model, this.#notices));
  }
}

function windowTitle(model: Model): string {
  const { workspace, workspaces } = model;
  const calls = [...workspaces.values()].flatMap((each) => {
    const who = whoWaits(each);
    return who ? `${who}${each === workspace ? '' : ` in ${model.titleOf(each)}`}` : [];
  });
  const parts = [calls.length > 0 && `● ${calls.join(', ')}`, workspace && model.titleOf(workspace), 'Porthole'];
  return parts.filter(Boolean).join(' – ');
}

function keepWidth({ target }: Event): void {
  if (target instanceof PortholePanel) localStorage.setItem(WIDTH_KEY, String(target.width));
}

customElements.define('porthole-app', PortholeApp);
// A new address that is pasted into this tab differs only in its fragment, which loads nothing by itself.
addEventListener('hashchange', () => location.reload());
