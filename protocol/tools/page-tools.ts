import type { z } from 'zod';
import { auditTools } from './audit-tools.ts';
import { emulationTools } from './emulation-tools.ts';
import { inputTools } from './input-tools.ts';
import { logTools } from './log-tools.ts';
import { navigationTools } from './navigation-tools.ts';
import { readingTools } from './reading-tools.ts';

/** The tools that run on one tab. */
export const pageTools = {
  ...navigationTools,
  ...readingTools,
  ...inputTools,
  ...emulationTools,
  ...logTools,
  ...auditTools,
};

export type PageToolName = keyof typeof pageTools;
export type PageArgs<Name extends PageToolName> = z.infer<(typeof pageTools)[Name]['input']>;
export type PageCall<Names extends PageToolName = PageToolName> = {
  [Name in Names]: { tool: Name; args: PageArgs<Name> };
}[Names];
