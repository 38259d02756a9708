// The messages between hosts, agents and people on a NATS cluster.
import { z } from 'zod';
import type { Role } from './bus.ts';
import { problemReply } from './control-messages.ts';
import { hostStatus } from './status.ts';

const ROOT = 'porthole.fleet';
export const LEASE_BUCKET = 'porthole-leases';

/** `workspace` is an id. The subject identifies the sender's role, the workspace and the lease. */
export const fleetSubjects = {
  place: (role: Role | '*', workspace: string) => `${ROOT}.place.${role}.${workspace}`,
  calls: (role: Role | '*', workspace: string, revision: number | '*', stream: string) =>
    `${ROOT}.calls.${role}.${workspace}.${revision}.${stream}`,
  /** The prefix of the subjects on which a client receives. */
  inbox: (role: Role | 'monitor', workspace: string) => `${ROOT}.inbox.${role}.${workspace}`,
  status: `${ROOT}.status`,
  // The rest are between hosts.
  take: `${ROOT}.take`,
  alive: `${ROOT}.alive`,
  host: (term: string) => `${ROOT}.host.${term}`,
};

export const MONITOR_INBOX = fleetSubjects.inbox('monitor', 'all');

/** What the cluster's operator should allow each kind of user. `workspace` is an id, or `*` for all of them. */
export function fleetPermissions(workspace: string) {
  const client = (role: Role) => ({
    publish: [fleetSubjects.place(role, workspace), fleetSubjects.calls(role, workspace, '*', '*')],
    subscribe: [`${fleetSubjects.inbox(role, workspace)}.>`],
  });
  return {
    host: {
      publish: ['porthole.>', `$KV.${LEASE_BUCKET}.>`, '$JS.API.>', '_INBOX.>'],
      subscribe: ['porthole.>', '_INBOX.>'],
    },
    agent: client('agent'),
    person: client('person'),
    monitor: { publish: [fleetSubjects.status], subscribe: [`${MONITOR_INBOX}.>`] },
  };
}

/** The prefix marks the workspace as remote: its `localhost` is its agent's machine, and never its host's. */
export const fleetName = (workspace: string): string =>
  workspace.startsWith('fleet:') ? workspace : `fleet:${workspace}`;

export const placeRequest = z.object({ name: z.string().startsWith('fleet:').max(4_096) });

/** A reply with neither field means that the client should retry. */
export const placeReply = z.object({ revision: z.int().optional(), problem: problemReply.shape.problem.optional() });
export type PlaceReply = z.infer<typeof placeReply>;

export const aliveNotice = z.object({ term: z.string().regex(/^\w{1,40}$/), revision: z.int() });

export const memberStatus = hostStatus.extend({
  name: z.string(),
  /** A `lapsed` host cannot renew its lease, and serves nothing until it can. */
  state: z.enum(['serving', 'draining', 'lapsed']),
  capacity: z.int(),
  placed: z.int(),
});
export type MemberStatus = z.infer<typeof memberStatus>;

/** The terms of the hosts that have renewed their leases recently. */
export const rollCall = z.object({ terms: z.array(aliveNotice.shape.term) });

/** The channel types on a person's stream. `visit` is the handshake, with the port at which their browser finds the gateway. */
export const viewerRequest = z.discriminatedUnion('type', [
  z.object({ type: z.literal('visit'), protocol: z.int(), port: z.int().min(1).max(65_535) }),
  z.object({ type: z.literal('ask'), request: z.unknown() }),
  z.object({ type: z.enum(['events', 'connection']) }),
]);
export type ViewerRequest = z.infer<typeof viewerRequest>;
