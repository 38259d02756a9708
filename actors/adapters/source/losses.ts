// What agents are told when their browser has gone.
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

export function freshBrowserNotice(loss: Loss, keepsProfile: boolean): string {
  const gone = keepsProfile ? 'Its tabs and refs are gone' : 'Its tabs, refs, cookies and sign-ins are gone';
  return `Note: this is a fresh browser, because the last one ${WHY[loss]}. ${gone}, with any download that you had not collected, so open again what you need.`;
}

/** The advice that ends the error of a run that was cut short. */
export const CHECK_THE_PAGE = 'What its steps did is not undone: check the page, and ask only for what is still to do.';
