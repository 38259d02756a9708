// Lists a chart's states and transitions, for diagrams and for the simulator's coverage.
import type { AnyStateNode, AnyTransitionDefinition } from 'xstate';

/** Returns the state and all its descendants. */
export const statesOf = (state: AnyStateNode): AnyStateNode[] => [
  state,
  ...Object.values(state.states).flatMap(statesOf),
];

export const transitionsOf = (state: AnyStateNode): AnyTransitionDefinition[] => [
  ...[...state.transitions.values()].flat(),
  ...(state.always ?? []),
];
