import { isMachineSnapshot, type AnyStateNode, type AnyTransitionDefinition, type InspectionEvent } from 'xstate';
import { charts } from '../machines/charts.ts';
import { statesOf, transitionsOf } from '../machines/outline.ts';

export interface Reach {
  reached: number;
  of: number;
  missed: string[];
}

export interface CoverageReport {
  states: Reach;
  transitions: Reach;
}

/** Each actor has its own copy of its chart, so a transition is identified by its source, event and position. */
export function nameOf(transition: AnyTransitionDefinition): string {
  const { source } = transition;
  const eventType = String(transition.eventType);
  const position = transitionsOf(source)
    .filter((other) => other.eventType === eventType)
    .indexOf(transition);
  const trigger = eventType.replace(/^xstate\.after\.(\w+).*/, 'after $1') || 'always';
  return `${source.id}: ${trigger}${position > 0 ? ` (${position + 1})` : ''}`;
}

const reach = (all: string[], seen: Set<string>): Reach => {
  const missed = all.filter((name) => !seen.has(name));
  return { reached: all.length - missed.length, of: all.length, missed };
};

/** Which states and transitions of the charts the runs have reached. */
export class Coverage {
  readonly #states = new Set<string>();
  readonly #transitions = new Set<string>();
  readonly #known = new WeakSet<AnyTransitionDefinition>();

  readonly inspect = (_actor: string, seen: InspectionEvent): void => {
    if (seen.type !== '@xstate.microstep') return;
    for (const transition of seen._transitions) {
      if (this.#known.has(transition)) continue;
      this.#known.add(transition);
      this.#transitions.add(nameOf(transition));
      // A state that is left has been reached, even if only for an instant.
      this.#states.add(transition.source.id);
      if (isMachineSnapshot(seen.snapshot)) for (const { id } of seen.snapshot._nodes) this.#states.add(id);
    }
  };

  report(): CoverageReport {
    const states = Object.values(charts).flatMap((chart): AnyStateNode[] => statesOf(chart.root));
    return {
      states: reach(
        states.map(({ id }) => id),
        this.#states,
      ),
      transitions: reach(states.flatMap(transitionsOf).map(nameOf), this.#transitions),
    };
  }
}
