// Overlays that show who is doing what in the page. Only their buttons take pointer input.
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { DraftState, Hover, PanelState, TabState } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { listOf } from '../common/format.ts';
import { boxStyle, type PageView } from './view.ts';

const LABEL_HEIGHT = 24;
const LABEL_WIDTH = 150;
const BADGE_OFFSET = 14;
/** The banner moves to the bottom while the hovered element is within this distance of the top. */
const BANNER_REACH = 90;

export function overlays(shell: Shell, view: PageView, state: PanelState, tab: TabState): TemplateResult {
  const isPointing = state.pick !== undefined || state.draft?.tab === tab.id;
  const isActing = tab.agents.length > 0 && state.control === 'shared' && !isPointing;
  const ring = state.control === 'requested' ? 'asking' : isActing || isPointing ? 'acting' : undefined;
  const { link } = shell.gateway.hover;
  return html`<div class="overlays">
    ${ring ? html`<div class="ring ${ring}"></div>` : nothing} ${isActing ? agentPointer(view, tab) : nothing}
    ${state.draft?.tab === tab.id ? html`${marks(shell, view, state.draft)}${highlight(view, shell.gateway.hover.candidate)}` : nothing}
    ${state.pick ? picker(shell, view, state.pick, tab) : nothing}
    ${link && !isPointing ? html`<div class="link">${link}</div>` : nothing}
  </div>`;
}

/** The agent's name is redrawn with each move and then fades, so that it does not cover the page for long. */
function agentPointer(view: PageView, { pointer, agents }: TabState) {
  if (!pointer || !view.placement) return nothing;
  const { x, y } = view.inView({ ...pointer, width: 0, height: 0 });
  const side = x > view.element.clientWidth - LABEL_WIDTH ? 'leftwards' : '';
  return html`<div class="agent-pointer ${side}" .style=${`translate: ${x}px ${y}px`}>
    ${icon('pointer')}${keyed(`${x} ${y}`, html`<span>${listOf(agents)}</span>`)}
  </div>`;
}

function marks({ gateway }: Shell, view: PageView, draft: DraftState) {
  return draft.marks.map(({ ref }, index) => {
    const found = gateway.hover.marked?.find((each) => each.ref === ref);
    if (!found) return nothing;
    const area = view.inView(found.area);
    // The number sits on the corner, unless that is at the view's edge.
    const [left, top] = [area.x, area.y].map((edge) => (edge < BADGE_OFFSET ? 2 : -BADGE_OFFSET));
    return html`<div class="marked" .style=${boxStyle(area)}>
      <b .style=${`left: ${left}px; top: ${top}px`}>${index + 1}</b>
    </div>`;
  });
}

/** Outlines the element that a click would choose. */
function highlight(view: PageView, candidate: Hover['candidate']) {
  if (!candidate) return nothing;
  const area = view.inView(candidate.area);
  const x = Math.max(4, Math.min(area.x, view.element.clientWidth - LABEL_WIDTH));
  const y =
    area.y > LABEL_HEIGHT
      ? area.y - LABEL_HEIGHT
      : Math.min(area.y + area.height + 4, view.element.clientHeight - LABEL_HEIGHT);
  return html`<div class="candidate" .style=${boxStyle(area)}></div>
    <div class="candidate-label" .style=${`left: ${x}px; top: ${y}px`}>
      ${candidate.label} <span>${Math.round(candidate.area.width)} × ${Math.round(candidate.area.height)}</span>
    </div>`;
}

function picker({ gateway }: Shell, view: PageView, pick: NonNullable<PanelState['pick']>, tab: TabState) {
  const isHere = pick.tab === tab.id;
  const candidate = isHere ? gateway.hover.candidate : undefined;
  const area = candidate && view.inView(candidate.area);
  const isInTheWay = area !== undefined && area.y + area.height < 2 * BANNER_REACH && area.y < BANNER_REACH;
  return html`
    ${highlight(view, candidate)}
    <div class="banner ${isInTheWay ? 'low' : ''}" role="status">
      ${icon('target')}
      <div>
        <strong>Click an element${isHere ? '' : ' in another tab'}</strong> <span>for ${pick.agent}</span>
        ${pick.prompt ? html`<p>${pick.prompt}</p>` : nothing}
      </div>
      ${
        isHere
          ? html`<button @click=${() => gateway.send({ type: 'note.begin', tab: tab.id })}>Add a note</button>`
          : html`<button @click=${() => gateway.send({ type: 'tab.show', tab: pick.tab })}>Show it</button>`
      }
      <button aria-keyshortcuts="Escape" @click=${() => gateway.send({ type: 'pick.escape' })}>
        Cancel <kbd aria-hidden="true">esc</kbd>
      </button>
    </div>
  `;
}
