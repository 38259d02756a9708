import { ErrorCode, type Msg, type Subscription } from 'nats';
import { ignore } from '../../../protocol/abort.ts';
import { systemCodeOf } from '../../../protocol/errors.ts';
import {
  aliveNotice,
  fleetSubjects,
  MONITOR_INBOX,
  placeReply,
  placeRequest,
  type MemberStatus,
  type PlaceReply,
} from '../../../protocol/fleet.ts';
import { jsonOf } from '../../../protocol/transport/cluster.ts';
import { fleetIdOf } from '../../../protocol/config/ids.ts';
import { natsBus } from '../../../protocol/transport/nats-bus.ts';
import { statusOf } from '../supervisor/status.ts';
import type { Cluster } from './cluster.ts';
import { Placements } from './placements.ts';
import { NatsHostedWorkspace, type FleetDeps } from './hosted-workspace.ts';

const QUEUE = 'porthole-hosts';
const ASK_TIMEOUT_MS = 1_500;
const MAX_OPEN_REQUESTS = 1_024;
/** A status must fit in one message. */
const MAX_LISTED_CHARS = 500_000;

const FULL: PlaceReply = {
  problem: {
    code: 'LIMIT_REACHED',
    message: 'No host of the fleet has room for this workspace. Add a host, or call again later.',
  },
};

interface MemberOptions extends Omit<FleetDeps, 'nats'> {
  cluster: Cluster;
  capacity: number;
  onDrained(): void;
}

/** A host's membership of a fleet. Any host can locate a workspace, and any host with room can take an unplaced one. */
export class Member {
  readonly #placements: Placements;
  readonly #subscriptions: Subscription[];
  #taking: Subscription | undefined;
  #openRequests = 0;

  constructor(private readonly options: MemberOptions) {
    const { cluster, supervisor, capacity } = options;
    const { nats } = cluster;
    this.#placements = new Placements(supervisor.runtime, cluster.kvStore, {
      capacity,
      announce: (term, revision) =>
        natsBus(nats).publish(fleetSubjects.alive, Buffer.from(JSON.stringify({ term, revision }))),
      open: (name, revision, isHeld) => new NatsHostedWorkspace({ ...options, nats }, name, revision, isHeld),
      roomChanged: (hasRoom) => {
        this.#taking?.unsubscribe();
        this.#taking = hasRoom ? this.#answer(fleetSubjects.take, QUEUE, (message) => this.#take(message)) : undefined;
      },
      leave: () => options.onDrained(),
    });
    this.#subscriptions = [
      this.#answer(fleetSubjects.place('*', '*'), QUEUE, (message) => this.#place(message)),
      this.#answer(fleetSubjects.status, QUEUE, (message) => this.#monitor(message)),
      this.#answer(fleetSubjects.host('*'), undefined, async ({ subject }) =>
        subject === fleetSubjects.host(this.#placements.lease.term) ? this.status() : undefined,
      ),
      this.#answer(fleetSubjects.alive, undefined, (message) => {
        const { term, revision } = aliveNotice.parse(jsonOf(message));
        this.#placements.lease.recordRenewal(term, revision);
        return undefined;
      }),
    ];
  }

  get state(): MemberStatus['state'] {
    const { isHeld, isDraining } = this.#placements.lease;
    return !isHeld ? 'lapsed' : isDraining ? 'draining' : 'serving';
  }

  get load(): Pick<MemberStatus, 'capacity' | 'placed'> {
    return { capacity: this.options.capacity, placed: this.#placements.size };
  }

  async status(): Promise<MemberStatus> {
    const status = await statusOf(this.options.supervisor);
    let chars = 0;
    const workspaces = status.workspaces.filter((each) => (chars += JSON.stringify(each).length) < MAX_LISTED_CHARS);
    return { ...status, ...this.load, workspaces, name: this.options.cluster.name, state: this.state };
  }

  drain(): void {
    this.#placements.lease.send('drain.requested');
  }

  async close(): Promise<void> {
    for (const subscription of [...this.#subscriptions, this.#taking]) subscription?.unsubscribe();
    await this.#placements.close();
  }

  /** A request that cannot be answered now gets `{}`, and its sender retries. */
  #answer(subject: string, queue: string | undefined, answer: (message: Msg) => Promise<unknown> | undefined) {
    const respond = async (message: Msg) => {
      this.#openRequests += 1;
      const reply = await (async () => answer(message))().catch(() => ({}));
      this.#openRequests -= 1;
      if (reply !== undefined) message.respond(JSON.stringify(reply));
    };
    return this.options.cluster.nats.subscribe(subject, {
      queue,
      callback: (error, message) => {
        if (!error && this.#openRequests < MAX_OPEN_REQUESTS && isReplySubjectAllowed(message))
          respond(message).catch(ignore);
      },
    });
  }

  async #place(message: Msg): Promise<PlaceReply> {
    const { name } = placeRequest.parse(jsonOf(message));
    if (!message.subject.endsWith(`.${fleetIdOf(name)}`)) return {};
    const revision = await this.#placements.find(name);
    if (revision) return { revision };
    return this.#ask(fleetSubjects.take, { name }).then(
      (reply) => placeReply.parse(reply),
      // A host whose lease has lapsed cannot distinguish a full fleet from a brief outage.
      (error: unknown) =>
        systemCodeOf(error) === ErrorCode.NoResponders.valueOf() && this.state !== 'lapsed' ? FULL : {},
    );
  }

  async #take(message: Msg): Promise<PlaceReply> {
    return { revision: await this.#placements.take(placeRequest.parse(jsonOf(message)).name) };
  }

  async #monitor(message: Msg): Promise<unknown> {
    const term = aliveNotice.pick({ term: true }).safeParse(jsonOf(message)).data?.term;
    return term ? this.#ask(fleetSubjects.host(term), {}) : { terms: this.#placements.lease.livingTerms };
  }

  async #ask(subject: string, question: object): Promise<unknown> {
    return jsonOf(
      await this.options.cluster.nats.request(subject, JSON.stringify(question), { timeout: ASK_TIMEOUT_MS }),
    );
  }
}

/** NATS lets a client name any reply subject. A client must not make a host publish where the client itself may not. */
function isReplySubjectAllowed({ subject, reply = '' }: Msg): boolean {
  if (subject === fleetSubjects.status) return reply.startsWith(`${MONITOR_INBOX}.`);
  const [role, workspace = ''] = subject.split('.').slice(-2);
  if (!subject.startsWith(fleetSubjects.place('*', '').slice(0, -2))) return true;
  return (role === 'agent' || role === 'person') && reply.startsWith(`${fleetSubjects.inbox(role, workspace)}.`);
}
