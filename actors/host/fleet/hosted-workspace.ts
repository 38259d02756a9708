import type { Duplex } from 'node:stream';
import type { NatsConnection, Subscription } from 'nats';
import { ignore } from '../../../protocol/abort.ts';
import type { Role } from '../../../protocol/bus.ts';
import { PortholeError } from '../../../protocol/errors.ts';
import { fleetSubjects } from '../../../protocol/fleet.ts';
import { ReliableStream } from '../../../protocol/transport/reliable-stream.ts';
import { fleetIdOf } from '../../../protocol/config/ids.ts';
import { natsBus } from '../../../protocol/transport/nats-bus.ts';
import type { GatewayDeps } from '../gateway/gateway-deps.ts';
import type { Supervisor } from '../supervisor/supervisor.ts';
import type { Authorizer } from '../remote/remote-agents.ts';
import type { HostedWorkspace } from './placements.ts';

const MAX_STREAMS = 128;

export interface FleetDeps {
  nats: NatsConnection;
  supervisor: Supervisor;
  serveAgent(stream: Duplex, authorizer: Authorizer): void;
  gatewayDeps: () => Promise<GatewayDeps>;
}

/** One workspace under one lease. Subscribes only to the subject that names the lease's revision. */
export class NatsHostedWorkspace implements HostedWorkspace {
  readonly #id: string;
  readonly #streams = new Map<string, ReliableStream>();
  readonly #subscription: Subscription;

  constructor(
    private readonly deps: FleetDeps,
    private readonly name: string,
    revision: number,
    private readonly isHeld: () => boolean,
  ) {
    this.#id = fleetIdOf(name);
    this.#subscription = deps.nats.subscribe(fleetSubjects.calls('*', this.#id, revision, '*'), {
      callback: (error, message) => {
        const [role, , , stream = ''] = error ? [] : message.subject.split('.').slice(-4);
        if (role === 'agent' || role === 'person') this.#receive(role, stream, message.data);
      },
    });
  }

  /** Kept sign-ins are in this host's home, so their workspace stays for as long as the host does. */
  get isVacant(): boolean {
    const workspace = this.deps.supervisor.workspaces.get(this.name);
    return this.#streams.size === 0 && !workspace?.vm.state.context.browser && !workspace?.model.keepsProfile;
  }

  get isBusy(): boolean {
    const vm = this.deps.supervisor.workspaces.get(this.name)?.vm.state;
    return Boolean(vm?.context.browser) && !vm?.matches({ running: { idle: 'suspended' } });
  }

  disconnect(): void {
    for (const stream of this.#streams.values()) stream.destroy();
  }

  end(): void {
    this.disconnect();
    this.#subscription.unsubscribe();
    this.deps.supervisor.evict(this.name).catch(ignore);
  }

  #receive(role: Role, id: string, message: Uint8Array): void {
    const { nats, supervisor } = this.deps;
    const inbox = `${fleetSubjects.inbox(role, this.#id)}.${id}`;
    const send = (reply: Uint8Array) => natsBus(nats).publish(inbox, reply);
    if (!this.isHeld()) this.disconnect();
    const known = this.#streams.get(inbox);
    if (known) return known.receive(message);

    if (!ReliableStream.opens(message) || !this.isHeld() || this.#streams.size >= MAX_STREAMS) {
      const refusal = ReliableStream.refusalOf(message);
      return refusal && send(refusal);
    }
    const stream = new ReliableStream(supervisor.runtime.clock, send).once('close', () => this.#streams.delete(inbox));
    this.#streams.set(inbox, stream);
    stream.receive(message);
    if (role === 'person') return void this.#servePerson(stream).catch(() => stream.destroy());
    this.deps.serveAgent(stream, { workspaceFor: () => this.name, restrict: () => this.#requireLease() });
  }

  async #servePerson(stream: Duplex): Promise<void> {
    const [{ serveViewer }, deps] = await Promise.all([import('./viewer-session.ts'), this.deps.gatewayDeps()]);
    if (!stream.destroyed) serveViewer(stream, deps, this.name);
  }

  #requireLease(): void {
    if (this.isHeld()) return;
    throw new PortholeError(
      'HOST_UNAVAILABLE',
      'This host no longer holds the workspace, and nothing was done. Call again.',
    );
  }
}
