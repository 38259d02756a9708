import { css, html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { ShownQuestion } from '../../../protocol/runs.ts';
import { onTypedAnswer } from '../common/answer-form.ts';
import type { GatewayConnection } from '../common/gateway-connection.ts';
import { inputProtection } from '../common/input-protection.ts';

export const taskStyles = css`
  .task {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    padding: 6px 6px 6px 13px;
    border-top: 1px solid var(--line);
  }
  .task span {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .task small {
    flex: none;
    color: var(--muted);
    font-size: 12px;
  }
  .answers {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    padding: 8px 0 11px;
  }
  .answers input {
    flex: 1;
    width: auto;
    min-width: 0;
  }
`;

/** Renders the running tasks, and the oldest question about the tab on show. */
export function tasks(gateway: GatewayConnection): TemplateResult {
  const { runs = [], question } = (gateway.isConnected ? gateway.state?.tasks : undefined) ?? {};
  const rows = runs.map(
    ({ id, task, paused }) =>
      html`<div class="task" role="group" aria-label="Task">
        <strong>Task</strong><span title=${task}>${task}</span>
        ${paused ? html`<small role="status">Paused until you hand back</small>` : nothing}
        <button class="button small" @click=${() => gateway.send({ type: 'run.stop', run: id })}>Stop task</button>
      </div>`,
  );
  // The rows are below the question, so that Stop task stays in its place when a question arrives.
  return html`${question ? keyed(question.id, request(gateway, question)) : nothing}${rows}`;
}

function request(gateway: GatewayConnection, { id, kind, asker, text }: ShownQuestion): TemplateResult {
  const answer = (text: string) => gateway.send({ type: 'question.answer', question: id, answer: text });
  return html`<div class="request" role="alert" ${inputProtection(id, text)}>
    <strong>${kind === 'permission' ? 'Permission' : 'The model asks'}</strong>
    <p>${text}</p>
    <small>${asker}</small>
    ${
      kind === 'permission'
        ? html`<div class="answers">
            <button class="button small primary" @click=${() => answer('once')}>Allow once</button>
            <button class="button small" @click=${() => answer('always')}>Always allow</button>
            <button class="button small" @click=${() => answer('deny')}>Deny</button>
          </div>`
        : html`<form class="answers" @submit=${onTypedAnswer(answer)}>
            <input name="answer" aria-label="Your answer" autocomplete="off" maxlength="10000" required />
            <button class="button primary">Send</button>
          </form>`
    }
  </div>`;
}
