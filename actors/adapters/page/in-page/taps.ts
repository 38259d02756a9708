// The browser turns a tap into a click only after it has acknowledged the touch, so the host waits for that here.

/** A page that can be zoomed by a double tap gets its click 300 ms late. */
const CLICK_TIMEOUT_MS = 450;

let tap: { stop: AbortController; clicked: Promise<void>; end?: Event } | undefined;

export function beginTap(): void {
  tap?.stop.abort();
  const stop = new AbortController();
  const options = { capture: true, passive: true, signal: stop.signal };
  const clicked = new Promise<void>((resolve) => addEventListener('click', () => resolve(), options));
  const own: NonNullable<typeof tap> = { stop, clicked };
  addEventListener('touchend', (event) => (own.end = event), options);
  tap = own;
}

/** Resolves once the tap's click has been dispatched, or is not going to be. */
export async function endTap(): Promise<void> {
  const own = tap;
  tap = undefined;
  if (own && !own.end?.defaultPrevented)
    await Promise.race([own.clicked, scheduler.postTask(() => undefined, { delay: CLICK_TIMEOUT_MS })]);
  own?.stop.abort();
}
