// Hit-target interception, as in Playwright. The page can change between the actionability check and the press, so a
// press that would land on another element is cancelled.
import { hitAt, standsFor } from './actionability.ts';
import { elementOf } from './ids.ts';
import { surfaceOf } from './surfaces.ts';
import { attributeOf, focusedElement, hasClosedRoot, lineageOf, matches } from './tree.ts';

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

const POPUPS = '[role=menu], [role=listbox], [role=tree], :popover-open';

/** A guard expires, so that one left by a cancelled call never swallows a later click. */
const GUARD_MS = 10_000;

/** `slipped` means that the element got the press, but another element got the release, and nothing opened. */
type Landing = 'hit' | 'slipped' | 'missed' | 'unseen';

interface Guard {
  stop: AbortController;
  element: Element;
  box: DOMRect;
  landing: Landing;
  hovered: boolean;
}

let guard: Guard | undefined;

/** Returns whether the press will blur a field, which often shows a validation message and shifts the layout. */
export function beginGuard(id: number): boolean {
  guard?.stop.abort();
  const element = surfaceOf(elementOf(id));
  const hasOpened = watchPopups(element);
  const box = element.getBoundingClientRect();
  const own: Guard = { stop: new AbortController(), element, box, landing: 'unseen', hovered: false };
  guard = own;
  const endsAt = performance.now() + GUARD_MS;
  const checkTarget = (event: Event) => {
    if (!event.isTrusted || performance.now() > endsAt) return;
    if (own.landing === 'unseen') own.landing = isOn(element, event) ? 'hit' : 'missed';
    if (own.landing === 'missed') {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === 'pointerup') {
      if (element.isConnected && !isOn(element, event) && !hasOpened()) own.landing = 'slipped';
      own.stop.abort();
    }
  };
  const options = { capture: true, signal: own.stop.signal };
  for (const type of PRESS_EVENTS) addEventListener(type, checkTarget, options);
  if (navigator.maxTouchPoints)
    for (const type of ['touchstart', 'touchend']) addEventListener(type, checkTarget, { ...options, passive: false });
  addEventListener('pointermove', (event) => (own.hovered = isOn(element, event)), options);
  const focused = focusedElement();
  return focused !== null && focused !== element && matches(focused, 'input, textarea, select, :read-write');
}

/** A menu that opens on the press often covers or locks the page, and needs no release. Returns a check for that. */
function watchPopups(trigger: Element): () => boolean {
  const expansion = () =>
    lineageOf(trigger)
      .map((each) => attributeOf(each, 'aria-expanded'))
      .join();
  const popups = () => [...document.querySelectorAll(POPUPS)].filter((each) => each.checkVisibility());
  const [expandedBefore, popupsBefore] = [expansion(), new Set(popups())];
  return () => expansion() !== expandedBefore || popups().some((popup) => !popupsBefore.has(popup));
}

function isOn(element: Element, event: Event): boolean {
  const path = event.composedPath();
  if (path.includes(element)) return true;
  // The path leaves out what is inside a closed shadow root.
  const isHidden = path.some((step) => step instanceof Element && hasClosedRoot(step));
  const hit =
    isHidden && event instanceof MouseEvent ? hitAt({ x: event.clientX, y: event.clientY }, element) : path[0];
  return hit instanceof Element && standsFor(hit, element);
}

/** Whether the element has moved since it received the press. */
export function hasShifted(): boolean {
  if (guard?.landing !== 'hit' || !guard.element.isConnected) return false;
  const { x, y } = guard.element.getBoundingClientRect();
  return Math.hypot(x - guard.box.x, y - guard.box.y) > 2;
}

export const isHovered = (): boolean => guard !== undefined && (guard.hovered || matches(guard.element, ':hover'));

export function endGuard(): Landing {
  const ended = guard;
  guard = undefined;
  ended?.stop.abort();
  if (!ended) return 'unseen';
  // A page listener that ran before ours may have stopped the event.
  return ended.landing === 'unseen' && matches(ended.element, ':hover') ? 'hit' : ended.landing;
}
