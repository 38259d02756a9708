import type { Obstacle } from '../../machines/tab.ts';
import { PortholeError } from '../../protocol/errors.ts';
import type { Page } from '../adapters/page/driver.ts';

const ASK_THEM = 'Wait and try again, or call browser_window with action "handoff" to wait until they hand back.';

export function refusal(obstacle: Obstacle, page: Page): PortholeError {
  switch (obstacle) {
    case 'dialog':
      return new PortholeError(
        'DIALOG_OPEN',
        `The page shows ${page.dialog ?? 'a dialog'}. Answer it with browser_dialog.`,
      );
    case 'crash':
      return new PortholeError('PAGE_CRASHED', 'This tab has crashed. Call browser_reload or browser_navigate.');
    case 'person':
      return personHasControl();
  }
}

export const personHasControl = (): PortholeError =>
  new PortholeError('USER_HAS_CONTROL', `The person is using the browser, so nothing was done. ${ASK_THEM}`);

export const personIsUsing = (what: 'tab' | 'browser'): PortholeError =>
  new PortholeError(
    'USER_HAS_CONTROL',
    `The person is using this ${what}, or has left their caret in one of its fields, so nothing was done. Leave it as it is, or ask them.`,
  );

export const personInterrupted = (): PortholeError =>
  new PortholeError(
    'USER_HAS_CONTROL',
    `The person began to use this tab, so the call was stopped, perhaps part way. ${ASK_THEM}`,
  );

export const tabNotFound = (tab: string, why = 'is not open'): PortholeError =>
  new PortholeError(
    'TAB_NOT_FOUND',
    `Tab ${JSON.stringify(tab.slice(0, 40))} ${why}. Call browser_list_tabs for those that are.`,
  );
