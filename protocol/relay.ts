// A relay is one byte stream between a desktop and a remote machine. The remote end sends a greeting as a line of JSON, and then opens a
// multiplexer channel (`mux.ts`) for each of its agents. Each channel tunnels a remote agent's stream: see `remote.ts`.
import { z } from 'zod';

/** The greeting's format is the same in every version. */
export const relayGreeting = z.object({
  porthole: z.literal('relay'),
  protocol: z.int(),
  version: z.string().max(40),
  /** Another desktop's relay serves that machine, so this end is about to disconnect. */
  isTaken: z.boolean(),
});
export type RelayGreeting = z.infer<typeof relayGreeting>;
