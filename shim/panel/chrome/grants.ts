import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { BrowserKind, Permission } from '../../../protocol/grants.ts';
import type { PanelState } from '../../../protocol/panel-state.ts';
import type { Shell } from '../common/shell.ts';

const PERMISSIONS: Record<Permission, string> = {
  navigate: 'Open pages',
  click: 'Click',
  type: 'Type',
  script: 'Run scripts',
  upload: 'Upload files',
  download: 'Download files',
  submit: 'Submit forms',
};

const BROWSERS: Record<BrowserKind, string> = {
  mine: 'in your own browser',
  signedIn: 'in the signed-in browser',
  disposable: 'in the disposable browser',
};

/** The part of Settings that lists what the person has answered with Always allow. */
export function grantList(shell: Shell, grants: PanelState['grants']): TemplateResult {
  const row = (grant: PanelState['grants'][number]) => {
    const { power, origin, browser } = grant;
    const revoke = ({ detail }: MouseEvent) => {
      // The second half of a double click would land on the row that took this one's place.
      if (detail < 2) shell.gateway.send({ type: 'grant.revoke', grant });
      shell.find('.popover')?.focus();
    };
    return html`<div class="row" role="listitem">
      <div><strong>${origin}</strong><small>${PERMISSIONS[power]}, ${BROWSERS[browser]}</small></div>
      <button class="button small" aria-label="Revoke ${power} on ${origin}" @click=${revoke}>Revoke</button>
    </div>`;
  };
  return html`<h3 id="grants-title">Always allowed</h3>
    <div class="grants" role="list" aria-labelledby="grants-title">
      ${repeat(grants, (grant) => JSON.stringify(grant), row)}
    </div>
    ${grants.length ? nothing : html`<small class="none">Nothing yet. What you answer with Always allow is listed here.</small>`}`;
}
