// Offers the page input that would otherwise be the panel's, and tells whether the page prevented its default action.
import { elementOf } from '../../in-page/on-demand.ts';

export { connect } from '../../in-page/on-demand.ts';

let outcome = Promise.resolve(false);

/** Listens for the next key that is pressed with Control or Meta. */
export function listenForShortcut(withinMs: number): void {
  const listening = new AbortController();
  outcome = new Promise<boolean>((resolve) => {
    const heard = (event: KeyboardEvent) => {
      // The page's own listeners have yet to run.
      if (event.isTrusted && (event.ctrlKey || event.metaKey) && !/^(Control|Meta)$/.test(event.key))
        setTimeout(() => resolve(event.defaultPrevented));
    };
    addEventListener('keydown', heard, { capture: true, signal: listening.signal });
    setTimeout(resolve, withinMs, false);
  }).finally(() => listening.abort());
}

export const wasShortcutPrevented = (): Promise<boolean> => outcome;

/** The event is synthetic because Chromium scrolls for one that CDP sends, even with Control. */
export const offerWheel = (id: number, init: WheelEventInit): boolean =>
  !elementOf(id).dispatchEvent(
    new WheelEvent('wheel', { ...init, view: window, bubbles: true, cancelable: true, composed: true }),
  );
