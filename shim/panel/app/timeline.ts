import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { WorkspaceState } from '../../../protocol/embedding.ts';
import { sessionTitle } from '../../../protocol/session-title.ts';
import type { TimelineBreak, TimelineEntry } from '../../../protocol/timeline.ts';
import { iconButton } from '../chrome/icon-button.ts';
import { timeOf } from '../common/format.ts';
import { WHY_CLOSED } from '../common/losses.ts';
import { onEscape } from '../page/card.ts';
import type { Model } from './model.ts';
import { screen } from './screens.ts';
import { timelineEntry } from './timeline-entry.ts';
import { isFailure, type Timeline } from './timeline-model.ts';

/** After a pause this long, the steps get a new heading, which has the time. */
const PAUSE_MS = 120_000;

function titleOf(name: string | undefined, workspace: WorkspaceState): string {
  const session = workspace.sessions.find((each) => each.name === name);
  return session ? sessionTitle(session, workspace) : 'An earlier session';
}

/** The timeline, under its toolbar. `whenEmpty` is shown while it has no steps. */
export function timeline(
  model: Model,
  steps: Timeline,
  workspace: WorkspaceState,
  whenEmpty: () => unknown,
): TemplateResult {
  const { ofSession, view, entries } = steps;
  const shown = view.onlyFailures ? ofSession.filter(isFailure) : ofSession;
  const noMatch = () =>
    ofSession.length > 0
      ? screen('check', 'No failures', 'No step here has failed, and no page has reported an error.')
      : screen('activity', 'No steps', 'This session has done nothing that the timeline holds.');
  return html`<div class="toolbar" role="group" aria-label="Filters and actions" tabindex="-1">
      ${view.asksToClear ? clearQuestion(model, steps) : controls(steps, workspace)}
    </div>
    ${
      shown.length > 0
        ? html`<div class="scroller" tabindex="0" role="log" aria-label="Timeline">
            ${list(steps, shown, workspace)}
          </div>`
        : html`<div class="vacant">${entries.length > 0 ? noMatch() : whenEmpty()}</div>`
    }`;
}

function controls(steps: Timeline, workspace: WorkspaceState) {
  const { view, entries } = steps;
  const failures = steps.ofSession.filter(isFailure).length;
  const names = [...new Set([...entries.map(({ session }) => session), view.session])].filter(
    (name) => name !== undefined,
  );
  const narrow = ({ target }: Event) =>
    target instanceof HTMLSelectElement && steps.setView({ session: target.value || undefined });
  return html`<select aria-label="Show the steps of" ?disabled=${!entries.length} @change=${narrow}>
      <option value="" .selected=${view.session === undefined}>All sessions</option>
      ${names.map(
        (name) => html`<option value=${name} .selected=${name === view.session}>${titleOf(name, workspace)}</option>`,
      )}
    </select>
    <button
      class="button small failures"
      aria-pressed=${view.onlyFailures}
      ?disabled=${!entries.length}
      @click=${() => steps.setView({ onlyFailures: !view.onlyFailures })}
    >
      Failures <span class="tally ${failures ? 'some' : ''}">${failures}</span>
    </button>
    <div class="timeline-actions">
      ${iconButton({
        label: 'Clear the timeline',
        icon: 'trash',
        disabled: entries.every(({ status }) => status === 'running'),
        click: () => steps.setView({ asksToClear: true }),
      })}
    </div>`;
}

const clearQuestion = (model: Model, steps: Timeline) => {
  const cancel = () => steps.setView({ asksToClear: false });
  const clear = () => {
    model.clearTimeline(steps);
    cancel();
  };
  return html`<div class="clear-question" role="alertdialog" aria-labelledby="clear-text" @keydown=${onEscape(cancel)}>
    <span id="clear-text">Clear the steps of all sessions?</span>
    <button class="button small danger" @click=${clear}>Clear</button>
    <button class="button small cancel" @click=${cancel}>Cancel</button>
  </div>`;
};

function list({ breaks, isCut, view }: Timeline, shown: TimelineEntry[], workspace: WorkspaceState) {
  const breaksAfter = (place: number) =>
    view.onlyFailures
      ? []
      : breaks.filter(
          ({ afterStep }) =>
            afterStep >= (shown[place]?.n ?? Infinity) && afterStep < (shown[place + 1]?.n ?? Infinity),
        );
  const heading = ({ session, author, at }: TimelineEntry, place: number) => {
    const before = shown[place - 1];
    const goesOn =
      before &&
      before.session === session &&
      (before.author === 'person') === (author === 'person') &&
      at - before.at - before.tookMs < PAUSE_MS &&
      breaksAfter(place - 1).length === 0;
    if (goesOn) return nothing;
    const name = titleOf(session, workspace);
    return html`<h2>
      <span class="one-line">${author === 'person' ? html`You <span>for ${name}</span>` : name}</span>
      <time>${timeOf(at)}</time>
    </h2>`;
  };
  return html`<div class="timeline ${view.onlyFailures ? '' : 'nested'}">
    ${isCut ? html`<p class="break"><span>Earlier steps were dropped to save memory</span></p>` : nothing}
    ${repeat(
      shown,
      ({ n }) => n,
      (entry, place) =>
        html`${heading(entry, place)}${guard([entry], () => timelineEntry(entry))}${breaksAfter(place).slice(0, 1).map(breakLine)}`,
    )}
  </div>`;
}

const breakLine = ({ loss, at }: TimelineBreak) =>
  html`<p class="break"><span>The browser ${WHY_CLOSED[loss]} · ${timeOf(at)}</span></p>`;
