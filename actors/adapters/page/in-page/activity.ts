// Tracks the page's background changes, such as a clock, so that an action neither waits for them nor reports them.
import { scheduledSoFar } from './scheduling.ts';
import { listenForInvalid } from './validation.ts';

/** Mutations this close together count as one change. */
const SAME_BURST_MS = 8;

/** A node's change count resets after it has been quiet for this long. */
const RESTED_AFTER_MS = 2_500;

/** The allowance for a timer that fires late on a busy page. */
const LATE_MS = 250;

/** A scripted animation updates its element at least this often. */
const MOTION_GAP_MS = 120;

/** By this time after the helpers have started, most scripted animations have been seen to take a step. */
const FIRST_STEP_MS = 40;

const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };

const bursts = new WeakMap<Node, { count: number; lastAt: number; gapMs: number }>();
const observedRoots = new WeakSet<Node>();
let observer: MutationObserver | undefined;
let listener: ((records: MutationRecord[]) => void) | undefined;
let movedAt = 0;
let observedAt = 0;
const background = { lastAt: -Infinity, hasRemoved: false };

export function observeActivity(): void {
  observer = new MutationObserver(handle);
  observer.observe(document, OBSERVED);
  observedAt = performance.now();
  // Earlier motion was not observed, so assume some, unless the page has never requested a timer or a frame.
  const { timers, frames } = scheduledSoFar();
  if (timers || frames || location.hash) noteMotion();
  addEventListener('scroll', noteMotion, { capture: true, passive: true });
}

export function noticeShadowRoot(root: ShadowRoot): void {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  observer?.observe(root, OBSERVED);
  listenForInvalid(root);
}

/** Sends mutations to an action's listener. With no listener, they count as background changes. */
export function listenToChanges(next: typeof listener): void {
  handle(observer?.takeRecords() ?? []);
  listener = next;
}

/** The element whose own text, children or attributes changed. */
export const subjectOf = ({ type, target }: MutationRecord): Node =>
  type === 'characterData' ? (target.parentNode ?? target) : target;

export function noteOwnChange(node: Node): void {
  const now = performance.now();
  const known = bursts.get(node);
  const gapMs = now - (known?.lastAt ?? -Infinity);
  if (!known || gapMs > RESTED_AFTER_MS) bursts.set(node, { count: 1, lastAt: now, gapMs: 0 });
  else if (gapMs > SAME_BURST_MS)
    bursts.set(node, { count: known.count + 1, lastAt: now, gapMs: Math.max(gapMs, known.gapMs / 2) });
}

/** Whether the node keeps changing by itself. Two changes are not enough: "Loading" and then the items is two. */
export function isRestless(node: Node): boolean {
  const known = bursts.get(node);
  return known !== undefined && known.count > 2 && performance.now() - known.lastAt < 3 * known.gapMs + LATE_MS;
}

/** Whether a script may be stepping the node's style: it has just changed by itself, or nothing has been observed for long enough to tell. */
export function mayBeStepped(node: Node): boolean {
  const now = performance.now();
  return (
    isRestless(node) ||
    now - (bursts.get(node)?.lastAt ?? -Infinity) < MOTION_GAP_MS ||
    now - observedAt < FIRST_STEP_MS
  );
}

/** If false, no script is scrolling or moving anything, so the stability check need not wait for frames. */
export const mayBeInMotion = (): boolean => performance.now() - movedAt < MOTION_GAP_MS;

/** When the page last changed with no action in progress, and whether any such change has removed a node. */
export const backgroundChanges = (): Readonly<typeof background> => background;

function noteMotion(): void {
  movedAt = performance.now();
}

function handle(records: MutationRecord[]): void {
  const moves = ({ attributeName, target }: MutationRecord) =>
    attributeName === 'style' || (attributeName !== null && target instanceof SVGElement);
  if (records.some(moves)) noteMotion();
  if (listener) return listener(records);
  for (const record of records) {
    noteOwnChange(subjectOf(record));
    background.hasRemoved ||= record.removedNodes.length > 0;
  }
  if (records.length) background.lastAt = performance.now();
}
