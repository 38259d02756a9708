import { z } from 'zod';
import { SITE_PERMISSIONS } from '../prompts.ts';
import { EVERYWHERE, pageTool, tab } from './definition.ts';

/** The tools that change the conditions that a page runs in. */
export const emulationTools = {
  emulate: pageTool({
    description:
      "Set the tab's viewport, device, media, locale, location, permissions or network. cpu: a slowdown, such as 4.",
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
      network: z.enum(['slow', '4g', 'full']).optional(),
      cpu: z.number().min(1).max(20).optional(),
      reducedMotion: z.boolean().optional(),
      forcedColors: z.boolean().optional(),
      media: z.enum(['screen', 'print']).optional(),
      geolocation: z
        .strictObject({
          latitude: z.number().min(-90).max(90),
          longitude: z.number().min(-180).max(180),
          accuracy: z.number().min(0).optional(),
        })
        .optional(),
      permissions: z.array(z.enum(SITE_PERMISSIONS)).optional(),
      reset: z.boolean().optional(),
      tab,
    },
  }),
};
