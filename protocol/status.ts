import { z } from 'zod';
import { isolation } from './settings.ts';

export const browserState = z.enum(['absent', 'installing', 'starting', 'running', 'suspended', 'stopping', 'failed']);
export type BrowserState = z.infer<typeof browserState>;

export const journalStatus = z.object({
  /** `memory` if the disk was full or failing. The journal then ends with its host. */
  storage: z.enum(['disk', 'memory']),
  /** The folder of a damaged journal that was set aside. */
  damaged: z.string().nullable(),
});
export type JournalStatus = z.infer<typeof journalStatus>;

export const hostStatus = z.object({
  pid: z.int(),
  version: z.string(),
  /** The address at which the local network reaches a dev server on this machine. */
  lanAddress: z.string().nullable().default(null),
  workspaces: z.array(
    z.object({
      name: z.string(),
      /** The workspace's id in the journal. */
      id: z.string(),
      state: browserState,
      isolation,
      tabs: z.int(),
      /** The number of connected sessions. */
      sessions: z.int(),
      /** Only for the person's own browser, whose `state` is `running` just while a tab is lent. */
      isExtensionConnected: z.boolean().optional(),
    }),
  ),
  spare: z.enum(['none', 'starting', 'ready']),
  /** Absent on a fleet's host, whose journal is the cluster's. */
  journal: journalStatus.optional(),
});
export type HostStatus = z.infer<typeof hostStatus>;
