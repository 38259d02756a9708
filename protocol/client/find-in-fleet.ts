// A client's way to a workspace, on whichever host of the fleet holds it.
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
const ASK_TIMEOUT_MS = 2_000;
const OPEN_TIMEOUT_MS = 1_000;
const PAUSE_MS = 200;
/** For a moment after a node has gone, its clients are subscribed nowhere. */
const MAX_ASKS_OF_NOBODY = 10;

const unavailable = (problem: string, advice: string) =>
  new PortholeError('HOST_UNAVAILABLE', `${problem}, and nothing was done. ${advice}`);
const noHost = () => unavailable('No host has joined this cluster', 'Run "porthole host" with its PORTHOLE_NATS_URL.');

function refusal(error: unknown, what: string): PortholeError | undefined {
  if (systemCodeOf(error) !== ErrorCode.PermissionsViolation.valueOf()) return undefined;
  const advice = 'Ask the cluster\'s operator for what "porthole fleet permissions" prints.';
  return new PortholeError('BLOCKED_BY_POLICY', `These NATS credentials may not ${what}. ${advice}`);
}

/** A stream to the host that holds this workspace, which is placed if none does. Its end closes its connection. */
export async function streamToWorkspace(env: Environment, role: Role, name: string): Promise<ReliableStream> {
  const nats = await connectCluster(env, fleetSubjects.inbox(role, fleetIdOf(name)));
  try {
    const stream = await place(nats, role, name);
    // The flush lets the host hear of the end.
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
    nats.request(fleetSubjects.place(role, workspace), JSON.stringify({ name }), { timeout: ASK_TIMEOUT_MS });
  let asksOfNobody = 0;
  for (const deadline = Date.now() + PLACE_TIMEOUT_MS; Date.now() < deadline; await sleep(PAUSE_MS)) {
    const answer = await ask().then(jsonOf, (error: unknown) => {
      const isNobody = systemCodeOf(error) === ErrorCode.NoResponders.valueOf();
      const failure = isNobody && (asksOfNobody += 1) >= MAX_ASKS_OF_NOBODY ? noHost() : refusal(error, `use ${name}`);
      if (failure) throw failure;
    });
    const { revision, problem } = placeReply.safeParse(answer).data ?? {};
    if (problem) throw new PortholeError(problem.code, problem.message);
    const stream = revision && (await open(nats, role, workspace, revision));
    // A host that has never heard from the holder begins to time its silence when it is asked.
    if (stream) return stream.on('stall', () => void ask().catch(ignore));
  }
  throw unavailable(
    `No host took ${name} within ${PLACE_TIMEOUT_MS / 1000} s`,
    'Look at "porthole status", then call again.',
  );
}

/** Gives nothing if the lease's holder does not answer. */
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
  // A call is sent only to a host that is there, so one that comes after a host's death waits for the next host.
  return { ...connection, isAlive: () => stream.arrived() };
}

/** Each host that answers. */
export async function fleetStatus(env: Environment): Promise<MemberStatus[]> {
  const nats = await connectCluster(env, MONITOR_INBOX);
  const ask = (term?: string) =>
    nats.request(fleetSubjects.status, JSON.stringify({ term }), { timeout: 2 * ASK_TIMEOUT_MS }).then(jsonOf);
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
