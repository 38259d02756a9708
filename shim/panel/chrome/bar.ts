import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { TabState } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { KEYS } from '../common/shortcuts.ts';
import { listOf, errorMessageOf, titleOf } from '../common/format.ts';
import type { Address } from './address.ts';
import type { Popovers } from './popovers.ts';
import { iconButton } from './icon-button.ts';

interface BarParts {
  address: Address;
  popovers: Popovers;
}

/** The active tab always reuses the same elements, so that the address field keeps the focus when tabs change. */
export function bar(shell: Shell, parts: BarParts): TemplateResult {
  const { state, tab, isConnected } = shell.gateway;
  const tabs = state?.tabs ?? [];
  const place = tab ? tabs.indexOf(tab) : tabs.length;
  const pills = (some: TabState[]) =>
    repeat(
      some,
      ({ id }) => id,
      (each) => pill(shell, each),
    );
  const canOpenTabs = isConnected && state?.install.stage === 'installed';
  return html`<div class="bar" role="group" aria-label="Navigation">
    ${iconButton({ label: 'Back', icon: 'back', keys: KEYS.back, disabled: !tab?.canGoBack, click: () => shell.perform('back') })}
    ${iconButton({ label: 'Forward', icon: 'forward', keys: KEYS.forward, disabled: !tab?.canGoForward, click: () => shell.perform('forward') })}
    <div class="pills" role="group" aria-label="Tabs" @wheel=${{ handleEvent: scrollAcross, passive: true }}>
      ${pills(tabs.slice(0, place))} ${activePill(shell, parts)} ${pills(tabs.slice(place + 1))}
    </div>
    ${iconButton({ label: 'New tab', icon: 'plus', keys: KEYS.newTab, disabled: !canOpenTabs, click: () => shell.perform('newTab') })}
    ${iconButton({ label: 'Share', icon: 'share', disabled: !/^https?:/.test(tab?.url ?? ''), click: () => void share(shell) })}
  </div>`;
}

/** The wheel scrolls the tab strip sideways, as a mouse cannot otherwise reach the tabs that overflow. */
function scrollAcross({ currentTarget: strip, deltaY }: WheelEvent): void {
  if (strip instanceof HTMLElement) strip.scrollLeft += deltaY;
}

/** Scrolls only the tab strip; `scrollIntoView` would scroll the host app too. */
export function revealActivePill(shell: Shell): void {
  const [strip, pill] = [shell.find('.pills'), shell.find('.pill.active')];
  if (strip && pill) strip.scrollLeft = pill.offsetLeft - (strip.clientWidth - pill.offsetWidth) / 2;
}

function favicon({ gateway }: Shell, tab: TabState | undefined) {
  if (tab?.loading) return html`<span class="spinner" role="img" aria-label="Loading"></span>`;
  if (tab?.crashed) return icon('warning');
  const image = tab && gateway.icons.get(tab.id);
  if (image) return html`<img src=${image} alt="" draggable="false" />`;
  return icon(!tab || tab.blank ? 'search' : 'globe');
}

const userBadge = (tab: TabState | undefined) =>
  tab?.user === undefined
    ? nothing
    : html`<span class="user" title="The user ${tab.user} has cookies and storage of their own">${tab.user}</span>`;

function activePill(shell: Shell, { address, popovers }: BarParts) {
  const { gateway } = shell;
  const { tab, state } = gateway;
  const stop = () => tab && gateway.send({ type: 'go', tab: tab.id, move: 'stop' });
  const canClose = (state?.tabs.length ?? 0) > 1;
  return html`<div class="pill active ${tab?.loading ? 'loading' : ''}">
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
    ${userBadge(tab)} ${address.render()}
    ${tab?.loading ? html`<span class="stop">${iconButton({ label: 'Stop', icon: 'close', click: stop })}</span>` : nothing}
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
  const label = tab.user === undefined ? title : `${title}, as ${tab.user}`;
  const close = () => gateway.send({ type: 'tab.close', tab: tab.id });
  const show = () => {
    gateway.send({ type: 'tab.show', tab: tab.id });
    shell.focusPage();
  };
  const waiting = (gateway.state?.waiting ?? []).filter((request) => request.tab === tab.id).map(({ agent }) => agent);
  const asking = waiting.length ? `You are wanted here by ${listOf(waiting)}` : tab.question && 'It asks you something';
  const note = asking ?? (tab.agents.length ? `In use by ${listOf(tab.agents)}` : '');
  return html`<div class="pill" @auxclick=${({ button }: MouseEvent) => button === 1 && close()}>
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

async function share({ gateway: { tab }, notices }: Shell): Promise<void> {
  if (!tab) return;
  const { title, url } = tab;
  if (!('share' in navigator)) return notices.copy(url, 'Link copied');
  try {
    await navigator.share({ title, url });
  } catch (error) {
    const isCancelled = error instanceof DOMException && error.name === 'AbortError';
    if (!isCancelled) await notices.copy(url, `Link copied, as it could not be shared: ${errorMessageOf(error)}`);
  }
}
