// The screens that are shown while there is no timeline.
import { html, nothing, type TemplateResult } from 'lit';
import type { WorkspaceState } from '../../../protocol/embedding.ts';
import type { Notices } from '../common/notices.ts';
import { icon, type IconName } from '../common/icons.ts';
import { textIn } from '../page/card.ts';
import type { Model } from './model.ts';

export const screen = (emblem: IconName, title: string, text: unknown, more: unknown = nothing): TemplateResult =>
  html`<div class="placeholder quiet">
    <div class="emblem">${icon(emblem)}</div>
    <h2>${title}</h2>
    <p>${text}</p>
    ${more}
  </div>`;

export function newSession(model: Model, { name: workspace, sessions }: WorkspaceState): TemplateResult {
  const create = (event: Event) => {
    event.preventDefault();
    if (event.target instanceof HTMLFormElement)
      model.focus(workspace, textIn(new FormData(event.target), 'name').trim());
  };
  const form = html`<form class="new-session" @submit=${create}>
    <input
      name="name"
      aria-label="Session name"
      required
      pattern=".*\\S.*"
      maxlength="100"
      autocomplete="off"
      value="session-${sessions.length + 1}"
    />
    <button class="button primary">Create</button>
  </form>`;
  const text = 'A session is one agent’s conversation. It has a tab of its own in this workspace’s browser.';
  return screen('plus', 'New session', text, form);
}

export function noCalls(model: Model, notices: Notices): TemplateResult {
  const { session } = model;
  if (session?.connected || session?.agent)
    return screen(
      'activity',
      'No calls yet',
      'What agents do in this browser appears here as it happens, with whether it worked.',
    );
  const { mcpConfig } = model;
  const json = mcpConfig && JSON.stringify({ mcpServers: { porthole: mcpConfig } }, null, 2);
  const copy = (text: string) => () => notices.copy(text, 'Configuration copied');
  return screen(
    'activity',
    'Connect an agent',
    'An agent that runs Porthole in this project appears at the side by itself. To give one this session, add this to its MCP configuration.',
    json &&
      html`<pre tabindex="0">${json}</pre>
        <div class="actions"><button class="button" @click=${copy(json)}>Copy configuration</button></div>`,
  );
}
