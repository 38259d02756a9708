import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { DownloadState } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { sizeOf } from '../common/format.ts';
import { saveFile } from '../common/save-file.ts';

const ICONS = { completed: 'file', failed: 'warning', cancelled: 'close' } as const;

function statusOf({ state, bytes, totalBytes, reason = '' }: DownloadState): string {
  if (state === 'failed') return `Failed. ${reason}`;
  if (state === 'cancelled') return 'Cancelled';
  if (state === 'completed') return sizeOf(bytes);
  return `${sizeOf(bytes)} ${totalBytes ? `of ${sizeOf(totalBytes)}` : 'so far'}`;
}

export function downloadList(shell: Shell, downloads: DownloadState[]): TemplateResult {
  const row = (download: DownloadState) => {
    const { id, name, state } = download;
    const button = (label: string, act: () => unknown) =>
      html`<button class="button small" aria-label="${label} ${name}" @click=${act}>${label}</button>`;
    const cancel = () => shell.gateway.send({ type: 'download.cancel', download: id });
    return html`<div class="row">
      ${state === 'in_progress' ? html`<span class="spinner"></span>` : icon(ICONS[state])}
      <div>
        <strong class="one-line" title=${name}>${name}</strong>
        <small>${statusOf(download)}</small>
      </div>
      ${state === 'in_progress' ? button('Cancel', cancel) : nothing}
      ${state === 'completed' ? button('Save', () => save(shell, download)) : nothing}
    </div>`;
  };
  return html`<h2>Downloads</h2>
    ${repeat(downloads.toReversed(), ({ id }) => id, row)}
    <small class="aside">They go when the browser does. Save what you want to keep.</small>`;
}

/** Offers a download that has just finished, or says why it failed. Nothing reaches the person's own disk until they ask. */
export function announceDownloads(shell: Shell, before: DownloadState[], now: DownloadState[]): void {
  const changed = now.filter(({ id, state }) => before.find((each) => each.id === id)?.state !== state);
  const failed = changed.findLast(({ state }) => state === 'failed');
  const done = changed.findLast(({ state }) => state === 'completed');
  if (failed) shell.notices.show(`Could not download ${failed.name}. ${failed.reason ?? ''}`);
  else if (done) shell.notices.show(`Downloaded ${done.name}`, { label: 'Save', run: () => void save(shell, done) });
}

const save = (shell: Shell, { id, name }: DownloadState) => saveFile(shell, `download/${id}`, name);
