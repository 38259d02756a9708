import type { Session } from '../../../machines/projections/workspace-model.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import type { Loss } from '../../../protocol/events.ts';

const WHY: Record<Loss, string> = {
  idle: 'was destroyed after it went unused',
  closed: 'was closed',
  crashed: 'crashed',
  hung: 'stopped answering and was replaced',
  settingChanged: 'was restarted because keepSignedIn changed or its sign-ins were forgotten',
  hostEnded: "ended with Porthole's host",
  outOfMemory: 'was ended for taking more memory than the setting maxMemoryMb allows',
  displaced: 'was idle, and made room for another, as the setting maxBrowsers allows no more',
};

export const browserRestarted = (loss: Loss, more = ''): PortholeError =>
  new PortholeError(
    'BROWSER_RESTARTED',
    `The page is gone: its browser ${WHY[loss]}.${more} Open it again with browser_navigate.`,
  );

/** What a session is told, once, in the last block of its next result. */
export function noticeFor({ news, tab }: Session, keepsProfile: boolean): string | undefined {
  if (news === 'tabClosed') {
    return `Note: your tab has closed. ${tab ? `The current tab is now ${tab}.` : 'Open a page with browser_navigate.'}`;
  }
  if (!news) return undefined;
  const gone = keepsProfile ? 'Its tabs and refs are gone' : 'Its tabs, refs, cookies and sign-ins are gone';
  return `Note: this is a fresh browser, because the last one ${WHY[news]}. ${gone}, so open again what you need.`;
}
