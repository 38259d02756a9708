// What the page does by itself, so that an action neither waits for that nor reports it.
import { scheduledSoFar } from './scheduling.ts';

/** Two changes this close together are one. */
const SAME_BURST_MS = 8;

/** A part of the page that has not changed for this long has come to rest. */
const RESTED_AFTER_MS = 2_500;

/** How late a busy page's timer may be. */
const LATE_MS = 250;

/** A script that moves something touches it at least this often. */
const MOTION_GAP_MS = 120;

const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true };

const bursts = new WeakMap<Node, { count: number; lastAt: number; gapMs: number }>();
const observedRoots = new WeakSet<Node>();
let observer: MutationObserver | undefined;
let listener: ((records: MutationRecord[]) => void) | undefined;
let movedAt = 0;

export function observeActivity(): void {
  observer = new MutationObserver(handle);
  observer.observe(document, OBSERVED);
  // What went before was not seen. A page that has never asked for a timer or a frame was not moving anything.
  const { timers, frames } = scheduledSoFar();
  if (timers || frames || location.hash) noteMotion();
  addEventListener('scroll', noteMotion, { capture: true, passive: true });
}

export function noticeShadowRoot(root: ShadowRoot): void {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  observer?.observe(root, OBSERVED);
}

/** While an action listens, changes are its to judge. The rest are the page's own. */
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

/** It keeps changing by itself. A list that went from "Loading" to its items has changed twice, and then stopped. */
export function isRestless(node: Node): boolean {
  const known = bursts.get(node);
  return known !== undefined && known.count > 2 && performance.now() - known.lastAt < 3 * known.gapMs + LATE_MS;
}

/** If not, nothing is being scrolled or moved by a script, and no frame needs to pass to be sure of it. */
export const mayBeInMotion = (): boolean => performance.now() - movedAt < MOTION_GAP_MS;

function noteMotion(): void {
  movedAt = performance.now();
}

function handle(records: MutationRecord[]): void {
  const moves = ({ attributeName, target }: MutationRecord) =>
    attributeName === 'style' || (attributeName !== null && target instanceof SVGElement);
  if (records.some(moves)) noteMotion();
  if (listener) listener(records);
  else for (const record of records) noteOwnChange(subjectOf(record));
}
