// The placeholders that are shown while there is no page.
import { html, nothing, type TemplateResult } from 'lit';
import type { ClosedBrowser, InstallState, PanelState, TabState } from '../../../protocol/panel-state.ts';
import { icon, type IconName } from '../common/icons.ts';
import type { GatewayConnection } from '../common/gateway-connection.ts';
import { shortAddress, sizeOf, timeOf } from '../common/format.ts';
import type { Shell } from '../common/shell.ts';
import { WHY_CLOSED } from '../common/losses.ts';

/** After this many failed connections (about eight seconds), the host has probably stopped. */
const FAILURES_BEFORE_ADVICE = 5;

interface Placeholder {
  /** Without an icon, a spinner is shown. */
  icon?: IconName;
  title: string;
  text?: string;
  /** A program's raw output, such as an error. */
  detail?: string;
  list?: TemplateResult;
  more?: TemplateResult;
  kind?: 'veil' | 'quiet' | 'bad';
}

const button = (label: string, click: () => void, { primary = true, disabled = false } = {}) =>
  html`<button class="button ${primary ? 'primary' : ''}" ?disabled=${disabled} @click=${click}>${label}</button>`;

export function placeholder(gateway: GatewayConnection): TemplateResult | undefined {
  const chosen = placeholderOf(gateway);
  if (!chosen) return undefined;
  const { title, text, detail, list, more, kind = '' } = chosen;
  return html`<div class="placeholder ${kind}" role="status">
    <div class="emblem">${chosen.icon ? icon(chosen.icon) : html`<span class="spinner"></span>`}</div>
    <h2>${title}</h2>
    ${text ? html`<p>${text}</p>` : nothing} ${detail ? html`<pre tabindex="0">${detail}</pre>` : nothing}
    ${list ?? nothing} ${more ? html`<div class="actions">${more}</div>` : nothing}
  </div>`;
}

function placeholderOf(gateway: GatewayConnection): Placeholder | undefined {
  const { state, tab, failures } = gateway;
  if (!gateway.isConnected || !state) {
    const advice = 'Porthole does not answer. If it was stopped, run “porthole open” or restart this app.';
    // A browser does not tell a page why its WebSocket was refused.
    const orRefused = state ? '' : ` If it runs, check that panelUrl() was given the origin ${location.origin}.`;
    const text = failures >= FAILURES_BEFORE_ADVICE ? advice + orRefused : undefined;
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
  if (tab.isExpired) {
    const text = 'It was the result of a form, and was not kept. To see it, the form must be sent again.';
    return { icon: 'clock', kind: 'quiet', title: 'This page has expired', text, more };
  }
  if (tab.failure) {
    const [site = ''] = shortAddress(tab.url).split('/');
    const text = tab.failure.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
    return { icon: 'globe', kind: 'quiet', title: `Cannot open ${site || 'this page'}`, text, more };
  }
  if (!tab.blank) return undefined;
  if (gateway.state?.closed) return closedPlaceholder(gateway, gateway.state.closed);
  const text = 'Search or enter an address. Your agent sees the same tabs as you do.';
  return { icon: 'globe', kind: 'quiet', title: 'Start browsing', text };
}

function closedPlaceholder(gateway: GatewayConnection, { loss, at, keptSignIns, pages }: ClosedBrowser): Placeholder {
  const reopen = (url?: string) => () => gateway.send({ type: 'closed.reopen', url });
  const page = ({ url, title }: ClosedBrowser['pages'][number]) =>
    html`<li>
      <button title=${url} @click=${reopen(url)}>
        ${icon('globe')}
        <span>
          <span class="one-line">${title ?? shortAddress(url)}</span>
          ${title ? html`<small class="one-line">${shortAddress(url)}</small>` : nothing}
        </span>
      </button>
    </li>`;
  const dismiss = button('Dismiss', () => gateway.send({ type: 'closed.dismiss' }), { primary: false });
  return {
    icon: 'clock',
    kind: 'quiet',
    title: `The browser ${WHY_CLOSED[loss]}`,
    text: `That was at ${timeOf(at)}. Its tabs${keptSignIns ? '' : ' and cookies'} are gone, with anything unsaved in them.`,
    list: html`<ul class="closed-pages" aria-label="Pages that were open">
      ${pages.map(page)}
    </ul>`,
    more: html`${dismiss}${button(pages.length > 1 ? `Reopen ${pages.length} pages` : 'Reopen the page', reopen())}`,
  };
}

/** Offers the person's own pages in a toast, if an agent's page has taken the place of the placeholder that would. */
export function announceClosed({ gateway, notices }: Shell, before: PanelState | undefined): void {
  const { state } = gateway;
  const showsPage = (at: PanelState | undefined) =>
    at?.open && at.tabs.some(({ id, url, blank }) => id === at.shown && url && !blank);
  const urls = state?.closed?.pages.filter(({ wasPersons }) => wasPersons).map(({ url }) => url) ?? [];
  if (!state?.closed || !showsPage(state) || showsPage(before) || urls.length === 0) return;
  const run = () => urls.forEach((url) => gateway.send({ type: 'closed.reopen', url }));
  notices.show(`The browser ${WHY_CLOSED[state.closed.loss]}, and your tabs went with it.`, { label: 'Reopen', run });
}
