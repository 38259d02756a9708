import '../jitless.ts';
import { isLive, type Report } from '../state.ts';
import { follow, statusView } from './status.ts';
import { html, nothing, render, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { RunStatus, RunStep, ShownQuestion, ShownRun } from '../../../protocol/runs.ts';
import { onTypedAnswer } from '../../panel/common/answer-form.ts';
import { inputProtection } from '../../panel/common/input-protection.ts';

const STATUS: Record<RunStatus, string> = {
  running: 'Working',
  needs_user_input: 'Waiting for you',
  completed: 'Done',
  failed: 'Failed',
  aborted: 'Stopped',
};

const send = follow(draw);

function questionView({ id, kind, asker, text }: ShownQuestion): TemplateResult {
  const answer = (text: string) => send({ type: 'question.answer', question: id, answer: text });
  const controls =
    kind === 'permission'
      ? html`<div class="choices">
          <button class="primary" @click=${() => answer('once')}>Allow once</button>
          <button @click=${() => answer('always')}>Always allow</button>
          <button @click=${() => answer('deny')}>Deny</button>
        </div>`
      : html`<form class="choices" @submit=${onTypedAnswer(answer)}>
          <input name="answer" aria-label="Your answer" autocomplete="off" maxlength="10000" required />
          <button class="primary">Send</button>
        </form>`;
  const title = kind === 'permission' ? 'Permission' : 'The model asks';
  return html`<section class="card question" aria-label=${title} ${inputProtection(id, text)}>
    <h2>${title}</h2>
    <p class="words">${text}</p>
    <p class="hint">${asker}</p>
    ${controls}
  </section>`;
}

/** Error codes and refs are for agents. */
const forPerson = (words: string) => words.replace(/^[A-Z_]+: /, '').replace(/(^| )@e\d+\b/g, '');

function stepView({ tool, target, outcome, detail }: RunStep): TemplateResult {
  return html`<li class=${outcome}>
    <span class="tool">${tool.replace(/^browser_/, '').replaceAll('_', ' ')}</span>
    ${outcome === 'done' || outcome === 'running' ? nothing : html`<em>${outcome}</em>`}
    <span class="hint">${forPerson(detail ?? target ?? '')}</span>
  </li>`;
}

function runView(run: ShownRun): TemplateResult {
  const { id, asker, task, mode, status, steps, ending } = run;
  return html`<article class="card run" aria-label="Task">
    <div class="heading">
      <span class="badge ${status}">${STATUS[status]}</span>
      <span class="hint">${mode === 'ask' ? 'Reads only' : 'May act'}</span>
      ${isLive(run) ? html`<button class="stop" @click=${() => send({ type: 'run.stop', run: id })}>Stop</button>` : nothing}
    </div>
    <h2 class="words">${task}</h2>
    <p class="hint">${asker}</p>
    <details ?open=${isLive(run)} ?hidden=${steps.length === 0}>
      <summary>${steps.length} step${steps.length === 1 ? '' : 's'}</summary>
      <ol>
        ${steps.map(stepView)}
      </ol>
    </details>
    ${ending ? html`<p class="words ending">${status === 'failed' ? forPerson(ending) : ending}</p>` : nothing}
  </article>`;
}

function draw({ status, board: { runs, questions } }: Report): void {
  const isQuiet = runs.length + questions.length === 0;
  const page = html`
    <main>
      <header>
        <h1>Tasks</h1>
        <button @click=${() => void chrome.runtime.openOptionsPage()}>Settings</button>
      </header>
      ${isQuiet ? statusView(status) : nothing}
      <div class="questions" aria-live="assertive">${repeat(questions, ({ id }) => id, questionView)}</div>
      ${repeat(runs, ({ id }) => id, runView)}
      ${isQuiet ? html`<p class="hint empty">A task's steps and questions will show here.</p>` : nothing}
    </main>
  `;
  render(page, document.body);
}
