import { z } from 'zod';
import { EVERYWHERE, pageTool, tab } from './definition.ts';

/** The tools that change the conditions that a page runs in. */
export const emulationTools = {
  emulate: pageTool({
    description: 'Set the viewport, device, colour scheme, locale, time zone or offline state.',
    capability: 'scroll',
    output: 'report',
    turn: 'exclusive',
    // Emulation reloads the page under another identity, or cuts it off from its server.
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame', inOwnBrowser: 'refused' },
    input: {
      width: z.int().min(50).max(8000).optional(),
      height: z.int().min(50).max(8000).optional(),
      device: z.string().optional(),
      colorScheme: z.enum(['light', 'dark']).optional(),
      locale: z.string().optional(),
      timezone: z.string().optional(),
      offline: z.boolean().optional(),
      reset: z.boolean().optional(),
      tab,
    },
  }),
};
