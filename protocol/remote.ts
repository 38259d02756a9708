// What passes between the host and a far agent: one on another machine, which reaches the host over a byte stream and
// is not trusted. Each of these opens, or answers, a channel of `wire/mux.ts`.
import { z } from 'zod';
import { joinRequest } from './requests.ts';

/**
 * The name says whose `localhost` a workspace has, so no file that is lost or damaged can give a far one the host's.
 * A `guest:` is admitted by its credential, a `remote:` on the word of the person's relay, and a `fleet:` by NATS.
 */
export const isRemote = (workspace: string): boolean => /^(guest|remote|fleet):/.test(workspace);

/** Whether a workspace belongs to an agent that reaches this host through the person's relay. */
export const isRelayed = (workspace: string): boolean => workspace.startsWith('remote:');

/** The part of `hello` that no version changes. */
export const helloVersion = z.object({ protocol: z.int(), version: z.string().max(40) });

/** Opens the far agent's one channel, which then carries the messages of its link. It chooses no settings, browser or model. */
export const hello = helloVersion.extend({
  ...joinRequest.omit({ settings: true, browser: true, model: true }).shape,
  secret: z.string().max(200).optional(),
  /** It may ask to reach less than its workspace's settings allow, never more. */
  loopbackOnly: z.boolean(),
});
export type Hello = z.infer<typeof hello>;

export const welcome = z.object({ workspace: z.string(), client: z.string() });

/** What the host opens channels for. A dial is accepted once it has connected. */
export const dialRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('resolve'), name: z.string() }),
  z.object({ type: z.literal('dial'), addresses: z.array(z.string()), port: z.int() }),
]);
export type DialRequest = z.infer<typeof dialRequest>;

export const resolved = z.object({ addresses: z.array(z.string().max(64)).max(256) });

/**
 * As the first line at the door, this makes the rest of the connection a far agent's stream. With `vouchedAs`, the
 * agent needs no credential, and the workspace that it names is `remote:VOUCHED_AS:NAME`.
 */
export const tunnelRequest = z.object({
  type: z.literal('carry'),
  vouchedAs: z.string().max(200).optional(),
  /** The person lends that machine their own browser. */
  browser: joinRequest.shape.browser,
});
export type TunnelRequest = z.infer<typeof tunnelRequest>;

/** `credential.json`, in the folder that a guest mounts. */
export const guestCredential = z.object({ version: z.literal(1), workspace: z.string(), secret: z.string() });

export const GUEST_FILES = { shim: 'porthole-guest.mjs', credential: 'credential.json', socket: 'host.sock' } as const;
