import { z } from 'zod';
import { isolation } from './settings.ts';

export const browserState = z.enum(['absent', 'installing', 'starting', 'running', 'suspended', 'stopping', 'failed']);
export type BrowserState = z.infer<typeof browserState>;

export const hostStatus = z.object({
  pid: z.int(),
  version: z.string(),
  /** By which a dev server on this machine is reached from its network. */
  lanAddress: z.string().nullable().default(null),
  workspaces: z.array(
    z.object({
      name: z.string(),
      /** What the journal calls it. */
      id: z.string(),
      state: browserState,
      isolation,
      tabs: z.int(),
      /** Those that are connected now. */
      sessions: z.int(),
    }),
  ),
  spare: z.enum(['none', 'starting', 'ready']),
});
export type HostStatus = z.infer<typeof hostStatus>;
