// A chart's parts as lists, for drawing it and for measuring what a simulation reached.
import type { AnyStateNode, AnyTransitionDefinition } from 'xstate';

/** The state itself, and all within it. */
export const statesOf = (state: AnyStateNode): AnyStateNode[] => [
  state,
  ...Object.values(state.states).flatMap(statesOf),
];

export const transitionsOf = (state: AnyStateNode): AnyTransitionDefinition[] => [
  ...[...state.transitions.values()].flat(),
  ...(state.always ?? []),
];
