// The placeholders that are shown while there is no page.
import { html, nothing, type TemplateResult } from 'lit';
import type { InstallState, PanelState, TabState } from '../../../protocol/panel-state.ts';
import { icon, type IconName } from '../common/icons.ts';
import type { GatewayConnection } from '../common/gateway-connection.ts';
import { shortAddress, sizeOf } from '../common/format.ts';

/** After this many failed connections (about eight seconds), the host has probably stopped. */
const FAILURES_BEFORE_ADVICE = 5;

interface Placeholder {
  /** Without an icon, a spinner is shown. */
  icon?: IconName;
  title: string;
  text?: string;
  /** A program's raw output, such as an error. */
  detail?: string;
  more?: TemplateResult;
  kind?: 'veil' | 'quiet' | 'bad';
}

const button = (label: string, click: () => void, { primary = true, disabled = false } = {}) =>
  html`<button class="button ${primary ? 'primary' : ''}" ?disabled=${disabled} @click=${click}>${label}</button>`;

export function placeholder(gateway: GatewayConnection): TemplateResult | undefined {
  const chosen = placeholderOf(gateway);
  if (!chosen) return undefined;
  const { title, text, detail, more, kind = '' } = chosen;
  return html`<div class="placeholder ${kind}" role="status">
    <div class="emblem">${chosen.icon ? icon(chosen.icon) : html`<span class="spinner"></span>`}</div>
    <h2>${title}</h2>
    ${text ? html`<p>${text}</p>` : nothing} ${detail ? html`<pre tabindex="0">${detail}</pre>` : nothing}
    ${more ? html`<div class="actions">${more}</div>` : nothing}
  </div>`;
}

function placeholderOf(gateway: GatewayConnection): Placeholder | undefined {
  const { state, tab, failures } = gateway;
  if (!gateway.isConnected || !state) {
    const advice = 'Porthole does not answer. If it was stopped, run “porthole open” or restart this app.';
    const text = failures >= FAILURES_BEFORE_ADVICE ? advice : undefined;
    return { title: state ? 'Reconnecting…' : 'Connecting…', text, kind: 'veil' };
  }
  if (state.isOwnBrowser) {
    const text =
      'Its pages are in front of you already. Its tasks and their questions show here, and in the extension.';
    return { icon: 'globe', title: 'Your own browser', text, kind: 'quiet' };
  }
  if (tab) return pagePlaceholder(gateway, tab);
  return installPlaceholder(gateway, state.install) ?? browserPlaceholder(gateway, state);
}

function installPlaceholder(gateway: GatewayConnection, install: InstallState): Placeholder | undefined {
  const answer = (agreed: boolean) => () => gateway.send({ type: 'install', agreed });
  switch (install.stage) {
    case 'installed':
      return undefined;
    case 'offered':
      return {
        icon: 'download',
        title: 'Install the browser?',
        text: `Porthole runs a Chromium of its own, apart from yours. It is a download of about ${sizeOf(install.bytes)}, once for this machine.`,
        more: html`${button('Not now', answer(false), { primary: false })}${button('Download and install', answer(true))}`,
      };
    case 'declined':
      return {
        icon: 'globe',
        title: 'The browser is not installed',
        text: 'Agents cannot open pages without it. To install it, choose “Download now” in Settings, below.',
        kind: 'quiet',
      };
    case 'running': {
      const { doing, fraction } = install;
      const percent = fraction === undefined ? undefined : Math.round(fraction * 100);
      return {
        icon: 'download',
        title: 'Installing the browser',
        text: percent === undefined ? `${doing}…` : `${doing}: ${percent}%`,
        more: html`<div
          class="progress"
          role="progressbar"
          aria-label="Installation"
          aria-valuenow=${percent ?? nothing}
        >
          <div .style=${percent === undefined ? '' : `width: ${percent}%`}></div>
        </div>`,
      };
    }
    case 'failed': {
      const more = button('Try again', answer(true));
      return { icon: 'warning', kind: 'bad', title: 'The browser was not installed', detail: install.problem, more };
    }
  }
}

function browserPlaceholder(gateway: GatewayConnection, { browser, failure }: PanelState): Placeholder {
  if (failure) {
    const more = button('Try again', () => gateway.send({ type: 'start' }), { disabled: failure.pausing });
    return {
      icon: 'warning',
      kind: 'bad',
      title: 'The browser did not start',
      detail: failure.reason.replace(/^The browser did not start\. /, ''),
      more,
    };
  }
  if (browser !== 'running')
    return { title: browser === 'stopping' ? 'Closing the browser…' : 'Starting the browser…' };
  return { icon: 'globe', kind: 'quiet', title: 'No tabs are open', text: 'Search or enter an address to open one.' };
}

function pagePlaceholder(gateway: GatewayConnection, tab: TabState): Placeholder | undefined {
  const more = button('Try again', () => gateway.send({ type: 'go', tab: tab.id, move: 'reload' }));
  if (tab.crashed) {
    const text = 'It may have run out of memory. The other tabs are unharmed.';
    return { icon: 'warning', kind: 'bad', title: 'This page crashed', text, more };
  }
  if (tab.loading) return undefined;
  if (tab.failure) {
    const [site = ''] = shortAddress(tab.url).split('/');
    const text = tab.failure.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
    return { icon: 'globe', kind: 'quiet', title: `Cannot open ${site || 'this page'}`, text, more };
  }
  if (!tab.blank) return undefined;
  const text = 'Search or enter an address. Your agent sees the same tabs as you do.';
  return { icon: 'globe', kind: 'quiet', title: 'Start browsing', text };
}
