import {
  Actor,
  type AnyActor,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  type InputFrom,
  type InspectionEvent,
  type SnapshotFrom,
} from 'xstate';
import { charts, type Charts } from '../../machines/charts.ts';
import type { Clock } from '../../protocol/clock.ts';
import type { ActorKind, EventOf } from '../../protocol/events.ts';
import type { Journal, Recorder } from './journal/journal.ts';
import type { EventBus } from './event-bus.ts';
import { Listeners, type Watch } from './listeners.ts';

/** What an actor provides to its chart: the effects that the chart names, and its delays. */
export type Effects<Kind extends ActorKind> = Pick<Parameters<Charts[Kind]['provide']>[0], 'actions' | 'delays'>;

/** Hooks into the running charts, for the simulator. */
export interface Instruments {
  /** Changes a chart, through its `provide`, after its actor has provided the effects. */
  patches?: { [Kind in ActorKind]?: (chart: Charts[Kind]) => Charts[Kind] };
  inspect?: (actor: string, event: InspectionEvent) => void;
}

/** A read-only view of an actor. To send it an event, use the event bus. */
export interface View<Kind extends ActorKind> {
  readonly state: SnapshotFrom<Charts[Kind]>;
  /** Calls its listener after each event. */
  watch: Watch;
}

/** An actor as its parent sees it. */
export interface Supervised<Kind extends ActorKind> extends View<Kind> {
  end(): void;
}

/** An actor as its own effects see it. */
export interface Self<Kind extends ActorKind> extends Supervised<Kind> {
  /** Sends the outcome of an effect synchronously, not over the bus. Does nothing once the actor has ended. */
  send(event: EventOf<Kind>): void;
}

interface SystemDeps extends Instruments {
  clock: Clock;
  events: EventBus;
  journal: Journal;
  /** An actor threw, and takes no more events. */
  failed: (actor: string, error: unknown) => void;
}

/** Runs charts as actors: each on the host's clock, with a mailbox on the bus and its history in the journal. */
export class ActorSystem {
  readonly #living = new Map<string, { actor: AnyActor; end: () => void }>();
  readonly #changes = new Listeners<[actor: string]>();
  /** Calls its listener after each event of any actor, with that actor's name in the journal. */
  readonly watch = this.#changes.watch;

  constructor(private readonly deps: SystemDeps) {}

  spawn<Kind extends ActorKind>(
    kind: Kind,
    id: string,
    effects: Effects<Kind>,
    input: InputFrom<Charts[Kind]>,
  ): Self<Kind> {
    const { clock, events, journal, patches, inspect, failed } = this.deps;
    const name = `${kind}.${id}`;
    const chart = provide(kind, effects);
    const actor: AnyActor = new Actor<AnyStateMachine>(patches?.[kind]?.(chart) ?? chart, {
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
        this.#changes.emit(name);
      },
    });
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

  /** The state of every living actor, by its name in the journal. */
  *states(): Generator<[string, AnyMachineSnapshot]> {
    for (const [name, { actor }] of this.#living) yield [name, actor.getSnapshot() as AnyMachineSnapshot];
  }

  /** Ends every actor, or those whose names hold this id. */
  stop(id = ''): void {
    for (const [name, { end }] of this.#living) if (name.includes(id)) end();
  }
}

/** TypeScript cannot call `provide` on a union of charts, although `Effects` pairs each kind with its own. */
function provide<Kind extends ActorKind>(kind: Kind, effects: { actions?: object; delays?: object }): Charts[Kind] {
  const chart: AnyStateMachine = charts[kind];
  return chart.provide({ actions: { ...effects.actions }, delays: { ...effects.delays } }) as Charts[Kind];
}
