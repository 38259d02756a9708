import type { Address } from './chrome/address.ts';
import type { Composer } from './chrome/composer.ts';
import type { DevTools } from './chrome/devtools.ts';
import type { FindBar } from './chrome/find-bar.ts';
import { moveTab } from './chrome/tab-strip.ts';
import type { FocusKeeper } from './common/focus-keeper.ts';
import { print } from './common/print.ts';
import type { Shell } from './common/shell.ts';
import { isToggle, shortcutOf, type Shortcut } from './common/shortcuts.ts';

const ZOOM_STEPS = { zoomIn: 'in', zoomOut: 'out', zoomReset: 'reset' } as const;

interface Parts {
  panel: { readonly open: boolean; toggle(): void };
  address: Address;
  composer: Composer;
  devTools: DevTools;
  findBar: FindBar;
  focusKeeper: FocusKeeper;
}

/** Takes the keys that are the panel's own, and not the page's, and does what they stand for. */
export class KeyCommands {
  constructor(
    private readonly shell: Shell,
    private readonly parts: Parts,
  ) {}

  pressedAnywhere(event: KeyboardEvent): void {
    const { gateway } = this.shell;
    // A style rule can hide the focused control, with no event and no change to the DOM.
    if (event.target === document.body && this.parts.focusKeeper.recover()) this.pressed(event);
    const isEscape = event.key === 'Escape' && this.parts.panel.open && !event.isComposing;
    if (isEscape && gateway.state?.pick) gateway.send({ type: 'pick.escape' });
    else if (isEscape && gateway.state?.draft && this.shell.focused()?.closest('.composer, .view'))
      this.parts.composer.cancel();
    else if (!isToggle(event)) return;
    else if (!event.repeat) this.parts.panel.toggle();
    event.preventDefault();
    event.stopPropagation();
  }

  pressed(event: KeyboardEvent): void {
    const shortcut = this.#stopsLoading(event) ? 'stop' : shortcutOf(event);
    if (!shortcut) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) this.perform(shortcut, event);
  }

  /** Escape stops an address that the person entered, unless it has something nearer to cancel. */
  #stopsLoading({ key, isComposing }: KeyboardEvent): boolean {
    if (key !== 'Escape' || isComposing || !this.shell.gateway.tab?.enteredUrl || this.parts.address.hasDraft)
      return false;
    return this.shell.focused()?.matches('.panel, .bar *, .view *') ?? false;
  }

  perform(shortcut: Shortcut, key?: KeyboardEvent): void {
    const { gateway } = this.shell;
    const { tab, state } = gateway;
    if (shortcut === 'address') return this.parts.address.focus();
    if (shortcut === 'newTab') {
      gateway.send({ type: 'tab.new' });
      return this.parts.address.beginNewTab();
    }
    if (!tab || !state) return;
    switch (shortcut) {
      case 'closeTab':
        gateway.send({ type: 'tab.close', tab: tab.id });
        return this.shell.focusPage();
      case 'reopenTab':
        gateway.send({ type: 'tab.reopen' });
        return this.shell.focusPage();
      case 'moveTabLeft':
      case 'moveTabRight':
        return moveTab(this.shell, tab.id, state.tabs.indexOf(tab) + (shortcut === 'moveTabRight' ? 1 : -1));
      case 'nextTab':
      case 'previousTab': {
        const next = state.tabs.at((state.tabs.indexOf(tab) + (shortcut === 'nextTab' ? 1 : -1)) % state.tabs.length);
        return next && gateway.send({ type: 'tab.show', tab: next.id });
      }
      case 'print':
        return void print(this.shell, tab);
      case 'find':
        return this.parts.findBar.open(key);
      case 'zoomIn':
      case 'zoomOut':
      case 'zoomReset':
        return gateway.send({ type: 'zoom', tab: tab.id, step: ZOOM_STEPS[shortcut] });
      case 'devTools':
        return this.parts.devTools.toggle();
      default:
        return gateway.send({ type: 'go', tab: tab.id, move: shortcut });
    }
  }
}
