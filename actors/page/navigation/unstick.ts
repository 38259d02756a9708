import { optional } from '../cdp/session.ts';
import type { Tab } from '../tab/tab.ts';
import { ifPrompt } from '../tab/waiting.ts';

const STUCK_AFTER_MS = 500;
const MAX_TERMINATIONS = 3;

/** Ends the script that keeps a page from answering, if one does. Tells whether it answers now. */
export async function unstick({ session }: Tab): Promise<boolean> {
  const answered = optional(session.send('Runtime.evaluate', { expression: '0' })).then(() => true);
  for (let tries = 0; tries < MAX_TERMINATIONS; tries += 1) {
    if (await ifPrompt(STUCK_AFTER_MS, answered)) return true;
    // This command is handled off the page's thread, so it gets through.
    session.tell('Runtime.terminateExecution');
  }
  return (await ifPrompt(STUCK_AFTER_MS, answered)) ?? false;
}
