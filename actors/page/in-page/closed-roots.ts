import { descendantsOf, matches, shadowOf, tagOf } from './tree.ts';

const MAX_SUSPECTS = 1_000;
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'aside']);

const offered = new WeakSet<Element>();

/** A custom element, or one that takes up room with nothing in it. */
function mayHideRoot(element: Element): boolean {
  const tag = tagOf(element);
  if (tag.includes('-')) return matches(element, ':defined') && !shadowOf(element);
  return (
    PLAIN_HOSTS.has(tag) && !element.firstChild && !shadowOf(element) && element.getBoundingClientRect().height > 0
  );
}

/** Elements that may have a closed shadow root. Each is offered once. */
export function suspectedHosts(): Element[] {
  const suspects = descendantsOf(document)
    .filter((element) => mayHideRoot(element) && !offered.has(element))
    .slice(0, MAX_SUSPECTS);
  for (const element of suspects) offered.add(element);
  return suspects;
}
