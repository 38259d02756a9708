// The messages between the host and a remote agent: an untrusted agent on another machine, which reaches the host over a byte stream. Each
// message opens, or answers, a multiplexer channel (`mux.ts`).
import { z } from 'zod';
import { joinRequest } from './requests.ts';

/**
 * A workspace's name decides whose `localhost` it has, so no lost or damaged file can give a remote workspace the host's. A `guest:` is
 * authenticated by its credential, a `remote:` by the person's relay, and a `fleet:` by NATS.
 */
export const isRemote = (workspace: string): boolean => /^(guest|remote|fleet):/.test(workspace);

/** Whether a workspace belongs to an agent that reaches this host through the person's relay. */
export const isRelayed = (workspace: string): boolean => workspace.startsWith('remote:');

/** The part of `hello` that no version changes. */
export const helloVersion = z.object({ protocol: z.int(), version: z.string().max(40) });

/** Opens the remote agent's one channel, which then carries its RPC messages. The agent cannot choose settings, a browser or a model. */
export const hello = helloVersion.extend({
  ...joinRequest.omit({ settings: true, browser: true, model: true, opensWindow: true }).shape,
  secret: z.string().max(200).optional(),
  /** The agent may ask for less network access than its workspace's settings allow, never more. */
  loopbackOnly: z.boolean(),
});
export type Hello = z.infer<typeof hello>;

export const welcome = z.object({ workspace: z.string(), client: z.string() });

/** The requests for which the host opens a channel to the agent. A dial is accepted once it has connected. */
export const dialRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('resolve'), name: z.string() }),
  z.object({ type: z.literal('dial'), addresses: z.array(z.string()), port: z.int() }),
]);
export type DialRequest = z.infer<typeof dialRequest>;

export const resolved = z.object({ addresses: z.array(z.string().max(64)).max(256) });

/**
 * As the first line on the control socket, this turns the connection into a tunnel for a remote agent's stream (`carry` is the wire name).
 * With `vouchedAs`, the agent needs no credential, and the workspace that it names is `remote:VOUCHED_AS:NAME`.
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
