import { html, nothing, type TemplateResult } from 'lit';
import type { TimelineEntry, TimelineLine } from '../../../protocol/timeline.ts';
import { timeOf } from '../common/format.ts';
import { icon, type IconName } from '../common/icons.ts';

const ICONS: [tools: RegExp, icon: IconName][] = [
  [/^(navigate|back|forward|reload|\w+_tabs?|window|\w+_url)$/, 'globe'],
  [/^(click|hover|drag|scroll|select|dialog)$/, 'pointer'],
  [/^(fill|type|press_key|clipboard)$/, 'keyboard'],
  [/^(upload|downloads)$/, 'file'],
  [/^(evaluate|emulate|route|storage)$/, 'code'],
  [/console|network/, 'activity'],
  [/^wait_for$/, 'clock'],
  [/^pick_element$/, 'target'],
  [/^(run|extract|status|respond|abort)$/, 'flag'],
  [/^(note|ask_user)$/, 'note'],
];

/** For a screen reader, as the mark says it by shape and colour. */
const STATUSES = { running: 'Running', done: 'Done', troubled: 'Done, with errors', failed: 'Failed' };

const sentence = (code: string) =>
  code
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(/^./, (first) => first.toUpperCase());

function durationOf(ms: number): string {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  return ms < 60_000
    ? `${(ms / 1_000).toFixed(1)} s`
    : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1_000) % 60} s`;
}

function mark({ status, tool }: TimelineEntry) {
  if (status === 'running' && tool !== 'note') return html`<span class="spinner"></span>`;
  if (status === 'failed' || status === 'troubled') return icon(status === 'failed' ? 'close' : 'warning');
  return icon(ICONS.find(([tools]) => tools.test(tool))?.[1] ?? 'eye');
}

const line = ({ text, tone, isLate }: TimelineLine) =>
  html`<p class=${tone}>${isLate ? html`<span class="tag">Later</span> ` : nothing}${text}</p>`;

export function timelineEntry(entry: TimelineEntry): TemplateResult {
  const { author, title, target, quote, status, failure, lines, result, at, tookMs } = entry;
  return html`<article class="${status} by-${author}">
    <span class="mark" role="img" aria-label=${STATUSES[status]}>${mark(entry)}</span>
    <div>
      <div class="call">
        <strong>${title}</strong>
        ${target ? html`<code class="one-line" title=${target}>${target.replace(/^https?:\/\//, '')}</code>` : nothing}
        <time title=${timeOf(at)}>${status === 'running' ? `since ${timeOf(at)}` : durationOf(tookMs)}</time>
      </div>
      ${quote ? html`<blockquote>${quote}</blockquote>` : nothing}
      ${
        failure
          ? html`<p class="failure">
              ${failure.error ? html`<b>${sentence(failure.error)}.</b> ` : nothing}${failure.reason}
            </p>`
          : nothing
      }
      ${lines.map(line)} ${result === undefined ? nothing : html`<p class="result"><b>Result.</b> ${result}</p>`}
    </div>
  </article>`;
}
