import { html, type TemplateResult } from 'lit';
import type { Shell } from '../common/shell.ts';
import { KEYS } from '../common/shortcuts.ts';
import { iconButton } from './icon-button.ts';
import { MENU_LABEL } from './menu.ts';
import { canShare, share } from './share.ts';
import { tabStrip, type BarParts } from './tab-strip.ts';

export function bar(shell: Shell, parts: BarParts): TemplateResult {
  const { state, tab, isConnected } = shell.gateway;
  const { popovers } = parts;
  const canOpenTabs = isConnected && state?.install.stage === 'installed';
  return html`<div class="bar" role="group" aria-label="Navigation">
    ${iconButton({ label: 'Back', icon: 'back', keys: KEYS.back, disabled: !tab?.canGoBack, click: () => shell.perform('back') })}
    ${iconButton({ label: 'Forward', icon: 'forward', keys: KEYS.forward, disabled: !tab?.canGoForward, click: () => shell.perform('forward') })}
    ${tabStrip(shell, parts)}
    ${iconButton({ label: 'New tab', icon: 'plus', keys: KEYS.newTab, disabled: !canOpenTabs, click: () => shell.perform('newTab') })}
    ${iconButton({ label: 'Share', icon: 'share', disabled: !canShare(shell), click: () => void share(shell) })}
    ${iconButton({ label: MENU_LABEL, icon: 'more', expanded: popovers.open === 'more', disabled: !isConnected, click: () => popovers.toggle('more') })}
  </div>`;
}
