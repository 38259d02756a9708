// XState's `provide` copies a whole chart, which would be most of an idle workspace's memory. So all the actors of a
// kind run one copy, whose effects and delays look up those of the actor that is running it.
import type { AnyActorRef, AnyStateMachine } from 'xstate';
import { charts, type Charts } from '../../machines/charts.ts';
import { effect } from '../../machines/effects.ts';
import type { ActorKind } from '../../protocol/events.ts';

/** What an actor gives its chart: the effects that the chart names, and its delays. */
export type Effects<Kind extends ActorKind> = Pick<Parameters<Charts[Kind]['provide']>[0], 'actions' | 'delays'>;

type Part = 'actions' | 'delays';
type Provided = Partial<Record<Part, object>>;

const shared = new Map<ActorKind, AnyStateMachine>();
const provided = new WeakMap<AnyActorRef, Provided>();
/** An actor reads its first delays while it is being made. */
let beingMade: Provided = {};

function forwarding(
  part: Part,
  usual: object,
): Record<string, (args: { self: AnyActorRef }, params: unknown) => number> {
  const names = Object.entries(usual).filter(([, own]) => part === 'delays' || own === effect);
  const forward = (name: string, fallback: unknown) => (args: { self: AnyActorRef }, params: unknown) => {
    const own: unknown = Reflect.get((provided.get(args.self) ?? beingMade)[part] ?? {}, name) ?? fallback;
    return Number(typeof own === 'function' ? Reflect.apply(own, undefined, [args, params]) : own);
  };
  return Object.fromEntries(names.map(([name, fallback]) => [name, forward(name, fallback)]));
}

function sharedChart(kind: ActorKind): AnyStateMachine {
  const known = shared.get(kind);
  if (known) return known;
  const { actions, delays } = charts[kind].implementations;
  const chart: AnyStateMachine = charts[kind];
  const copy = chart.provide({ actions: forwarding('actions', actions), delays: forwarding('delays', delays) });
  shared.set(kind, copy);
  return copy;
}

/** Gives `make` a chart that behaves as if it had been provided with these effects. */
export function withEffects<Made extends AnyActorRef>(
  kind: ActorKind,
  effects: Provided,
  make: (chart: AnyStateMachine) => Made,
): Made {
  beingMade = effects;
  const actor = make(sharedChart(kind));
  provided.set(actor, effects);
  beingMade = {};
  return actor;
}

/** A copy for one actor, which a simulation can change further. */
export function ownChart<Kind extends ActorKind>(kind: Kind, effects: Provided): Charts[Kind] {
  const chart: AnyStateMachine = charts[kind];
  return chart.provide({ actions: { ...effects.actions }, delays: { ...effects.delays } }) as Charts[Kind];
}
