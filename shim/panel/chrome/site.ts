import { html, nothing, type TemplateResult } from 'lit';
import type { Certificate, SiteInformation } from '../../../protocol/panel-state.ts';
import type { AskedPermission, PermissionChoice } from '../../../protocol/prompts.ts';
import { icon, type IconName } from '../common/icons.ts';

const CONNECTIONS: Record<SiteInformation['connection'], [icon: IconName, tone: string, title: string, text: string]> =
  {
    secure: ['lock', 'good', 'The connection is secure', 'What you send to this site is encrypted on its way.'],
    unverified: [
      'warning',
      'bad',
      'The certificate is not verified',
      'Porthole accepts a local server’s certificate anyway. What you send is encrypted, but nothing proves who gets it.',
    ],
    unknown: [
      'warning',
      '',
      'There is no certificate to show',
      'This page did not come over a connection to the site.',
    ],
    untrusted: [
      'warning',
      'bad',
      'The certificate is not trusted',
      'Someone could be posing as this site. Enter no passwords.',
    ],
    plain: ['warning', 'bad', 'The connection is not secure', 'What you send to this site can be read on its way.'],
    local: ['laptop', '', 'This site is on the agent’s machine', 'What you send to it does not cross the internet.'],
    none: ['file', '', 'This page is not from a site', 'It was not loaded over a network.'],
  };

const PERMISSIONS: Record<AskedPermission, [icon: IconName, title: string]> = {
  geolocation: ['pin', 'Location'],
  notifications: ['bell', 'Notifications'],
};

type Reset = (name: AskedPermission) => void;

export function siteInformation(site: SiteInformation | undefined, reset: Reset): TemplateResult {
  if (!site) return html`<div class="row"><span class="spinner"></span> Looking…</div>`;
  const [emblem, tone, title, text] = CONNECTIONS[site.connection];
  return html`
    ${site.origin ? html`<h2>${site.origin}</h2>` : nothing}
    <div class="row verdict ${tone}">
      ${icon(emblem)}
      <div><strong>${title}</strong><small>${text}</small></div>
    </div>
    ${site.permissions.map((choice) => permission(choice, reset))}
    ${
      site.certificates.length
        ? html`<h3>Certificate chain</h3>
            ${site.certificates.map(certificate)}`
        : nothing
    }
  `;
}

function permission({ name, isAllowed, position }: PermissionChoice, reset: Reset) {
  const [emblem, title] = PERMISSIONS[name];
  const place = position ? `, as ${position.latitude}, ${position.longitude}` : '';
  return html`<div class="row">
    ${icon(emblem)}
    <div><strong>${title}</strong><small>${isAllowed ? `Allowed${place}` : 'Blocked'}</small></div>
    <button class="button small" aria-label="Reset ${title.toLowerCase()}" @click=${() => reset(name)}>Reset</button>
  </div>`;
}

function certificate({ subject, issuer, validFrom, validTo, names, fingerprint }: Certificate, place: number) {
  const day = (iso: string) => new Date(iso).toLocaleDateString(undefined, { dateStyle: 'medium' });
  const fact = (name: string, value: string) =>
    value
      ? html`<dt>${name}</dt>
          <dd>${value}</dd>`
      : nothing;
  return html`<details ?open=${place === 0}>
    <summary>${icon('forward')}<span>${subject || (names[0] ?? 'Unnamed')}</span></summary>
    <dl>
      ${fact('Issued by', issuer)} ${fact('Valid', `${day(validFrom)} to ${day(validTo)}`)}
      ${fact('For', names.join(', '))} ${fact('SHA-256', fingerprint.replaceAll(':', ' '))}
    </dl>
  </details>`;
}
