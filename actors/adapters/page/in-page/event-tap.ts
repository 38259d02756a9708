// The first listeners on the window, added before the page's scripts run. They note that input has arrived, and hide
// a screenshot's scrolling from the page.

const INPUT_EVENTS = [
  'pointermove',
  'pointerdown',
  'pointerup',
  'keydown',
  'keyup',
  'beforeinput',
  'wheel',
  'dragover',
];

/** Scrolling also moves elements under a resting pointer. */
const SCROLL_EVENTS = [
  'scroll',
  'scrollend',
  ...['over', 'out', 'enter', 'leave', 'move'].flatMap((name) => [`mouse${name}`, `pointer${name}`]),
];

const PROBE_EVENT = 'porthole-probe';

class EventTap {
  hidesScrollingUntil = 0;
  inputAt = -Infinity;

  handleEvent(event: Event): void {
    const { type, isTrusted } = event;
    if (isTrusted && INPUT_EVENTS.includes(type)) this.inputAt = performance.now();
    const isHidden = isTrusted && performance.now() < this.hidesScrollingUntil && SCROLL_EVENTS.includes(type);
    if (isHidden || type === PROBE_EVENT) event.stopImmediatePropagation();
    if (type === PROBE_EVENT) event.preventDefault();
  }
}

/** The script for new documents and the helpers are separate bundles, which share the isolated world's global object. */
const shared: typeof globalThis & { portholeEventTap?: EventTap } = globalThis;

export const eventTap = (shared.portholeEventTap ??= new EventTap());

/** Idempotent. */
export function tapEvents(target: EventTarget = window): void {
  for (const type of new Set([...INPUT_EVENTS, ...SCROLL_EVENTS]))
    target.addEventListener(type, eventTap, { capture: true, passive: true });
  target.addEventListener(PROBE_EVENT, eventTap, true);
}

/** Returns false only if it is certain that no input has reached this document in the last `ms`. */
export function mayHaveHadInput(ms: number): boolean {
  if (performance.now() - eventTap.inputAt <= ms) return true;
  // `document.open` removes every listener.
  const isListening = !dispatchEvent(new Event(PROBE_EVENT, { cancelable: true }));
  // A native picker and a plug-in take input without any event in the document.
  const hasPicker = CSS.supports('selector(:open)') && document.querySelector('select:open, input:open') !== null;
  return !isListening || hasPicker || document.querySelector('embed, object') !== null;
}
