import { setup } from 'xstate';
import type { EventOf } from '../protocol/events.ts';
import { effect } from './effects.ts';

/** Rule 13: the browser is installed from the panel only when the person asks, and by one installer at a time. */
export const installChart = setup({
  types: { events: {} as EventOf<'install'> },
  actions: { install: effect, rememberDecline: effect },
}).createMachine({
  id: 'install',
  initial: 'idle',
  states: {
    idle: {
      initial: 'installed',
      on: {
        // The browser can be installed or removed by other means, and another home's host may have had the offer declined.
        'found.installed': '.installed',
        'found.missing': '.offered',
        'found.declined': '.declined',
        'found.blocked': '.failed',
        'person.agreed': 'running',
      },
      states: {
        installed: {},
        offered: { on: { 'person.declined': { target: 'declined', actions: 'rememberDecline' } } },
        declined: {},
        failed: {},
      },
    },
    running: { entry: 'install', on: { 'install.succeeded': 'idle.installed', 'install.failed': 'idle.failed' } },
  },
});
