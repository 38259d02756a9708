// What an agent's shim and the host ask of each other.
import { z } from 'zod';
import { id } from './events.ts';
import { verdict } from './grants.ts';
import { toolResult } from './result.ts';
import { modelSettings, sessionSettings } from './settings.ts';

/** What a session must still know after its link, or its host and journal, were lost. The shim hands it back. */
export const resumeState = z.object({ hadPage: z.boolean(), refsReserved: z.int().min(0), tab: id.optional() });
export type ResumeState = z.infer<typeof resumeState>;

const name = z.string().min(1).max(4_096);

export const joinRequest = z.object({
  workspace: name,
  session: name,
  /** A durable session keeps its tab between connections, as `porthole call` needs. */
  durable: z.boolean(),
  /** What to call this agent in front of the person. */
  agent: z.string().max(100).optional(),
  settings: sessionSettings,
  /** Asks for the person's own browser, in place of the workspace's. */
  browser: z.literal('mine').optional(),
  /** For its tasks. Only that of an agent on the host's machine is used. */
  model: modelSettings.optional(),
  memo: resumeState.optional(),
});
export type JoinRequest = z.infer<typeof joinRequest>;

export const callRequest = z.object({ tool: z.string(), args: z.unknown().optional() });
export const callReply = z.object({ result: toolResult, memo: resumeState });

/** `stream` names bytes that the other end offers. */
export const fileRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('read'), path: z.string() }),
  z.object({ type: z.literal('save'), path: z.string(), stream: z.int() }),
  z.object({ type: z.literal('keepDownload'), name: z.string(), stream: z.int() }),
]);
export type FileRequest = z.infer<typeof fileRequest>;

/** The host asks the agent's client to put a permission to the person. No answer means that it could not. */
export const elicitation = z.object({ type: z.literal('elicit'), question: z.string() });
export const elicited = z.object({ answer: verdict.optional() });

export const readReply = z.object({ path: z.string(), stream: z.int() });
export const writeReply = z.object({ path: z.string() });
