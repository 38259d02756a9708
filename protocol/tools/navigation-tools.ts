import { z } from 'zod';
import { EVERYWHERE, pageTool, selector, tab, timeout } from './definition.ts';

const waitUntil = z.enum(['commit', 'domcontentloaded', 'load', 'networkidle']).optional();

/** Agrees to send a form's POST again. The refusal without it explains it. */
const resubmit = z.boolean().optional();

/** The tools that take a tab somewhere, or wait for it. */
export const navigationTools = {
  navigate: pageTool({
    description: 'Open a URL, a bare host (localhost:3000) or a search. Returns the final URL, status and title.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'url' },
    input: { url: z.string().trim().min(1), waitUntil, timeout, tab },
  }),
  back: pageTool({
    description: "Go back in the tab's history.",
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: { resubmit, timeout, tab },
  }),
  forward: pageTool({
    description: "Go forward in the tab's history.",
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: { resubmit, timeout, tab },
  }),
  reload: pageTool({
    description: 'Reload the page, even a stuck or crashed one.',
    capability: 'navigate',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'navigate', origin: 'frame' },
    input: { ignoreCache: z.boolean().optional(), resubmit, timeout, tab },
  }),
  wait_for: pageTool({
    description:
      'Wait for one of selector, text, url or networkIdle, across navigations. gone: until it is absent. To assert, add count, value or checked to a selector.',
    capability: 'read',
    output: 'report',
    turn: 'ordered',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: {
      selector: selector.optional(),
      text: z.string().min(1).optional(),
      url: z.string().trim().min(1).optional(),
      networkIdle: z.boolean().optional(),
      gone: z.boolean().optional(),
      count: z.int().min(0).optional(),
      value: z.string().optional(),
      checked: z.boolean().optional(),
      timeout,
      tab,
    },
  }),
};
