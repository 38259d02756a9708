import { descendantsOf, matches, shadowOf, tagOf } from './tree.ts';

const MAX_SUSPECTS = 1_000;
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'aside']);

const offered = new WeakSet<Element>();
let suspects: Element[] = [];

/** A custom element, or one that takes up room with nothing in it. */
function mayHideRoot(element: Element): boolean {
  const tag = tagOf(element);
  if (tag.includes('-')) return matches(element, ':defined') && !shadowOf(element);
  return (
    PLAIN_HOSTS.has(tag) && !element.firstChild && !shadowOf(element) && element.getBoundingClientRect().height > 0
  );
}

/** Looks for elements that may have a closed shadow root, and tells whether there are any that were not yet offered. */
export function findSuspects(): boolean {
  suspects = descendantsOf(document)
    .filter((element) => mayHideRoot(element) && !offered.has(element))
    .slice(0, MAX_SUSPECTS);
  return suspects.length > 0;
}

/** Offers what `findSuspects` found, each element once. */
export function suspectedHosts(): Element[] {
  for (const element of suspects) offered.add(element);
  return suspects.splice(0);
}

/** Makes a read say too whether a closed shadow root may have hidden something from it. */
export const withSuspects =
  <Args extends unknown[], Value>(read: (...args: Args) => Value) =>
  (...args: Args): { value: Value; hasSuspects: boolean } => ({ value: read(...args), hasSuspects: findSuspects() });
