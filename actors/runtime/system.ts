import {
  Actor,
  type AnyActor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type InputFrom,
  type InspectionEvent,
  type SnapshotFrom,
} from 'xstate';
import { onAbort } from '../../protocol/abort.ts';
import type { Charts } from '../../machines/charts.ts';
import type { Clock } from '../../protocol/clock.ts';
import type { ActorKind, EventOf } from '../../protocol/events.ts';
import type { Journal, Recorder } from './journal/journal.ts';
import type { EventBus } from './event-bus.ts';
import { ownChart, withEffects, type Effects } from './shared-charts.ts';

/** Ways into the running charts, for the simulator. */
export interface Instruments {
  /** Changes a chart, through its `provide`, after its actor has given it its effects. */
  patches?: { [Kind in ActorKind]?: (chart: Charts[Kind]) => Charts[Kind] };
  inspect?: (actor: string, event: InspectionEvent) => void;
}

/** What anyone may know of an actor. To tell it something, use the post. */
export interface View<Kind extends ActorKind> {
  readonly state: SnapshotFrom<Charts[Kind]>;
  /** Calls `listener` after each event. Gives a function that stops that. */
  watch(listener: () => void): () => void;
}

/** An actor as the one that spawned it holds it. */
export interface Supervised<Kind extends ActorKind> extends View<Kind> {
  end(): void;
}

/** An actor as its own effects hold it. */
export interface Self<Kind extends ActorKind> extends Supervised<Kind> {
  /** For the outcome of one of its own effects. It does nothing once the actor has ended. */
  send(event: EventOf<Kind>): void;
}

export function until<Kind extends ActorKind>(
  view: View<Kind>,
  holds: (state: View<Kind>['state']) => boolean,
  signal: AbortSignal,
): Promise<void> {
  const stops: (() => void)[] = [];
  return new Promise<void>((resolve, reject) => {
    const check = () => (holds(view.state) ? resolve() : undefined);
    check();
    stops.push(view.watch(check), onAbort(signal, reject));
  }).finally(() => stops.forEach((stop) => stop()));
}

interface Parts extends Instruments {
  clock: Clock;
  events: EventBus;
  journal: Journal;
  /** An actor threw, and takes no more events. */
  failed: (actor: string, error: unknown) => void;
}

/** Runs charts as actors: each on the host's clock, with a mailbox on the bus and its history in the journal. */
export class ActorSystem {
  readonly #living = new Map<string, { actor: AnyActor; end: () => void }>();
  readonly #watchers = new Set<(actor: string) => void>();

  constructor(private readonly parts: Parts) {}

  spawn<Kind extends ActorKind>(
    kind: Kind,
    id: string,
    effects: Effects<Kind>,
    input: InputFrom<Charts[Kind]>,
  ): Self<Kind> {
    const { clock, events, journal, patches, inspect, failed } = this.parts;
    const name = `${kind}.${id}`;
    const make = (chart: AnyStateMachine) =>
      new Actor(chart, {
        input,
        clock: {
          setTimeout: (fire: () => void, ms) => clock.after(ms, fire),
          clearTimeout: (cancel: () => void) => cancel(),
        },
        inspect: (seen) => {
          inspect?.(name, seen);
          if (seen.type !== '@xstate.snapshot' || !this.#living.has(name) || seen.event.type === 'xstate.init') return;
          recorder.event(seen.event, snapshot());
          if (snapshot().status === 'done') end();
          for (const watcher of this.#watchers) watcher(name);
        },
      });
    const patch = patches?.[kind];
    const actor: AnyActor = patch ? make(patch(ownChart(kind, effects))) : withEffects(kind, effects, make);
    const snapshot = (): AnyMachineSnapshot => actor.getSnapshot() as AnyMachineSnapshot;
    const recorder: Recorder = journal.begin(name, input, snapshot());
    const send = (event: EventOf<Kind>) => (this.#living.get(name)?.actor === actor ? actor.send(event) : undefined);
    const closeMailbox = events.open(kind, id, send);
    const end = () => {
      if (!this.#living.delete(name)) return;
      closeMailbox();
      recorder.ended(snapshot());
      actor.stop();
    };

    this.#living.set(name, { actor, end });
    actor.subscribe({
      error(error) {
        end();
        failed(name, error);
      },
    });
    actor.start();
    return {
      send,
      end,
      get state() {
        return actor.getSnapshot() as SnapshotFrom<Charts[Kind]>;
      },
      watch(listener) {
        const subscription = actor.subscribe({ next: listener, error: listener });
        return () => subscription.unsubscribe();
      },
    };
  }

  /** Calls `watcher` after each event of any actor, with its name in the journal. Gives the function that stops that. */
  watch(watcher: (actor: string) => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  stateOf(actor: string): AnyMachineSnapshot | undefined {
    return this.#living.get(actor)?.actor.getSnapshot() as AnyMachineSnapshot | undefined;
  }

  /** The state of every living actor, by its name in the journal. */
  *states(): Generator<[string, AnyMachineSnapshot]> {
    for (const [name, { actor }] of this.#living) yield [name, actor.getSnapshot() as AnyMachineSnapshot];
  }

  /** Ends every actor, or those whose names hold this id. */
  stop(id = ''): void {
    for (const [name, { end }] of this.#living) if (name.includes(id)) end();
  }
}
