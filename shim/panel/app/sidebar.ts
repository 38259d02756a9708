import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { SessionState, WorkspaceState } from '../../../protocol/embedding.ts';
import { sessionTitle } from '../../../protocol/session-title.ts';
import { iconButton } from '../chrome/icon-button.ts';
import { icon } from '../common/icons.ts';
import type { Model } from './model.ts';
import { sessionStatus, whoWaits } from './names.ts';

export const sidebar = (model: Model): TemplateResult =>
  html`<nav aria-label="Workspaces">
    ${repeat(
      model.workspaces.values(),
      ({ name }) => name,
      (workspace) => group(model, workspace),
    )}
  </nav>`;

function group(model: Model, workspace: WorkspaceState) {
  const title = model.titleOf(workspace);
  const who = whoWaits(workspace);
  const mark = (tone: string, text: string) =>
    html`<small class="note"><span class="dot ${tone}"></span>${text}</small>`;
  return html`<section role="group" aria-label=${title}>
    <div class="workspace ${workspace === model.workspace ? 'front' : ''}">
      <button title=${workspace.name} @click=${() => model.visit(workspace)}>
        ${icon('folder')}
        <span class="words">
          <span class="one-line">${title}</span>
          ${who ? mark('asking', who) : nothing} ${workspace.hasControl ? mark('yours', 'In your control') : nothing}
        </span>
      </button>
      ${iconButton({ label: 'New session', icon: 'plus', click: () => model.focus(workspace.name) })}
    </div>
    ${repeat(
      workspace.sessions.toReversed(),
      ({ name }) => name,
      (session) => row(model, workspace, session),
    )}
  </section>`;
}

function row(model: Model, workspace: WorkspaceState, session: SessionState) {
  // What a host that has gone last said of its agents is no longer so.
  const known = model.failures ? { ...session, acting: false, connected: false, waitingFor: null } : session;
  const { name, asleep, acting, connected, waitingFor } = known;
  const title = sessionTitle(session, workspace);
  const status = sessionStatus(known);
  const isCurrent = session === model.session;
  return html`<div class="session ${isCurrent ? 'current' : ''}">
    <button aria-current=${isCurrent} @click=${() => model.focus(workspace.name, name)}>
      <span class="dot ${waitingFor ? 'asking' : asleep ? '' : acting ? 'acting' : connected ? 'yours' : ''}"></span>
      <span class="words"> <span class="one-line">${title}</span> <small>${status}</small> </span>
    </button>
    ${iconButton({
      label: asleep ? `Wake ${title}` : `Put ${title} to sleep`,
      icon: 'moon',
      pressed: asleep || undefined,
      click: () => model.setAsleep(workspace.name, name, !asleep),
    })}
  </div>`;
}
