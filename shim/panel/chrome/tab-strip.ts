import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { TabState } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { KEYS } from '../common/shortcuts.ts';
import { listOf, titleOf } from '../common/format.ts';
import type { Address } from './address.ts';
import { iconButton } from './icon-button.ts';
import { followDrag } from './tab-drag.ts';
import { zoomBadge } from './viewport-controls.ts';

export interface BarParts {
  address: Address;
  popovers: { readonly open: string | undefined; toggle(name: 'site' | 'more'): void };
}

/** The active tab always reuses the same elements, so that the address field keeps the focus when tabs change. */
export function tabStrip(shell: Shell, parts: BarParts): TemplateResult {
  const { state, tab } = shell.gateway;
  const tabs = state?.tabs ?? [];
  const place = tab ? tabs.indexOf(tab) : tabs.length;
  const pills = (some: TabState[]) =>
    repeat(
      some,
      ({ id }) => id,
      (each) => pill(shell, each),
    );
  return html`<div class="pills" role="group" aria-label="Tabs" @wheel=${{ handleEvent: scrollAcross, passive: true }}>
    ${pills(tabs.slice(0, place))} ${activePill(shell, parts)} ${pills(tabs.slice(place + 1))}
  </div>`;
}

/** The strip changes at once, so that a dropped pill does not jump back, and a second shortcut counts from the first. */
export function moveTab(shell: Shell, tab: string, index: number): void {
  const { gateway } = shell;
  const { state } = gateway;
  const moved = state?.tabs.find(({ id }) => id === tab);
  if (!state || !moved || index < 0 || !gateway.isConnected) return;
  gateway.send({ type: 'tab.move', tab, index });
  gateway.state = { ...state, tabs: state.tabs.filter((each) => each !== moved).toSpliced(index, 0, moved) };
  void shell.redraw();
}

const dragging = (shell: Shell, tab: TabState | undefined) => (press: PointerEvent) =>
  tab && followDrag(press, (index) => moveTab(shell, tab.id, index));

/** The wheel scrolls the tab strip sideways, as a mouse cannot otherwise reach the tabs that overflow. */
function scrollAcross({ currentTarget: strip, deltaY }: WheelEvent): void {
  if (strip instanceof HTMLElement) strip.scrollLeft += deltaY;
}

/** Scrolls only the tab strip; `scrollIntoView` would scroll the host app too. */
export function revealActivePill(shell: Shell): void {
  const [strip, pill] = [shell.find('.pills'), shell.find('.pill.active')];
  if (!strip || !pill) return;
  // The active pill is sticky, so its own offset depends on the scrolling.
  const before = pill.previousElementSibling;
  const left = before instanceof HTMLElement ? before.offsetLeft + before.offsetWidth : 0;
  strip.scrollLeft = left - (strip.clientWidth - pill.offsetWidth) / 2;
}

/** Scrolls a pill that the keyboard has reached out from under the active one. */
function uncover({ currentTarget: pill }: FocusEvent): void {
  if (!(pill instanceof HTMLElement) || !pill.parentElement || !pill.matches(':has(:focus-visible)')) return;
  const strip = pill.parentElement;
  const isAfterActive = pill.matches('.active ~ *');
  strip.scrollLeft = pill.offsetLeft - (isAfterActive ? strip.clientWidth - pill.offsetWidth : 0);
}

export function favicon({ gateway }: Shell, tab: TabState | undefined): TemplateResult {
  if (tab?.loading) return html`<span class="spinner" role="img" aria-label="Loading"></span>`;
  if (tab?.crashed) return icon('warning');
  const image = tab && gateway.icons.get(tab.id);
  if (image) return html`<img src=${image} alt="" draggable="false" />`;
  return icon(!tab || tab.blank ? 'search' : 'globe');
}

export const userBadge = (tab: TabState | undefined): unknown =>
  tab?.user === undefined
    ? nothing
    : html`<span class="user" title="The user ${tab.user} has cookies and storage of their own">${tab.user}</span>`;

function activePill(shell: Shell, { address, popovers }: BarParts) {
  const { tab, state } = shell.gateway;
  const canClose = (state?.tabs.length ?? 0) > 1;
  return html`<div class="pill active ${tab?.loading ? 'loading' : ''}" @pointerdown=${dragging(shell, tab)}>
    <button
      class="tool favicon"
      aria-label="Site information"
      title="Site information"
      aria-expanded=${popovers.open === 'site'}
      ?disabled=${!tab}
      @click=${() => popovers.toggle('site')}
    >
      ${favicon(shell, tab)}
    </button>
    ${userBadge(tab)} ${address.render()} ${zoomBadge(shell, tab)}
    ${tab?.loading ? html`<span class="stop">${iconButton({ label: 'Stop', icon: 'close', click: () => shell.perform('stop') })}</span>` : nothing}
    ${iconButton({ label: 'Reload', icon: 'reload', keys: KEYS.reload, disabled: !tab, click: () => shell.perform('reload') })}
    ${
      canClose && !tab?.loading
        ? iconButton({ label: 'Close tab', icon: 'close', keys: KEYS.closeTab, click: () => shell.perform('closeTab') })
        : nothing
    }
  </div>`;
}

function pill(shell: Shell, tab: TabState) {
  const { gateway } = shell;
  const title = titleOf(tab);
  const label = tab.user === undefined ? title : `${tab.user}: ${title}`;
  const close = () => gateway.send({ type: 'tab.close', tab: tab.id });
  const show = () => {
    gateway.send({ type: 'tab.show', tab: tab.id });
    shell.focusPage();
  };
  const waiting = (gateway.state?.waiting ?? []).filter((request) => request.tab === tab.id).map(({ agent }) => agent);
  const asking = waiting.length ? `You are wanted here by ${listOf(waiting)}` : tab.question && 'It asks you something';
  const note = asking ?? (tab.agents.length ? `In use by ${listOf(tab.agents)}` : '');
  return html`<div
    class="pill"
    @pointerdown=${dragging(shell, tab)}
    @focusin=${uncover}
    @auxclick=${({ button }: MouseEvent) => button === 1 && close()}
  >
    <button class="show" aria-label=${label} title=${note ? `${label}\n${note}` : label} @click=${show}>
      <span class="favicon">
        ${favicon(shell, tab)} ${note ? html`<span class="dot ${asking ? 'asking' : 'acting'}"></span>` : nothing}
      </span>
      ${userBadge(tab)}
      <span class="title">${title}</span>
    </button>
    ${iconButton({ label: `Close ${label}`, icon: 'close', click: close })}
  </div>`;
}
