import { z } from 'zod';
import { EVERYWHERE, offset, pageTool, selector, tab } from './definition.ts';

export const CHECKS = ['accessibility', 'layout', 'performance'] as const;
export type Check = (typeof CHECKS)[number];

export const auditTools = {
  audit: pageTool({
    description:
      'Faults of the page as it is, worst first, with refs and fixes: axe-core; overflow, clipped or covered content; LCP, CLS, INP, long tasks, heavy requests.',
    capability: 'read',
    output: 'report',
    turn: 'exclusive',
    policy: { ...EVERYWHERE, permission: 'none', origin: 'frame' },
    input: { checks: z.array(z.enum(CHECKS)).optional(), selector: selector.optional(), offset, tab },
  }),
};
