import { BoundedMap } from '../../protocol/bounded-map.ts';
import { idOf } from '../../protocol/config/ids.ts';
import type { EventOf, Loss } from '../../protocol/events.ts';
import type { JoinRequest } from '../../protocol/requests.ts';
import { spawnPanel } from '../panel/panel.ts';
import { Mutex } from '../runtime/mutex.ts';
import type { Supervised } from '../runtime/system.ts';
import { joiningEvents } from './resuming.ts';
import type { Workspace } from './workspace.ts';

/** Sessions that are not connected are forgotten, oldest first, beyond this many. */
const MAX_ABSENT_SESSIONS = 32;
const MAX_REMEMBERED_LOSSES = 100;

/** The part of a session that cannot be in the journaled model: its names, and its live objects. */
export interface SessionHandle {
  name: string;
  agent: string | undefined;
  panel: Supervised<'panel'>;
  /** Keeps the session's calls in order until each has reached its tab. */
  callOrder: Mutex;
  /** The last warning of each kind that the session was given, so that none is repeated. */
  warned: Map<string, string | undefined>;
  /** Whether the app has shown this session or its request, or was launched for it. */
  hasHadWindow: boolean;
}

/** A workspace's sessions, as they join, leave and are forgotten. */
export class Roster {
  readonly #sessions = new Map<string, SessionHandle>();
  readonly sessions: ReadonlyMap<string, SessionHandle> = this.#sessions;
  readonly #pastLosses = new BoundedMap<string, Loss>(MAX_REMEMBERED_LOSSES);

  constructor(private readonly workspace: Workspace) {}

  /** Remembers why a browser went, for a session that was forgotten and comes back. */
  noteLoss(browser: string, loss: Loss): void {
    this.#pastLosses.set(browser, loss);
  }

  /** Returns the session's id. */
  join({ session: name, durable, agent, memo }: Omit<JoinRequest, 'workspace' | 'settings'>): string {
    const session = idOf('s', name);
    const known = this.#sessions.get(session);
    if (known) known.agent = agent ?? known.agent;
    else
      this.#sessions.set(session, {
        name,
        agent,
        panel: this.#spawnPanel(session),
        callOrder: new Mutex(),
        warned: new Map(),
        hasHadWindow: false,
      });
    if (memo) this.workspace.refs.skipTo(memo.refsReserved);
    const lossOf = (browser: string) => this.#pastLosses.get(browser);
    for (const event of joiningEvents(this.workspace.model, { session, durable, memo }, lossOf))
      this.workspace.record(event);
    return session;
  }

  leave(session: string): void {
    this.#release({ type: 'session.left', session });
    const { connections, durable } = this.workspace.model.sessions[session] ?? {};
    if (!connections && !durable) this.#abandonRequests(session);
    // Forgetting the focused session would hide its panel.
    const inUse = this.workspace.attention.isBusy ? this.workspace.presence.state.context.focused : null;
    const absent = Object.entries(this.workspace.model.sessions).filter(
      ([id, each]) => each.connections === 0 && id !== inUse,
    );
    for (const [oldest] of absent.slice(0, -MAX_ABSENT_SESSIONS)) this.#forget(oldest);
  }

  #spawnPanel(session: string): Supervised<'panel'> {
    const { id, source, vm } = this.workspace;
    const specToShow = async () => (source.isShownInPanel ? source.specFor(this.workspace.settings) : undefined);
    return spawnPanel(this.workspace.runtime, { workspace: id, session, vm, specToShow });
  }

  /** Ends what was waiting between the person and a session that will not call again. */
  #abandonRequests(session: string): void {
    this.workspace.handoffs.withdraw(session);
    for (const { step } of this.workspace.notes.waitingFor(session))
      this.workspace.notes.settle(step.n, 'undeliverable');
  }

  #forget(session: string): void {
    const { events } = this.workspace.runtime;
    this.#abandonRequests(session);
    this.#release({ type: 'session.forgotten', session });
    events.send('stage', this.workspace.id, { type: 'session.forgotten', session });
    this.#sessions.get(session)?.panel.end();
    this.#sessions.delete(session);
    this.workspace.routes.forget(session);
  }

  /** Records an event by which a session may give up its tabs. The person's tabs never count as abandoned. */
  #release(event: Extract<EventOf<'workspace'>, { type: 'session.left' | 'session.forgotten' }>): void {
    const owned = this.workspace.model.tabs.filter(({ owner, isClaimed }) => owner === event.session && !isClaimed);
    this.workspace.record(event);
    if (this.workspace.source.keepsPagesOpen) return;
    for (const { id, owner } of this.workspace.model.tabs)
      if (!owner && owned.some((tab) => tab.id === id)) this.workspace.record({ type: 'tab.abandoned', tab: id });
  }
}
