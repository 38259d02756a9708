import type { Loss } from '../../../protocol/events.ts';

/** Each completes "The browser ...". */
export const WHY_CLOSED: Record<Loss, string> = {
  idle: 'was closed after it went unused',
  closed: 'was closed by an agent',
  crashed: 'crashed',
  hung: 'stopped answering, and was closed',
  settingChanged: 'was restarted for a change to its sign-ins',
  hostEnded: 'was closed when Porthole stopped',
  outOfMemory: 'was closed for using more memory than the setting maxMemoryMb allows',
  displaced: 'was idle, and was closed to make room for another',
};
