import { Listeners, until } from '../runtime/listeners.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Attention, PersonRequest, RequestEnding } from './attention.ts';

export interface HandoffOutcome {
  ending: RequestEnding | 'tabGone';
  /** Where the person ended up: the request's own tab, or one of its pop-ups. */
  tab: string;
}

interface Handoff extends PersonRequest {
  outcome?: HandoffOutcome & { at: number };
}

interface HandoffsOptions {
  workspace: string;
  attention: Attention;
  /** The tab on show if that is this tab or descends from it, or else this tab. */
  endedUpFrom: (tab: string) => string;
}

/**
 * Each session's request that the person take over. A request outlasts the calls that wait for it, as an agent calls
 * again for as long as the person needs.
 */
export class Handoffs {
  readonly #bySession = new Map<string, Handoff>();
  readonly #changes = new Listeners();

  constructor(
    private readonly runtime: Pick<Runtime, 'clock' | 'events' | 'newId' | 'timings'>,
    private readonly options: HandoffsOptions,
  ) {}

  /** Whether the session has a request that is open, or whose outcome it has yet to collect. */
  has(session: string): boolean {
    return this.#current(session) !== undefined;
  }

  /** Makes or renews the session's request, and waits for its outcome. Rejects when `signal` aborts, and the request stands. */
  async wait(session: string, tab: string, prompt: string | undefined, signal: AbortSignal): Promise<HandoffOutcome> {
    const known = this.#current(session);
    if (known && !known.outcome && known.tab !== tab) this.withdraw(session);
    const handoff = this.#current(session) ?? this.#create(session, tab);
    handoff.prompt = prompt ?? handoff.prompt;
    if (!handoff.outcome) this.options.attention.ask(handoff);
    await until(this.#changes, () => handoff.outcome !== undefined, signal);
    if (this.#bySession.get(session) === handoff) this.#bySession.delete(session);
    return handoff.outcome ?? { ending: 'lapsed', tab };
  }

  /** Ends this session's request, and no other's. */
  withdraw(session: string): void {
    const handoff = this.#bySession.get(session);
    this.#bySession.delete(session);
    if (handoff) this.#cancel(handoff, 'lapsed');
  }

  /** An agent that has gone on to other work has seen for itself that the person handed back. */
  forgetOutcome(session: string): void {
    if (this.#bySession.get(session)?.outcome) this.#bySession.delete(session);
  }

  /** Ends the requests whose tabs have gone. */
  cancelWhere(isGone: (request: PersonRequest) => boolean): void {
    for (const handoff of [...this.#bySession.values()].reverse())
      if (isGone(handoff)) this.#cancel(handoff, 'tabGone');
  }

  /** If the person handed back between two calls, the next call gets that outcome instead of asking them again. */
  #current(session: string): Handoff | undefined {
    const handoff = this.#bySession.get(session);
    if (!handoff?.outcome) return handoff;
    const { ending, at } = handoff.outcome;
    const { clock, timings } = this.runtime;
    return ending === 'handedBack' && clock.now() < at + timings.handoffMs ? handoff : undefined;
  }

  #create(session: string, tab: string): Handoff {
    const { events, newId } = this.runtime;
    const { workspace } = this.options;
    const request = newId('o', 8);
    const handoff: Handoff = {
      ...{ request, session, tab, kind: 'handoff', prompt: undefined },
      start: () => events.send('control', workspace, { type: 'handoff.requested', call: request, tab }),
      renew: () => events.send('control', workspace, { type: 'handoff.renewed', call: request }),
      finish: (ending) => this.#settle(handoff, ending),
    };
    this.#bySession.set(session, handoff);
    return handoff;
  }

  #cancel(handoff: Handoff, ending: HandoffOutcome['ending']): void {
    const { workspace, attention } = this.options;
    if (handoff.outcome) return;
    if (attention.active === handoff) this.runtime.events.send('control', workspace, { type: 'handoff.withdrawn' });
    this.#settle(handoff, ending);
    attention.withdraw(handoff.request);
  }

  #settle(handoff: Handoff, ending: HandoffOutcome['ending']): void {
    handoff.outcome = { ending, tab: this.options.endedUpFrom(handoff.tab), at: this.runtime.clock.now() };
    this.#changes.emit();
  }
}
