// Journals of earlier releases hold a few events and states that today's charts no longer have.
import type { ActorKind } from '../protocol/events.ts';
import type { ActorState } from '../protocol/journal.ts';

type StoredEvent = { type: string } & Record<string, unknown>;

/** Migrates the events of one actor's history, which it must be given in order. */
export class EventMigration {
  /** Each handoff call that was waiting, as those used to be the control chart's requests. */
  readonly #handoffCalls = new Set<unknown>();
  #hasUnattendedRequest = false;
  #owesHandBack = false;

  constructor(private readonly kind: ActorKind) {}

  /** Returns the events that have the same effect on today's chart. `isPersons` is the control chart's state before it. */
  migrate(event: StoredEvent, isPersons: boolean): StoredEvent[] {
    if (this.kind === 'control') return this.#migrateControl(event, isPersons);
    if (this.kind !== 'workspace' || event.type !== 'tab.taken') return [event];
    // Taking a tab also put it on show.
    return [
      { ...event, type: 'tab.assigned', owns: true },
      { type: 'tab.shown', tab: event.tab },
    ];
  }

  #migrateControl(event: StoredEvent, isPersons: boolean): StoredEvent[] {
    if (!isPersons) {
      this.#handoffCalls.clear();
      this.#hasUnattendedRequest = false;
    }
    const owed = this.#owesHandBack;
    if (/^(handoff\.(requested|withdrawn)|person\.took|xstate\.after\.)/.test(event.type)) this.#owesHandBack = false;
    switch (event.type) {
      // After a hand-back between two calls, the next call only collected that outcome.
      case 'handoff.requested':
        this.#hasUnattendedRequest = false;
        if (!owed) this.#handoffCalls.add(event.call);
        return owed ? [] : [event];
      case 'handoff.unattended':
        this.#hasUnattendedRequest = this.#handoffCalls.delete(event.call) && this.#handoffCalls.size === 0;
        return [];
      case 'person.handedBack':
        this.#owesHandBack ||= this.#hasUnattendedRequest;
        return [event];
      // Control ended as soon as its viewer left.
      case 'viewer.left':
        return [
          { ...event, type: 'viewer.disconnected' },
          { type: 'xstate.after.awayLapses.control.persons.away' },
          { type: 'lapse.seen' },
        ];
      default:
        return [event];
    }
  }
}

export function migrateState(kind: ActorKind, state: ActorState): ActorState {
  const isHandedBack = kind === 'control' && typeof state.value === 'object' && state.value.shared === 'justHandedBack';
  return isHandedBack ? { ...state, value: { shared: 'quiet' } } : state;
}
