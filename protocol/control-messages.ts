// The control socket is in the home folder. It serves as the host's lock, issues credentials for the bus, and by closing lets each end
// detect that the other has gone. Its messages are JSON Lines.
import { z } from 'zod';
import { errorCode } from './errors.ts';
import { joinRequest, type CallRequest } from './requests.ts';

/** Incremented on an incompatible change between shim and host. `greeting` and `stop` never change. */
export const PROTOCOL = 1;

export const greeting = z.object({
  protocol: z.int(),
  version: z.string(),
  pid: z.int(),
  /** Whether the host runs inside a host app, whose process continues after the host stops. */
  embedded: z.boolean(),
});
export type Greeting = z.infer<typeof greeting>;

export const controlRequest = z.discriminatedUnion('type', [
  /** With `ifIdle`, only a host that a shim started, and that has no client and no browser, stops. */
  z.object({ type: z.literal('stop'), ifIdle: z.boolean().optional() }),
  z.object({ type: z.literal('ping') }),
  z.object({ type: z.literal('status') }),
  /** `introduction` is the wire name of the join request. The session lasts until this connection closes. */
  z.object({ type: z.literal('agent'), introduction: joinRequest }),
  /** What the person has confirmed at the command line. Answered once the old browser has gone. */
  z.object({ type: z.literal('signIns'), workspace: z.string(), change: z.enum(['keep', 'stopKeeping', 'forget']) }),
  /** A host of a fleet hands its workspaces over, and then stops. */
  z.object({ type: z.literal('drain') }),
  /** The pairing key has been replaced. */
  z.object({ type: z.literal('pairingKey') }),
  /** The guest registry has changed. */
  z.object({ type: z.literal('guests') }),
  /** The host stays until this connection closes. */
  z.object({ type: z.literal('hostApp') }),
  /** A request of the embedding API, answered with `{value}`. */
  z.object({ type: z.literal('embedding'), request: z.unknown() }),
  /** Answered with `{}`, and then with one `{event}` for each event of the embedding API. */
  z.object({ type: z.literal('events') }),
  /** Answered with one `{line}` for each record, and then `{}`. */
  z.object({ type: z.literal('journal'), stream: z.enum(['lifecycle', 'activity']), follow: z.boolean() }),
]);
export type ControlRequest = z.infer<typeof controlRequest>;

/**
 * As a connection's first line, from `porthole call`. A host that takes it answers with a `ShellAdmission`, and the socket
 * then carries the session's RPC messages. Any other answer, or none, means that nothing was done.
 */
export const shellCall = z.object({
  type: z.literal('shellCall'),
  version: z.string(),
  /** The command line, after `call`. */
  words: z.array(z.string()),
  /** The real path of the command's folder, and how the command sees it (`config/folder-view.ts`). */
  start: z.string(),
  view: z.string(),
  env: z.record(z.string(), z.string().optional()),
  hasDesktop: z.boolean(),
});
export type ShellCall = z.infer<typeof shellCall>;

export interface ShellAdmission {
  workspace: string;
  client: string;
  request: CallRequest;
}

export const problemReply = z.object({ problem: z.object({ code: errorCode, message: z.string() }) });
export const stopReply = z.object({ stopping: z.boolean() });
export const valueReply = z.object({ value: z.unknown().optional() });
export const journalReply = z.object({ line: z.string().optional() });

export const credential = z.object({ url: z.string(), user: z.string(), password: z.string() });
export type Credential = z.infer<typeof credential>;

export const admissionReply = z.object({ credential, workspace: z.string(), client: z.string() });
