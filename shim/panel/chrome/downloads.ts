import { html, nothing, type TemplateResult } from 'lit';
import type { DownloadState } from '../../../protocol/panel-state.ts';
import { icon } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { errorMessageOf, sizeOf } from '../common/format.ts';

/** The object URL must stay valid until the browser has begun to save the file. */
const SAVING_MS = 60_000;

export function downloadList(shell: Shell, downloads: DownloadState[]): TemplateResult {
  const row = (download: DownloadState) => {
    const { name, bytes, state } = download;
    const saver = html`<button class="button small" aria-label="Save ${name}" @click=${() => save(shell, download)}>
      Save
    </button>`;
    return html`<div class="row">
      ${state === 'in_progress' ? html`<span class="spinner"></span>` : icon(state === 'failed' ? 'warning' : 'file')}
      <div>
        <strong class="one-line" title=${name}>${name}</strong>
        <small>${state === 'failed' ? 'Failed' : sizeOf(bytes)}${state === 'in_progress' ? ' so far' : ''}</small>
      </div>
      ${state === 'completed' ? saver : nothing}
    </div>`;
  };
  return html`<h2>Downloads</h2>
    ${downloads.toReversed().map(row)}
    <small class="aside">They go when the browser does. Save what you want to keep.</small>`;
}

/** Offers a download that has just finished. Nothing reaches the person's own disk until they ask. */
export function announceDownloads(shell: Shell, before: DownloadState[], now: DownloadState[]): void {
  const finished = new Set(before.filter(({ state }) => state === 'completed').map(({ id }) => id));
  const fresh = now.findLast(({ id, state }) => state === 'completed' && !finished.has(id));
  if (fresh) shell.notices.show(`Downloaded ${fresh.name}`, { label: 'Save', run: () => void save(shell, fresh) });
}

/** Following a link to another origin would count as leaving the host app, so the file is fetched. */
async function save({ gateway, notices }: Shell, { id, name }: DownloadState): Promise<void> {
  try {
    const href = URL.createObjectURL(await (await gateway.fetch(`download/${id}`)).blob());
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  } catch (error) {
    notices.show(errorMessageOf(error));
  }
}
