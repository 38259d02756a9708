// Journals of earlier releases hold a few events and states that today's charts no longer have.
import type { ActorKind } from '../protocol/events.ts';
import type { ActorState } from '../protocol/journal.ts';

type StoredEvent = { type: string } & Record<string, unknown>;

/** Returns the events that have the same effect on today's chart, or undefined for an event that is still current. */
export function migrateEvent(kind: ActorKind, event: StoredEvent): StoredEvent[] | undefined {
  switch (`${kind} ${event.type}`) {
    // Taking a tab also put it on show.
    case 'workspace tab.taken':
      return [
        { ...event, type: 'tab.assigned', owns: true },
        { type: 'tab.shown', tab: event.tab },
      ];
    // Control ended as soon as its viewer left.
    case 'control viewer.left':
      return [
        { ...event, type: 'viewer.disconnected' },
        { type: 'xstate.after.awayLapses.control.persons.away' },
        { type: 'lapse.seen' },
      ];
    case 'control handoff.unattended':
      return [];
    default:
      return undefined;
  }
}

export function migrateState(kind: ActorKind, state: ActorState): ActorState {
  const isHandedBack = kind === 'control' && typeof state.value === 'object' && state.value.shared === 'justHandedBack';
  return isHandedBack ? { ...state, value: { shared: 'quiet' } } : state;
}
