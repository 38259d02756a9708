import { html, nothing } from 'lit';
import { onEscape } from '../page/card.ts';
import type { Questions } from '../page/questions.ts';
import type { Shell } from '../common/shell.ts';
import { downloadList } from './downloads.ts';
import { noteList, NOTES_LABEL } from './notes.ts';
import { menu, MENU_LABEL, stepThroughMenu } from './menu.ts';
import { settings } from './settings.ts';
import { siteInformation } from './site.ts';
import { WAITING_LABEL, waitingList } from './waiting.ts';

const LABELS = {
  site: 'Site information',
  downloads: 'Downloads',
  settings: 'Settings',
  requests: WAITING_LABEL,
  notes: NOTES_LABEL,
  more: MENU_LABEL,
};
type Name = keyof typeof LABELS;

interface PopoverParts {
  questions: Questions;
  toggleFullScreen: () => void;
}

/** The one popover that is open. It closes with Escape, or when the focus or a press goes elsewhere. */
export class Popovers {
  open: Name | undefined;
  #opener: Element | null = null;
  /** The page that the site information was asked about. */
  #askedAbout = '';

  constructor(
    private readonly shell: Shell,
    private readonly parts: PopoverParts,
  ) {}

  toggle(name: Name): void {
    this.open = this.open === name ? undefined : name;
    this.#opener = this.shell.find(`button[aria-label="${LABELS[name]}"]`);
    this.#askedAbout = '';
    void this.shell.redraw().then(() => this.shell.find('.popover')?.focus());
  }

  close(): void {
    this.open = undefined;
    void this.shell.redraw();
  }

  /** Handles a press or a change of focus anywhere in the document. */
  readonly closeUnlessWithin = (event: Event): void => {
    if (!this.open) return;
    const own = [this.shell.find('.popover'), this.#opener];
    if (!event.composedPath().some((target) => own.some((each) => each === target))) this.close();
  };

  render(): unknown {
    const { state, isConnected } = this.shell.gateway;
    if (this.open === 'requests' && !state?.waiting.length) this.open = undefined;
    const { open } = this;
    if (!open || !state || !isConnected) return nothing;
    const escape = () => {
      if (this.#opener instanceof HTMLElement) this.#opener.focus();
      this.close();
    };
    const pressed = (event: KeyboardEvent) => {
      onEscape(escape)(event);
      if (open === 'more') stepThroughMenu(event);
    };
    const done = () => {
      this.shell.focusPage();
      this.close();
    };
    const content = {
      site: () => this.#site(),
      downloads: () => downloadList(this.shell, state.downloads),
      notes: () => noteList(this.shell, state.notes),
      more: () => menu(this.shell, state, done),
      requests: () => waitingList(this.shell, state),
      settings: () => settings(this.shell, state, { ...this.parts, done }),
    }[open]();
    const leftOf = (element: Element | null) => element?.getBoundingClientRect().left ?? 0;
    const anchor = leftOf(this.#opener) - leftOf(this.shell.find('.panel'));
    return html`<div
      class="popover ${open}"
      role="dialog"
      aria-label=${LABELS[open]}
      tabindex="-1"
      .style=${`--anchor: ${anchor}px`}
      @keydown=${pressed}
    >
      ${content}
    </div>`;
  }

  /** Closes the site information on navigation, so that it is never shown beside another page's address. */
  #site(): unknown {
    const { gateway } = this.shell;
    const { tab } = gateway;
    if (tab && this.#askedAbout !== (this.#askedAbout = `${tab.id} ${tab.url} ${String(tab.loading)}`)) {
      gateway.site = undefined;
      gateway.send({ type: 'site.ask', tab: tab.id });
    }
    return siteInformation(
      gateway.site?.tab === tab?.id ? gateway.site?.site : undefined,
      (name) => tab && gateway.send({ type: 'site.reset', tab: tab.id, name }),
    );
  }
}
