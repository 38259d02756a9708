import { statesOf, transitionsOf } from '../../machines/outline.ts';

const idOf = (state) => state.id.replaceAll('.', '_');
const childrenOf = (state) => Object.values(state.states);

/** XState's `and`, `or` and `not` keep their parts in `guards`, and `stateIn` its state in `stateValue`. */
function guardOf(guard) {
  if (typeof guard === 'string') return guard;
  if (guard.stateValue) return `in ${guard.stateValue.split('.').slice(-2).join('.')}`;
  const parts = guard.guards.map(guardOf);
  return guard.name === 'not' ? `not ${parts[0]}` : parts.join(` ${guard.name} `);
}

function labelOf({ eventType, guard }) {
  const trigger = eventType.replace(/^xstate\.after\.(\w+).*/, 'after $1');
  return [trigger, guard && `[${guardOf(guard)}]`].filter(Boolean).join(' ');
}

function boxes(state, indent) {
  const isInitial = state.parent.type === 'compound' && state.parent.initial.target[0] === state;
  const name = `${isInitial ? '● ' : ''}${state.key}`;
  if (childrenOf(state).length === 0) return [`${indent}${idOf(state)}(["${name}"])`];
  const inner = childrenOf(state).flatMap((child) => boxes(child, `${indent}  `));
  return [`${indent}subgraph ${idOf(state)}["${name}"]`, ...inner, `${indent}end`];
}

/** A chart in Mermaid, with one arrow for all the transitions between two states. */
export function diagramOf(chart) {
  const arrows = new Map();
  const anywhere = [];
  for (const transition of statesOf(chart.root).flatMap(transitionsOf)) {
    const { source, target: [target] = [] } = transition;
    if (!target) continue;
    // Mermaid cannot draw an arrow from a box to what is inside it.
    const isInward = target.id.startsWith(`${source.id}.`);
    if (isInward) anywhere.push(`  ${idOf(source)}_any{{"anywhere in ${source.key}"}}`);
    const key = `${idOf(source)}${isInward ? '_any' : ''} ${idOf(target)}`;
    arrows.set(key, [...(arrows.get(key) ?? []), labelOf(transition)]);
  }
  const lines = [...arrows].map(([key, labels]) => {
    const label = labels.filter(Boolean).join('<br>');
    return `  ${key.replace(' ', label ? ` -- "${label}" --> ` : ' --> ')}`;
  });
  const states = childrenOf(chart.root).flatMap((state) => boxes(state, '  '));
  return ['```mermaid', 'flowchart TD', ...states, ...new Set(anywhere), ...lines, '```'].join('\n');
}
