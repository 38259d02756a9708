import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition, UnknownAction } from 'xstate';
import type { Instruments } from '../../actors/runtime/system.ts';
import { charts } from '../../machines/charts.ts';
import { statesOf, transitionsOf } from '../../machines/outline.ts';
import { nameOf } from '../coverage.ts';

/** A mutant's eventless transitions can loop for ever. */
const MAX_MICROSTEPS = 200;

/** One guard, action or transition, in one actor's own copy of its chart. */
interface Part {
  name: string;
  remove(): void;
  /** Calls `matters` whenever the chart does something that it would not do without this part. */
  watch(matters: () => void): void;
}

function actionsOf(
  place: string,
  read: () => readonly UnknownAction[],
  write: (actions: UnknownAction[]) => void,
): Part[] {
  // XState's own actions, which time the `after`s, are functions.
  const named = read().flatMap((action) => (typeof action === 'function' ? [] : [action]));
  return named.map((action) => ({
    name: `${place} / ${typeof action === 'string' ? action : action.type}`,
    remove: () => write(read().filter((other) => other !== action)),
    watch: (matters) => write([...read(), matters]),
  }));
}

function partsOfTransition(transition: AnyTransitionDefinition): Part[] {
  const { source, guard } = transition;
  const name = nameOf(transition);
  const replaceWith = (...replacements: AnyTransitionDefinition[]) => {
    const replace = (all: AnyTransitionDefinition[]) => all.flatMap((one) => (one === transition ? replacements : one));
    source.always &&= replace(source.always);
    for (const [event, transitions] of source.transitions) source.transitions.set(event, replace(transitions));
  };
  const whole: Part = {
    name,
    remove: () => replaceWith(),
    watch: (matters) => (transition.actions = [...transition.actions, matters]),
  };
  const condition: Part = {
    name: `${name} [guard]`,
    remove: () => (transition.guard = undefined),
    // The next candidate's guard is evaluated only when this one has refused.
    watch(matters) {
      const noteRefusal = () => {
        matters();
        return false;
      };
      replaceWith(transition, { ...transition, guard: noteRefusal });
    },
  };
  const actions = actionsOf(
    name,
    () => transition.actions,
    (given) => (transition.actions = given),
  );
  return [whole, ...(guard ? [condition] : []), ...actions];
}

const partsOf = ({ root }: AnyStateMachine): Part[] =>
  statesOf(root).flatMap((state: AnyStateNode) => [
    ...actionsOf(
      `${state.id}: entry`,
      () => state.entry,
      (given) => (state.entry = given),
    ),
    ...actionsOf(
      `${state.id}: exit`,
      () => state.exit,
      (given) => (state.exit = given),
    ),
    ...transitionsOf(state).flatMap(partsOfTransition),
  ]);

/** `provide` has built each actor a chart of its own, so a patch can change that in place. */
function patching(kinds: string[], change: (part: Part) => void): Instruments['patches'] {
  const patch = <Chart extends AnyStateMachine>(chart: Chart): Chart => {
    chart.options = { ...chart.options, maxIterations: MAX_MICROSTEPS };
    partsOf(chart).forEach(change);
    return chart;
  };
  return Object.fromEntries(kinds.map((kind) => [kind, patch]));
}

export interface Mutant {
  chart: string;
  name: string;
  patches: Instruments['patches'];
}

/** Each chart with one guard, one action or one transition removed. */
export const MUTANTS: Mutant[] = Object.entries(charts).flatMap(([chart, machine]) =>
  partsOf(machine).map(({ name }) => ({
    chart,
    name,
    patches: patching([chart], (part) => (part.name === name ? part.remove() : undefined)),
  })),
);

/** Patches that change no behaviour, and report the name of each mutant that would have behaved differently. */
export const watchingMutants = (report: (name: string) => void): Instruments['patches'] =>
  patching(Object.keys(charts), (part) => part.watch(() => report(part.name)));
