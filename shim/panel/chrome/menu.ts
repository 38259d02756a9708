// The bar's More menu.
import { html, nothing, type TemplateResult } from 'lit';
import type { PanelState } from '../../../protocol/panel-state.ts';
import { titleOf } from '../common/format.ts';
import { icon, type IconName } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { KEYS } from '../common/shortcuts.ts';
import { canShare, share } from './share.ts';
import { favicon, userBadge } from './tab-strip.ts';
import { deviceSwitch, zoomRow } from './viewport-controls.ts';

export const MENU_LABEL = 'More';

/** With this many tabs the strip may have no room for their titles, so the menu lists them. */
const LIST_TABS_FROM = 3;

const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Command {
  label: string;
  icon: IconName;
  keys?: string;
  disabled: boolean;
  run: () => void;
}

function commands(shell: Shell, state: PanelState): Command[] {
  return [
    {
      label: 'Find in page',
      icon: 'search',
      keys: KEYS.find,
      disabled: !shell.gateway.tab,
      run: () => shell.perform('find'),
    },
    {
      label: 'Reopen closed tab',
      icon: 'reopen',
      keys: KEYS.reopenTab,
      disabled: !state.canReopenTab,
      run: () => shell.perform('reopenTab'),
    },
    {
      label: 'Print to PDF',
      icon: 'print',
      keys: KEYS.print,
      disabled: shell.gateway.tab?.blank ?? true,
      run: () => shell.perform('print'),
    },
    { label: 'Share link', icon: 'share', disabled: !canShare(shell), run: () => void share(shell) },
  ];
}

/** `done` closes the menu, and gives the focus to the page. */
export function menu(shell: Shell, state: PanelState, done: () => void): TemplateResult {
  const item = ({ label, keys, disabled, run, ...rest }: Command) =>
    html`<button class="entry" ?disabled=${disabled} @click=${() => (done(), run())}>
      ${icon(rest.icon)}<span class="one-line">${label}</span
      >${keys ? html`<kbd aria-hidden="true">${keys}</kbd>` : nothing}
    </button>`;
  const { tab } = shell.gateway;
  return html`${commands(shell, state).map(item)}
  ${tab ? [zoomRow(shell, tab), deviceSwitch(shell, tab, done)] : nothing}
  ${state.tabs.length >= LIST_TABS_FROM ? tabList(shell, state, done) : nothing}`;
}

function tabList(shell: Shell, { tabs, shown }: PanelState, done: () => void): TemplateResult {
  return html`<div class="section" role="group" aria-label="All tabs">
    ${tabs.map(
      (tab) =>
        html`<button
          class="entry"
          aria-current=${tab.id === shown}
          @click=${() => (shell.gateway.send({ type: 'tab.show', tab: tab.id }), done())}
        >
          <span class="favicon">${favicon(shell, tab)}</span>${userBadge(tab)}
          <span class="one-line">${titleOf(tab)}</span>${tab.id === shown ? icon('check') : nothing}
        </button>`,
    )}
  </div>`;
}

/** Moves the focus through the menu's buttons with the arrow keys. */
export function stepThroughMenu(event: KeyboardEvent): void {
  const { currentTarget: popover, target } = event;
  const step = ARROWS[event.key];
  if (!step || !(popover instanceof HTMLElement)) return;
  event.preventDefault();
  const buttons = [...popover.querySelectorAll<HTMLElement>('button:enabled')];
  const index = buttons.findIndex((button) => button === target);
  buttons.at(index < 0 ? Math.min(step, 0) : (index + step) % buttons.length)?.focus();
}
