// The page can change between the check and the press. This keeps a press that would land elsewhere from the page.
import { standsFor } from './actionability.ts';
import { elementOf } from './ids.ts';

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

/** So that a guard whose call was cut short never swallows a later click. */
const GUARD_MS = 10_000;

export type Landing = 'hit' | 'missed' | 'unseen';

let guard: { stop: AbortController; element: Element; landing: Landing; hovered: boolean } | undefined;

export function beginGuard(id: number): void {
  guard?.stop.abort();
  const element = elementOf(id);
  const own: NonNullable<typeof guard> = { stop: new AbortController(), element, landing: 'unseen', hovered: false };
  guard = own;
  const endsAt = performance.now() + GUARD_MS;
  const isOnTarget = (event: Event) => {
    const path = event.composedPath();
    return path.includes(element) || (path[0] instanceof Element && standsFor(path[0], element));
  };
  const judge = (event: Event) => {
    if (!event.isTrusted || performance.now() > endsAt) return;
    if (own.landing === 'unseen') own.landing = isOnTarget(event) ? 'hit' : 'missed';
    if (own.landing === 'hit') return own.stop.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const options = { capture: true, signal: own.stop.signal };
  for (const type of PRESS_EVENTS) addEventListener(type, judge, options);
  addEventListener('pointermove', (event) => (own.hovered = isOnTarget(event)), options);
}

export const isHovered = (): boolean => guard !== undefined && (guard.hovered || guard.element.matches(':hover'));

export function endGuard(): Landing {
  const ended = guard;
  guard = undefined;
  ended?.stop.abort();
  if (!ended) return 'unseen';
  // A listener of the page's that came before ours may have stopped the event.
  return ended.landing === 'unseen' && ended.element.matches(':hover') ? 'hit' : ended.landing;
}
