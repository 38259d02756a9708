import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Found } from '../../../protocol/panel-state.ts';
import { MAX_QUERY_CHARS } from '../../../protocol/viewer-limits.ts';
import type { Shell } from '../common/shell.ts';
import { onEscape } from '../page/card.ts';
import { modifiersOf } from '../page/keyboard.ts';
import { boxStyle, type PageView } from '../page/view.ts';
import { iconButton } from './icon-button.ts';

const F_KEY = { type: 'key', key: 'f', code: 'KeyF', keyCode: 70, location: 0, repeat: false } as const;
/** The bar moves to the bottom while the current match is within this distance of the view's top right corner. */
const REACH = { width: 350, height: 52 };

/** Find in page: the field, and the highlights over the page's picture. It closes when another tab is shown. */
export class FindBar {
  #tab: string | undefined;
  #query = '';
  /** Set until the page has said whether it keeps the shortcut. What is typed meanwhile comes here, and may be the page's. */
  #offer: { typed: string } | undefined;

  constructor(
    private readonly shell: Shell,
    private readonly view: PageView,
  ) {}

  /** A shortcut that was pressed in the page is offered to the page first. */
  open(shortcut?: KeyboardEvent): void {
    const { gateway } = this.shell;
    const { tab } = gateway;
    if (!tab) return;
    const wasOpen = this.#tab === tab.id;
    this.#tab = tab.id;
    if (shortcut && !wasOpen && this.shell.focused()?.closest('.view')) {
      this.#offer = { typed: '' };
      gateway.send({
        type: 'find.offer',
        tab: tab.id,
        key: { ...F_KEY, action: 'down', modifiers: modifiersOf(shortcut) },
      });
    } else if (!wasOpen) this.#find(0);
    void this.shell.redraw().then(() => {
      const field = this.shell.find('.find input');
      field?.focus({ preventScroll: true });
      if (field instanceof HTMLInputElement) field.select();
    });
  }

  offerAnswered(isKept: boolean): void {
    const [offer, tab] = [this.#offer, this.#tab];
    this.#offer = undefined;
    if (!offer || !tab) return;
    void this.shell.redraw();
    if (!isKept) return this.#find(0);
    this.#close();
    if (offer.typed) this.shell.gateway.send({ type: 'input', tab, input: { type: 'text', text: offer.typed } });
  }

  render(): unknown {
    const { tab, found, isConnected } = this.shell.gateway;
    if (tab?.id !== this.#tab || !isConnected) this.#tab = this.#offer = undefined;
    if (!this.#tab) return nothing;
    const highlights = found?.highlights.map((each) => ({ ...each, ...this.view.inView(each) })) ?? [];
    const left = this.view.element.clientWidth - REACH.width;
    const isInTheWay = highlights.some(
      ({ isCurrent, x, y, width }) => isCurrent && y < REACH.height && x + width > left,
    );
    return html`<div class="overlays">
        ${highlights.map(
          (each) =>
            html`<div
              class="match ${each.isCurrent ? 'current' : ''} ${each.isField ? 'field' : ''}"
              .style=${boxStyle(each)}
            ></div>`,
        )}
      </div>
      ${this.#bar(found, isInTheWay)}`;
  }

  #bar(found: Found | undefined, isLow: boolean): TemplateResult {
    const disabled = !this.#query || found?.count === 0;
    const total = found && `${found.count}${found.hasMore ? '+' : ''}`;
    return html`<div
      class="find ${isLow ? 'low' : ''} ${this.#offer ? 'offered' : ''}"
      role="search"
      aria-label="Page"
      @keydown=${onEscape(() => this.#close())}
    >
      <input
        type="text"
        aria-label="Find in page"
        placeholder="Find in page"
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
        maxlength=${MAX_QUERY_CHARS}
        .value=${live(this.#query)}
        @input=${this.#typed}
        @keydown=${this.#pressed}
      />
      <span class="count" role="status"
        >${found && (found.count ? `${found.current + 1} of ${total}` : 'No matches')}</span
      >
      <span class="rule"></span>
      ${iconButton({ label: 'Previous match', icon: 'up', keys: 'Shift+Enter', disabled, click: () => this.#find(-1) })}
      ${iconButton({ label: 'Next match', icon: 'down', keys: 'Enter', disabled, click: () => this.#find(1) })}
      ${iconButton({ label: 'Close find bar', icon: 'close', keys: 'Esc', click: () => this.#close() })}
    </div>`;
  }

  readonly #typed = ({ currentTarget: field }: Event): void => {
    if (!(field instanceof HTMLInputElement)) return;
    this.#query = field.value;
    if (this.#offer) this.#offer.typed = field.value;
    else this.#find(0);
    void this.shell.redraw();
  };

  readonly #pressed = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, shiftKey, isComposing } = event;
    const steps = key === 'Enter' || key === 'F3' || (key.toLowerCase() === 'g' && (ctrlKey || metaKey));
    if (!steps || isComposing) return;
    event.preventDefault();
    this.#find(shiftKey ? -1 : 1);
  };

  #find(step: -1 | 0 | 1, query = this.#query): void {
    if (this.#tab) this.shell.gateway.send({ type: 'find', tab: this.#tab, query, step });
  }

  #close(): void {
    this.#find(0, '');
    this.#tab = this.#offer = undefined;
    this.shell.focusPage();
    void this.shell.redraw();
  }
}
