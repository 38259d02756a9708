import { html, nothing, type TemplateResult } from 'lit';
import type { InstallState, PanelState } from '../../../protocol/panel-state.ts';
import type { ViewerMessage } from '../../../protocol/viewer.ts';
import type { Questions } from '../page/questions.ts';
import type { Shell } from '../common/shell.ts';
import { isMac, sizeOf } from '../common/format.ts';
import { grantList } from './grants.ts';

const ISOLATIONS: Record<string, string> = {
  vm: 'Running in a virtual machine',
  sandbox: 'Running in a sandbox',
  process: 'Running with a profile of its own',
};

const FORGET = {
  title: 'Forget sign-ins?',
  text: 'The cookies and site data that this workspace keeps are deleted.\n\nThe browser restarts now, and its open tabs close.',
  label: 'Forget and restart',
};

interface SettingsParts {
  questions: Questions;
  toggleFullScreen: () => void;
  /** Closes the settings. */
  done: () => void;
}

const row = (title: string, text: string, control: unknown) =>
  html`<div class="row">
    <div><strong>${title}</strong><small>${text}</small></div>
    ${control}
  </div>`;

export function settings(shell: Shell, state: PanelState, parts: SettingsParts): TemplateResult {
  const { gateway, notices } = shell;
  const { install, isolation = '', fallbackReason, keepSignedIn, lanAddress } = state;
  const then = (act: () => unknown) => () => {
    parts.done();
    act();
  };
  const say = (message: ViewerMessage) => () => gateway.send(message);
  const button = (label: string, act: () => unknown, name?: string) =>
    html`<button class="button small" aria-label=${name ?? nothing} @click=${then(act)}>${label}</button>`;
  const canDownload = install.stage !== 'installed' && install.stage !== 'running';
  const forget = () => parts.questions.confirm(FORGET, say({ type: 'signIns.forget' }));
  const isFull = document.fullscreenElement !== null;
  return html`
    <h2>Settings</h2>
    ${row(
      'Chromium',
      install.stage === 'installed' ? (ISOLATIONS[isolation] ?? 'Installed') : lackOf(install),
      canDownload ? button('Download now', say({ type: 'install', agreed: true })) : nothing,
    )}
    ${fallbackReason ? row('Reduced isolation', `Only Chromium’s own sandbox keeps pages from this machine, because ${fallbackReason}.`, nothing) : nothing}
    ${row(
      'Stay signed in',
      'Keeps this workspace’s cookies from one browser to the next',
      html`<button
        class="switch"
        role="switch"
        aria-label="Stay signed in"
        aria-checked=${keepSignedIn.on}
        @click=${then(say({ type: 'keepSignedIn.ask', keep: !keepSignedIn.on }))}
      ></button>`,
    )}
    ${keepSignedIn.on ? row('Kept sign-ins', 'Signs out of every site', button('Forget…', forget, 'Forget sign-ins')) : nothing}
    ${
      lanAddress
        ? row(
            'LAN address',
            `${lanAddress} reaches this machine from a phone on the same network`,
            button('Copy', () => notices.copy(lanAddress, `Copied ${lanAddress}`), 'Copy LAN address'),
          )
        : nothing
    }
    ${
      document.fullscreenEnabled
        ? row(
            'Full screen',
            'keyboard' in navigator
              ? `${isMac ? '⌘T and ⌘W' : 'Ctrl+T and Ctrl+W'} act on these tabs there. Esc leaves.`
              : 'Esc leaves.',
            button(
              isFull ? 'Leave' : 'Enter',
              parts.toggleFullScreen,
              isFull ? 'Leave full screen' : 'Enter full screen',
            ),
          )
        : nothing
    }
    ${grantList(shell, state.grants)}
  `;
}

function lackOf(install: Exclude<InstallState, { stage: 'installed' }>): string {
  if (install.stage === 'running') return `${install.doing}…`;
  return install.stage === 'failed' ? 'Not installed' : `Not installed. About ${sizeOf(install.bytes)}`;
}
