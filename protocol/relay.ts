// A relay is one byte stream between a desktop and a remote machine. The remote end greets in a line of JSON, and then
// opens a channel of `wire/mux.ts` for each of its agents. What is on a channel is a far agent's stream: see `far.ts`.
import { z } from 'zod';

/** No version changes this. */
export const relayGreeting = z.object({
  porthole: z.literal('relay'),
  protocol: z.int(),
  version: z.string().max(40),
  /** Another desktop's relay serves that machine, so this end is about to hang up. */
  isTaken: z.boolean(),
});
export type RelayGreeting = z.infer<typeof relayGreeting>;
