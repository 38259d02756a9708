import type { Shell } from './shell.ts';

const WATCHED = { subtree: true, childList: true, attributeFilter: ['class', 'disabled', 'hidden', 'inert'] };

const canHaveFocus = (element: Element) =>
  element.isConnected && element.checkVisibility() && !element.matches(':disabled, [inert], [inert] *');

/**
 * Keeps the focus in the panel when the control that has it is removed, disabled or hidden. A browser drops it to the
 * document's body, where the panel's shortcuts are not heard and Ctrl+W closes the app.
 */
export class FocusKeeper {
  /** The control that has the focus, then its ancestors. Empty once the person or the host app has moved the focus out. */
  #holders: HTMLElement[] = [];

  constructor(private readonly shell: Pick<Shell, 'find' | 'focused' | 'focusPage'>) {}

  watch(root: Node, signal: AbortSignal): void {
    const options = { signal, capture: true };
    const changes = new MutationObserver((records) => {
      const removed = records.flatMap(({ removedNodes }) => [...removedNodes]);
      this.recover({ wasMoved: this.#holders.some((holder) => removed.includes(holder)) });
    });
    changes.observe(root, WATCHED);
    signal.addEventListener('abort', () => changes.disconnect());
    root.addEventListener('focusin', () => this.#note(), options);
    // Where the focus has gone is known only after the event. A frame, such as DevTools, takes it without a `focusin`.
    const settle = () => setTimeout(() => this.recover() || this.#note());
    root.addEventListener('focusout', settle, options);
    addEventListener('blur', ({ target }) => target === window && settle(), options);
    // A press on a disabled button drops the focus too.
    const pressed = () => setTimeout(() => isNowhere() && this.shell.find('.panel')?.focus({ preventScroll: true }));
    root.addEventListener('pointerup', pressed, options);
  }

  /** Returns whether the focus had been dropped, and is now back. `wasMoved` says that its holder was reinserted. */
  recover({ wasMoved = false } = {}): boolean {
    const [holder] = this.#holders;
    if (!holder || (canHaveFocus(holder) && !wasMoved)) return false;
    // In a frame, the focus may be in the document around it.
    if (window !== top && !document.hasFocus()) return false;
    if (this.shell.focused() !== holder && !isNowhere()) return false;
    const heir = this.#heirOf(holder);
    if (heir) heir.focus({ preventScroll: true });
    else this.shell.focusPage();
    this.#note();
    return this.#holders.length > 0;
  }

  /** Undefined stands for the page. */
  #heirOf(holder: HTMLElement): HTMLElement | null | undefined {
    const { shell } = this;
    if (canHaveFocus(holder)) return holder;
    const around = this.#holders.find((each) => each.matches('[tabindex]:not(.panel)') && canHaveFocus(each));
    // The rest of what was being typed must not land in the page.
    const wasTyping = holder.matches('input, textarea');
    const card = () => shell.find('.scrim input:not([hidden], :disabled)') ?? shell.find('.scrim [tabindex]');
    return around ?? (wasTyping ? shell.find('.panel') : card());
  }

  #note(): void {
    this.#holders = [];
    for (let each = this.shell.focused(); each instanceof HTMLElement; each = each.parentElement)
      this.#holders.push(each);
  }
}

const isNowhere = () => (document.activeElement ?? document.body) === document.body;
