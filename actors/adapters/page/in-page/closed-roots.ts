import { descendantsOf, matches, shadowOf, tagOf } from './tree.ts';

const MAX_SUSPECTS = 1_000;
/** A grid has hundreds of thinner empty elements: its borders and resize handles. */
const MIN_HOST_PX = 8;
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'aside']);

const reported = new WeakSet<Element>();
let suspects: Element[] = [];

/** True for a custom element, or for an element that has room for content but no children. */
function mayHideRoot(element: Element): boolean {
  const tag = tagOf(element);
  if (tag.includes('-')) return matches(element, ':defined') && !shadowOf(element);
  if (!PLAIN_HOSTS.has(tag) || element.firstChild || shadowOf(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height) >= MIN_HOST_PX;
}

/** Finds elements that may have a closed shadow root. Returns whether any has not yet been sent to the host. */
export function findSuspects(): boolean {
  suspects = descendantsOf(document)
    .filter((element) => mayHideRoot(element) && !reported.has(element))
    .slice(0, MAX_SUSPECTS);
  return suspects.length > 0;
}

/** As `findSuspects`, for one element. */
export function suspect(element: Element): boolean {
  const isSuspect = !shadowOf(element) && !reported.has(element);
  if (isSuspect) suspects.push(element);
  return isSuspect;
}

/** Returns what `findSuspects` found. Each element is returned only once. */
export function suspectedHosts(): Element[] {
  for (const element of suspects) reported.add(element);
  return suspects.splice(0);
}

/** Wraps a read so that it also reports whether a closed shadow root may have hidden content from it. */
export const withSuspects =
  <Args extends unknown[], Value>(read: (...args: Args) => Value) =>
  (...args: Args): { value: Value; hasSuspects: boolean } => ({ value: read(...args), hasSuspects: findSuspects() });
