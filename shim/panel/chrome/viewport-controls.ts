// The controls of a tab's zoom and emulated device.
import { html, nothing, type TemplateResult } from 'lit';
import type { EmulatedDevice, TabState } from '../../../protocol/panel-state.ts';
import type { DeviceChoice } from '../../../protocol/viewer.ts';
import { ZOOM_LEVELS } from '../../../protocol/viewer-limits.ts';
import { icon, type IconName } from '../common/icons.ts';
import type { Shell } from '../common/shell.ts';
import { KEYS } from '../common/shortcuts.ts';
import { iconButton } from './icon-button.ts';

const CHOICES: { choice: DeviceChoice; label: string; icon: IconName }[] = [
  { choice: 'panel', label: 'Panel', icon: 'panel' },
  { choice: 'phone', label: 'Phone', icon: 'phone' },
  { choice: 'tablet', label: 'Tablet', icon: 'tablet' },
  { choice: 'desktop', label: 'Desktop', icon: 'laptop' },
];

const percentOf = (scale: number) => `${Math.round(100 * scale)}%`;

function describe({ name, width, height, hasTouch, isSizedByPerson }: EmulatedDevice): string {
  const facts = [`${width} × ${height}`, name, hasTouch && 'touch', !isSizedByPerson && 'set by the agent'];
  return facts.filter(Boolean).join(' · ');
}

/** Shown in the active pill while the page is zoomed. */
export const zoomBadge = (shell: Shell, tab: TabState | undefined): unknown =>
  !tab || tab.zoom === 1
    ? nothing
    : html`<button
        class="zoom"
        aria-label="Reset zoom from ${percentOf(tab.zoom)}"
        title="Reset zoom (${KEYS.zoomReset})"
        @click=${() => shell.perform('zoomReset')}
      >
        ${percentOf(tab.zoom)}
      </button>`;

export function zoomRow(shell: Shell, { zoom, pinned }: TabState): TemplateResult {
  const [isLeast, isMost] = [zoom === ZOOM_LEVELS[0], zoom === ZOOM_LEVELS.at(-1)];
  return html`<div class="entry stepper" role="group" aria-label="Zoom">
    ${icon('zoom')}<span class="one-line">Zoom</span>
    ${iconButton({ label: 'Zoom out', icon: 'minus', keys: KEYS.zoomOut, disabled: pinned || isLeast, click: () => shell.perform('zoomOut') })}
    <output>${percentOf(zoom)}</output>
    ${iconButton({ label: 'Zoom in', icon: 'plus', keys: KEYS.zoomIn, disabled: pinned || isMost, click: () => shell.perform('zoomIn') })}
  </div>`;
}

export function deviceSwitch(shell: Shell, { id, device, url }: TabState, done: () => void): TemplateResult {
  const chosen = device ? device.choice : 'panel';
  const choose = (choice: DeviceChoice) => {
    done();
    if (choice === chosen) return;
    shell.gateway.send({ type: 'device', tab: id, device: choice });
    const changesIdentity = device?.hasTouch === true || choice === 'phone' || choice === 'tablet';
    if (changesIdentity && /^https?:/.test(url))
      shell.notices.show('Some sites notice a new device only as they load.', {
        label: 'Reload',
        run: () => shell.perform('reload'),
      });
  };
  return html`<div class="section">
    <div class="devices" role="group" aria-label="Device">
      ${CHOICES.map(
        ({ choice, label, ...rest }) =>
          html`<button aria-pressed=${choice === chosen} @click=${() => choose(choice)}>
            ${icon(rest.icon)}${label}
          </button>`,
      )}
    </div>
    <small role="status">${device ? describe(device) : 'The page fits the panel.'}</small>
  </div>`;
}

/** Shown in the footer while the page has a fixed size. `scale` is that of its picture. */
export function deviceBadge(device: EmulatedDevice, scale: number, click: () => void): TemplateResult {
  const fallback = device.hasTouch ? 'phone' : 'laptop';
  const size = `${device.width} × ${device.height}${scale < 0.995 ? ` · ${percentOf(scale)}` : ''}`;
  return html`<button class="size" aria-label="Device: ${size}" title=${describe(device)} @click=${click}>
    ${icon(CHOICES.find(({ choice }) => choice === device.choice)?.icon ?? fallback)}<span>${size}</span>
  </button>`;
}
