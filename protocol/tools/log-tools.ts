import { z } from 'zod';
import { EVERYWHERE, pageTool, tab } from './definition.ts';

/** The tools that read a tab's log. */
export const logTools = {
  console: pageTool({
    description: 'Console messages and uncaught errors, with source-mapped positions. level is the lowest shown.',
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      level: z.enum(['debug', 'log', 'info', 'warning', 'error']).optional(),
      limit: z.int().min(1).optional(),
      clear: z.boolean().optional(),
      tab,
    },
  }),
  network: pageTool({
    description: "The tab's requests, a line each. status: 404, 4xx or failed. format full adds headers and bodies.",
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      hostname: z.string().optional(),
      method: z.string().optional(),
      status: z.string().optional(),
      urlPattern: z.string().optional(),
      limit: z.int().min(1).optional(),
      format: z.enum(['summary', 'full']).optional(),
      tab,
    },
  }),
  network_summary: pageTool({
    description: 'Request counts by host, method and status class.',
    capability: 'read',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { tab },
  }),
  clear_network: pageTool({
    description: 'Empty the network log.',
    capability: 'manage',
    output: 'report',
    turn: 'free',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { tab },
  }),
};
