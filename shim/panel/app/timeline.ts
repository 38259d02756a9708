import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { CallRecord, WorkspaceState } from '../../../protocol/embedding.ts';
import { icon, type IconName } from '../common/icons.ts';
import { sessionTitle } from './names.ts';

const ICONS: [tools: RegExp, icon: IconName][] = [
  [/^(navigate|back|forward|reload|\w+_tabs?|window)$/, 'globe'],
  [/^(click|hover|drag|scroll|select|dialog)$/, 'pointer'],
  [/^(fill|type|press_key|clipboard)$/, 'keyboard'],
  [/^(upload|downloads)$/, 'file'],
  [/^(evaluate|emulate)$/, 'code'],
  [/console|network/, 'activity'],
  [/^wait_for$/, 'clock'],
  [/^pick_element$/, 'target'],
];

const TROUBLE = /^(Failed request|\d+ console error)/;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const sentence = (code: string) =>
  code
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(/^./, (first) => first.toUpperCase());

/** The calls that the workspace's browser has served, under the name of each run's agent. */
export function timeline(calls: CallRecord[], workspace: WorkspaceState): TemplateResult {
  const heading = ({ session: name, at }: CallRecord) => {
    const session = workspace.sessions.find((each) => each.name === name);
    return html`<h2>
      <span class="one-line">${session ? sessionTitle(session, workspace) : name}</span><time>${clock.format(at)}</time>
    </h2>`;
  };
  return html`<div class="timeline" role="log" aria-label="Timeline">
    ${repeat(
      calls,
      (call) => call,
      (call, place) =>
        html`${call.session === calls[place - 1]?.session ? nothing : heading(call)} ${guard([call], () => entry(call))}`,
    )}
  </div>`;
}

function entry({ tool, target, effect, error, at, tookMs }: CallRecord) {
  const took = tookMs < 1_000 ? `${Math.round(tookMs)} ms` : `${(tookMs / 1_000).toFixed(1)} s`;
  // Refs mean nothing to a person, and neither does a line that only repeats the tool's name.
  const lines =
    effect
      ?.replace(/ @e\d+/g, '')
      .split('\n')
      .filter((line) => line.includes(' ')) ?? [];
  const isNamed = target !== undefined && !(effect && /^@?e\d+$/.test(target));
  return html`<article class=${error ? 'failed' : ''}>
    <span class="mark">${icon(error ? 'warning' : (ICONS.find(([tools]) => tools.test(tool))?.[1] ?? 'eye'))}</span>
    <div>
      <div class="call">
        <strong>${sentence(tool)}</strong>
        ${isNamed ? html`<code class="one-line" title=${target}>${target}</code>` : nothing}
        <time title=${clock.format(at)}>${took}</time>
      </div>
      ${lines.map((line) => html`<p class=${TROUBLE.test(line) ? 'trouble' : ''}>${line}</p>`)}
      ${error ? html`<p class="trouble">${sentence(error)}</p>` : nothing}
    </div>
  </article>`;
}
