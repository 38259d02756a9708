// What an agent's shim and the host ask of each other.
import { z } from 'zod';
import { id, loss } from './events.ts';
import { MAX_FOLDER_FILES } from './agent-files.ts';
import { verdict } from './grants.ts';
import { toolResult } from './result.ts';
import { modelSettings, sessionSettings } from './settings.ts';
import type { CallDetails } from './steps.ts';

/**
 * The state that a session needs after losing its connection, or its host and journal. The shim keeps it and sends it back, under the wire
 * name `memo`.
 */
export const resumeState = z.object({
  /** Whether the session has a page, or has lost one. A guest's old shim sends back none of the optional keys but `tab`. */
  hadPage: z.boolean(),
  refsReserved: z.int().min(0),
  tab: id.optional(),
  /** The browser that the session has used, while that is running. */
  browser: id.optional(),
  /** Why its page is gone, until it opens another. A newer host may know more reasons than this shim. */
  pageLost: loss.optional().catch(undefined),
  /** Whether it has had the notice of that loss. */
  isTold: z.boolean().optional(),
});
export type ResumeState = z.infer<typeof resumeState>;

const name = z.string().min(1).max(4_096);

export const joinRequest = z.object({
  workspace: name,
  session: name,
  /** A durable session keeps its tab between connections, as `porthole call` needs. */
  durable: z.boolean(),
  /** The agent's name, as shown to the person. */
  agent: z.string().max(100).optional(),
  settings: sessionSettings,
  /** Asks for the person's own browser, in place of the workspace's. */
  browser: z.literal('mine').optional(),
  /** The model for this agent's tasks. Ignored unless the agent is on the host's machine. */
  model: modelSettings.optional(),
  /** When this shim will open the app's window, if the host asks. Absent if it never does, or has no desktop. */
  opensWindow: z.enum(['needed', 'always']).optional(),
  memo: resumeState.optional(),
});
export type JoinRequest = z.infer<typeof joinRequest>;

export const callRequest = z.object({
  tool: z.string(),
  args: z.unknown().optional(),
  wantsDetails: z.boolean().optional(),
});
export type CallRequest = z.infer<typeof callRequest>;
export const callReply = z.object({
  result: toolResult,
  memo: resumeState,
  details: z.custom<CallDetails>().optional(),
});

/** `stream` names bytes that the other end offers. */
export const fileRequest = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('read'),
    path: z.string(),
    page: z.string().optional(),
    isCredentials: z.boolean().optional(),
  }),
  z.object({ type: z.literal('list'), path: z.string() }),
  // Credentials have a type of their own, which a guest's old shim refuses. It would ignore a flag, and let anyone read them.
  z.object({
    type: z.enum(['save', 'saveCredentials']),
    path: z.string(),
    stream: z.int(),
    overwrite: z.boolean().optional(),
  }),
  z.object({ type: z.literal('keepDownload'), name: z.string(), stream: z.int() }),
  z.object({ type: z.literal('hasDownload'), path: z.string() }),
]);
export type FileRequest = z.infer<typeof fileRequest>;

/** The host asks the agent's client to prompt the person for a permission. A reply with no answer means that the client could not. */
export const elicitation = z.object({ type: z.literal('elicit'), question: z.string() });
export const elicited = z.object({ answer: verdict.optional() });

/** The host asks the shim to open the app's window, as only the shim knows its person's desktop. */
export const windowRequest = z.object({ type: z.literal('openWindow') });
export const windowReply = z.object({ isStarted: z.boolean() });

export const readReply = z.object({ path: z.string(), stream: z.int() });
export const listReply = z.object({
  name: z.string(),
  files: z.array(z.string()).max(MAX_FOLDER_FILES),
  skipped: z.int(),
});
export const existsReply = z.object({ exists: z.boolean() });
export const writeReply = z.object({ path: z.string() });
