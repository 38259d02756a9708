import { onAbort } from '../../../../protocol/abort.ts';
import { optional } from '../cdp/session.ts';
import timers from '../page-world/stop-timers.ts?script';
import type { PageOperation } from './operation.ts';
import { tryWithin } from '../cdp/waiting.ts';

const STUCK_AFTER_MS = 500;

/** A navigation may stay within the document, so an app that is only busy must not be taken for stuck. */
const BUSY_TIMEOUT_MS = 2_000;

const MAX_TERMINATIONS = 3;
const TURNS_BEFORE_ENDING = 4;

/** Terminates the script that blocks the page, if one does. With `toLeave`, also clears the page's timers. */
export async function unstick(operation: Pick<PageOperation, 'tab' | 'wait'>, { toLeave = false } = {}): Promise<void> {
  const { tab } = operation;
  const run = (expression: string) => optional(tab.session.send('Runtime.evaluate', { expression })).then(() => true);
  if (await operation.wait(tryWithin(toLeave ? BUSY_TIMEOUT_MS : STUCK_AFTER_MS, run('0')))) return;
  // A timer may start the same loop again, and once a navigation has begun nothing can end it.
  const answered = run(toLeave ? `(() => { ${timers}; script.stopTimers() })()` : '0');
  for (let tries = 0; tries < MAX_TERMINATIONS || tab.dialogs.isStoppingLoop; tries += 1) {
    tab.endScript();
    if (await operation.wait(tryWithin(STUCK_AFTER_MS, answered))) return;
  }
}

/**
 * Until the call ends, terminates a `beforeunload` or `pagehide` handler that blocks the navigation. It does nothing
 * while the navigation is waiting for the server.
 */
export function guardAgainstStuckUnload({ tab, deadline }: PageOperation): void {
  const { main } = tab.frames;
  const { navigations } = main;
  let heldTurns = 0;
  const timer = setInterval(() => {
    if (main.navigations > navigations) return clearInterval(timer);
    const request = tab.network.find(main.pending?.loaderId ?? '');
    heldTurns = request && request.status === undefined ? 0 : heldTurns + 1;
    if (heldTurns >= TURNS_BEFORE_ENDING) tab.endScript();
  }, STUCK_AFTER_MS);
  onAbort(deadline.signal, () => clearInterval(timer));
}
