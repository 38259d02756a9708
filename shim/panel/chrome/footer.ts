import { html, nothing, type TemplateResult } from 'lit';
import type { PanelState, TabState } from '../../../protocol/panel-state.ts';
import { count } from '../../../protocol/quote.ts';
import type { PageView } from '../page/view.ts';
import type { Shell } from '../common/shell.ts';
import { listOf } from '../common/format.ts';
import { inputProtection } from '../common/input-protection.ts';
import type { Composer } from './composer.ts';
import type { DevTools } from './devtools.ts';
import type { Popovers } from './popovers.ts';
import { iconButton } from './icon-button.ts';
import { NOTES_LABEL } from './notes.ts';
import { deviceBadge } from './viewport-controls.ts';
import { waitingStrip } from './waiting.ts';

interface FooterParts {
  view: PageView;
  devTools: DevTools;
  popovers: Popovers;
  composer: Composer;
}

/** Shows who controls the browser, with the buttons that change that. */
export function footer(shell: Shell, { view, devTools, popovers, composer }: FooterParts): TemplateResult {
  const { gateway } = shell;
  const { tab, isConnected } = gateway;
  const state = isConnected ? gateway.state : undefined;
  const { tone, text } = status(state, tab);
  const popoverButton = (name: 'downloads' | 'settings' | 'notes', label: string) => ({
    label,
    expanded: popovers.open === name,
    disabled: !state,
    click: () => popovers.toggle(name),
  });
  const notice = state?.handoff ? handoffCard(state.handoff) : state?.controlLapsed ? lapseNotice(shell) : undefined;
  // The strip of waiting requests replaces the status, unless that says that the person has control.
  const isQueued = state !== undefined && state.waiting.length > 0 && state.control !== 'taken';
  const list = { isOpen: popovers.open === 'requests', toggle: () => popovers.toggle('requests') };
  const toggleNote = () =>
    state?.draft ? composer.cancel() : tab && gateway.send({ type: 'note.begin', tab: tab.id });
  const delivery = state?.notes.some((note) => note.state === 'waiting') ? 'waiting' : state?.notes.at(-1)?.state;
  return html`
    ${notice}
    <div class="footer ${notice ? 'asked' : ''} ${isQueued ? 'queued' : ''}" role="group" aria-label="Control">
      <span class="dot ${tone}"></span>
      <span class="status" role="status">${text}</span>
      ${waitingStrip(shell, state, list)} ${tab?.routes ? routesBadge(tab.routes) : nothing}
      ${state?.isRecorded ? recordingBadge(state.control !== 'shared') : nothing}
      ${tab?.device ? deviceBadge(tab.device, view.placement?.scale ?? 1, () => popovers.toggle('more')) : nothing}
      ${
        state?.fallbackReason
          ? html`<button class="button small" @click=${() => popovers.toggle('settings')}>Reduced isolation</button>`
          : nothing
      }
      ${controlButtons(shell, state)}
      <span class="rule"></span>
      ${iconButton({ label: 'Point and write a note', icon: 'target', pressed: state?.draft !== undefined, disabled: !state || !tab, click: toggleNote })}
      ${
        delivery
          ? html`<span class="badged">
              ${iconButton({ ...popoverButton('notes', NOTES_LABEL), icon: 'note' })}
              ${delivery === 'withdrawn' ? nothing : html`<span class="dot" data-state=${delivery}></span>`}
            </span>`
          : nothing
      }
      ${state?.downloads.length ? iconButton({ ...popoverButton('downloads', 'Downloads'), icon: 'download' }) : nothing}
      ${iconButton({ label: 'DevTools', icon: 'code', keys: 'F12', pressed: devTools.isOpen, disabled: !state || !tab, click: () => devTools.toggle() })}
      ${iconButton({ ...popoverButton('settings', 'Settings'), icon: 'settings' })}
    </div>
  `;
}

function routesBadge({ rules, isPaused }: NonNullable<TabState['routes']>): TemplateResult {
  const heading = isPaused
    ? "The agent's rules are paused here, to keep what you enter private:"
    : "The agent's rules change what this tab's requests get:";
  return html`<span class="chip ${isPaused ? 'paused' : ''}" role="note" title=${[heading, ...rules].join('\n')}>
    ${count(rules.length, 'mock')}${isPaused ? ' paused' : ''}
  </span>`;
}

function recordingBadge(isPaused: boolean): TemplateResult {
  const title = isPaused
    ? 'Nothing is recorded until you hand back.'
    : 'This tab is being recorded, with your clicks and typing. Passwords are left out. Take control to pause it.';
  return html`<span class="chip ${isPaused ? 'paused' : 'recording'}" role="note" title=${title}>
    ${isPaused ? 'Recording paused' : 'Recorded'}
  </span>`;
}

const handoffCard = ({ agent, prompt }: NonNullable<PanelState['handoff']>) =>
  html`<div class="request" role="alert">
    <strong>${agent} asks you to take over</strong>
    <p>${prompt ?? 'Do what the page needs, then hand back.'}</p>
    <small>It cannot see or touch this tab until you hand back.</small>
  </div>`;

function lapseNotice(shell: Shell): TemplateResult {
  const dismiss = () => {
    shell.gateway.send({ type: 'control.dismissLapse' });
    shell.focusPage();
  };
  return html`<div class="request lapse" role="alert">
    <strong>Your control ended while you were away</strong>
    <p>Agents can see and use your tabs again. Take control before you type anything private.</p>
    ${iconButton({ label: 'Dismiss notice', icon: 'close', click: dismiss })}
  </div>`;
}

function controlButtons(shell: Shell, state: PanelState | undefined): TemplateResult {
  const { gateway } = shell;
  const { tab } = gateway;
  const take = ({ detail }: MouseEvent) => {
    // The second half of a double click on Hand back lands on this button.
    if (tab && detail < 2) gateway.send({ type: 'control.take', tab: tab.id });
    shell.focusPage();
  };
  const handBack = () => {
    gateway.send({ type: 'control.handBack' });
    shell.focusPage();
  };
  if (!state || state.control === 'shared')
    return html`<button
      class="button small ${state?.controlLapsed ? 'primary' : ''}"
      ?disabled=${!state || !tab}
      @click=${take}
    >
      Take control
    </button>`;
  const protection = inputProtection(state.handoff, state.handoff && state.shown);
  return html`${
      state.control === 'requested'
        ? html`<button class="button small" ?disabled=${!tab} @click=${take} ${protection}>Take control</button>`
        : nothing
    } <button class="button small primary" @click=${handBack} ${protection}>Hand back</button>`;
}

function status(state: PanelState | undefined, tab: TabState | undefined): { tone: string; text: string } {
  if (!state) return { tone: '', text: 'Not connected' };
  if (state.control === 'taken') return { tone: 'yours', text: 'You have control' };
  if (state.attention) return { tone: 'asking', text: 'Waiting for you' };
  const anywhere = state.tabs.flatMap(({ agents }) => agents);
  const agents = new Set(tab?.agents.length ? tab.agents : anywhere);
  if (agents.size === 0) return { tone: '', text: tab ? 'Shared with your agent' : 'No page' };
  const doing = tab?.agents.length ? 'browsing' : 'in another tab';
  return { tone: 'acting', text: `${listOf([...agents])} ${agents.size > 1 ? 'are' : 'is'} ${doing}` };
}
