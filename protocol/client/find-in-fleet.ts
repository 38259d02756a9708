// Connects a client to a workspace, on whichever host of the fleet holds it.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ErrorCode, type NatsConnection } from 'nats';
import { ignore } from '../abort.ts';
import type { Role } from '../bus.ts';
import { PortholeError, systemCodeOf } from '../errors.ts';
import {
  fleetName,
  fleetSubjects,
  memberStatus,
  MONITOR_INBOX,
  placeReply,
  rollCall,
  type MemberStatus,
} from '../fleet.ts';
import type { JoinRequest } from '../requests.ts';
import type { Connection } from './agent-session.ts';
import { ReliableStream } from '../transport/reliable-stream.ts';
import { connectCluster, jsonOf } from '../transport/cluster.ts';
import { connectOver } from './remote-agent.ts';
import type { Environment } from '../config/home.ts';
import { fleetIdOf } from '../config/ids.ts';
import { natsBus } from '../transport/nats-bus.ts';
import { systemClock } from '../transport/system-clock.ts';

/** A dead host's lease runs out well within this, even while the cluster elects a leader. */
const PLACE_TIMEOUT_MS = 25_000;
const REQUEST_TIMEOUT_MS = 2_000;
const OPEN_TIMEOUT_MS = 1_000;
const RETRY_DELAY_MS = 200;
/** "No responders" is retried: just after a NATS node dies, the hosts that used it have no subscriptions. */
const MAX_NO_RESPONDERS = 10;

const unavailable = (problem: string, advice: string) =>
  new PortholeError('HOST_UNAVAILABLE', `${problem}, and nothing was done. ${advice}`);
const noHost = () => unavailable('No host has joined this cluster', 'Run "porthole host" with its PORTHOLE_NATS_URL.');

function refusal(error: unknown, what: string): PortholeError | undefined {
  if (systemCodeOf(error) !== ErrorCode.PermissionsViolation.valueOf()) return undefined;
  const advice = 'Ask the cluster\'s operator for what "porthole fleet permissions" prints.';
  return new PortholeError('BLOCKED_BY_POLICY', `These NATS credentials may not ${what}. ${advice}`);
}

/**
 * Opens a stream to the workspace's host, placing the workspace on one if needed. Closing the stream closes its NATS
 * connection.
 */
export async function streamToWorkspace(env: Environment, role: Role, name: string): Promise<ReliableStream> {
  const nats = await connectCluster(env, fleetSubjects.inbox(role, fleetIdOf(name)));
  try {
    const stream = await place(nats, role, name);
    // Flush first, so that the host receives the stream's reset.
    const flushed = () => Promise.race([nats.flush(), sleep(OPEN_TIMEOUT_MS, undefined, { ref: false })]);
    const close = () => nats.close();
    return stream.once('close', () => void flushed().then(close, close));
  } catch (error) {
    await nats.close();
    throw error;
  }
}

async function place(nats: NatsConnection, role: Role, name: string): Promise<ReliableStream> {
  const workspace = fleetIdOf(name);
  const ask = () =>
    nats.request(fleetSubjects.place(role, workspace), JSON.stringify({ name }), { timeout: REQUEST_TIMEOUT_MS });
  let noResponders = 0;
  for (const deadline = Date.now() + PLACE_TIMEOUT_MS; Date.now() < deadline; await sleep(RETRY_DELAY_MS)) {
    const answer = await ask().then(jsonOf, (error: unknown) => {
      const hasNoResponders = systemCodeOf(error) === ErrorCode.NoResponders.valueOf();
      const failure =
        hasNoResponders && (noResponders += 1) >= MAX_NO_RESPONDERS ? noHost() : refusal(error, `use ${name}`);
      if (failure) throw failure;
    });
    const { revision, problem } = placeReply.safeParse(answer).data ?? {};
    if (problem) throw new PortholeError(problem.code, problem.message);
    const stream = revision && (await open(nats, role, workspace, revision));
    // Asking again makes a host that has had no heartbeat from the lease's holder start to time it out.
    if (stream) return stream.on('stall', () => void ask().catch(ignore));
  }
  throw unavailable(
    `No host took ${name} within ${PLACE_TIMEOUT_MS / 1000} s`,
    'Look at "porthole status", then call again.',
  );
}

/** Returns undefined if the lease's holder does not answer. */
async function open(nats: NatsConnection, role: Role, workspace: string, revision: number) {
  const [bus, id] = [natsBus(nats), randomBytes(12).toString('hex')];
  const subject = fleetSubjects.calls(role, workspace, revision, id);
  const stream = new ReliableStream(systemClock, (message) => bus.publish(subject, message));
  const unsubscribe = bus.subscribe(`${fleetSubjects.inbox(role, workspace)}.${id}`, (message) =>
    stream.receive(message),
  );
  stream.once('close', unsubscribe);
  const cancel = systemClock.after(OPEN_TIMEOUT_MS, () => stream.destroy());
  return (await stream.arrived().finally(cancel)) ? stream : undefined;
}

export async function connectFleetAgent(env: Environment, { settings, ...hello }: JoinRequest): Promise<Connection> {
  const workspace = fleetName(hello.workspace);
  const stream = await streamToWorkspace(env, 'agent', workspace);
  const connection = await connectOver(stream, {
    hello: { ...hello, workspace, loopbackOnly: settings.network === 'loopback' },
    unreachable: (reason) => unavailable(`The workspace's host went away (${reason})`, 'Call again.'),
  });
  // Checking liveness before each call lets a call that follows a host's death wait for the next host.
  return { ...connection, isAlive: () => stream.arrived() };
}

/** Returns the status of each host that answers. */
export async function fleetStatus(env: Environment): Promise<MemberStatus[]> {
  const nats = await connectCluster(env, MONITOR_INBOX);
  const ask = (term?: string) =>
    nats.request(fleetSubjects.status, JSON.stringify({ term }), { timeout: 2 * REQUEST_TIMEOUT_MS }).then(jsonOf);
  try {
    const members = await Promise.all(rollCall.parse(await ask()).terms.map(ask));
    return members.flatMap((member) => memberStatus.safeParse(member).data ?? []);
  } catch (error) {
    if (systemCodeOf(error) === ErrorCode.NoResponders.valueOf()) return [];
    throw refusal(error, "read the fleet's status") ?? unavailable('The fleet does not answer', 'Try again.');
  } finally {
    await nats.close();
  }
}
