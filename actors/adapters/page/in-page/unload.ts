/**
 * Runs the `beforeunload` handlers, and returns whether a browser would now ask before it closed the tab. CDP's own
 * close either skips them, or waits for ever on a stuck page.
 */
export function objectsToUnload(): boolean {
  /* eslint-disable @typescript-eslint/no-deprecated -- The event has no constructor, and pages still set `returnValue`. */
  const event = document.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  dispatchEvent(event);
  return navigator.userActivation.hasBeenActive && (event.defaultPrevented || Boolean(event.returnValue));
  /* eslint-enable @typescript-eslint/no-deprecated */
}
