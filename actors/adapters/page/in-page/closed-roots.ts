import { descendantsOf, matches, shadowOf, tagOf } from './tree.ts';

const MAX_SUSPECTS = 1_000;
/** A grid has hundreds of thinner empty elements: its borders and resize handles. */
const MIN_HOST_PX = 8;
const PLAIN_HOSTS = new Set(['div', 'span', 'section', 'aside']);

/** An element can be given a root at any time, and nothing shows that. Asking at every read would slow a page's waits. */
const ASK_AGAIN_MS = 500;

const reportedAt = new WeakMap<Element, number>();
let suspects: Element[] = [];

/** True for a custom element, or for an element that has room for content but no children. */
function mayHideRoot(element: Element): boolean {
  const tag = tagOf(element);
  if (tag.includes('-')) return matches(element, ':defined') && !shadowOf(element);
  if (!PLAIN_HOSTS.has(tag) || element.firstChild || shadowOf(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  return Math.min(width, height) >= MIN_HOST_PX;
}

const timeOfReport = (element: Element) => reportedAt.get(element) ?? -ASK_AGAIN_MS;

const isDue = (element: Element) => performance.now() - timeOfReport(element) >= ASK_AGAIN_MS;

/** Finds elements that may have a closed shadow root. Returns whether any is due to be sent to the host. */
export function findSuspects(): boolean {
  suspects = descendantsOf(document)
    .filter((element) => mayHideRoot(element) && isDue(element))
    .sort((one, other) => timeOfReport(one) - timeOfReport(other))
    .slice(0, MAX_SUSPECTS);
  return suspects.length > 0;
}

/** As `findSuspects`, for one element. */
export function suspect(element: Element): boolean {
  const isSuspect = !shadowOf(element) && isDue(element);
  if (isSuspect) suspects.push(element);
  return isSuspect;
}

/** Returns what `findSuspects` found. */
export function suspectedHosts(): Element[] {
  for (const element of suspects) reportedAt.set(element, performance.now());
  return suspects.splice(0);
}

/** Wraps a read so that it also reports whether a closed shadow root may have hidden content from it. */
export const withSuspects =
  <Args extends unknown[], Value>(read: (...args: Args) => Value) =>
  (...args: Args): { value: Value; hasSuspects: boolean } => ({ value: read(...args), hasSuspects: findSuspects() });
