// Describes an action's target for a test: its locator, and where Playwright must press to reach it.
import type { Locator, Position, Spot } from '../../../../protocol/replay.ts';
import { hitAt, isOnInnerControl, lastAim } from './actionability.ts';
import { bestEffort } from './best-effort.ts';
import type { Point } from './geometry.ts';
import { elementOf } from './ids.ts';
import { labelsOf } from './labels.ts';
import { locatorOf } from './locators.ts';
import { isReachable } from './modal.ts';
import { normalized } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { textOf } from './text.ts';
import { focusedElement, isWithin, lineageOf } from './tree.ts';

/** A point this near the centre was meant as the centre. */
const CENTRE_PIXELS = 1;

export interface ReplayTarget {
  /** The element itself, for keys and text. */
  locator?: Locator;
  /** For the pointer. A hidden checkbox is pressed on its label, and a drop-down's input on the box around it. */
  spot: Spot;
  isFocused: boolean;
}

/** `at` is where the pointer goes, if the call named a point. Otherwise that is where the element was last aimed at. */
export function replayTargetOf(id: number, at?: Point): ReplayTarget {
  return bestEffort(() => describeTarget(id, at)) ?? { spot: {}, isFocused: false };
}

function describeTarget(id: number, at: Point | undefined): ReplayTarget {
  const element = elementOf(id);
  const query = new PlaywrightQuery();
  const locator = locatorOf(element, {}, query);
  const isFocused = focusedElement() === element;
  const point = at ?? (lastAim?.id === id ? lastAim.point : undefined);
  const hit = point && hitAt(point, element);
  if (!point || !hit) return { locator, isFocused, spot: { target: locator } };
  const surface = [element, ...labelsOf(element), ...lineageOf(element)].find((each) => isWithin(hit, each)) ?? element;
  const target = surface === element ? locator : locatorOf(surface, {}, query);
  const byWords =
    !at && surface === element && target?.some(({ by }) => by === 'css') && locatorOfWords(element, query);
  if (byWords) return { locator, isFocused, spot: { target: byWords } };
  const { x, y, width, height } = surface.getBoundingClientRect();
  const centre = { x: x + width / 2, y: y + height / 2 };
  const atCentre = hitAt(centre, surface);
  const isCentreAsGood = at
    ? Math.hypot(centre.x - at.x, centre.y - at.y) <= CENTRE_PIXELS
    : atCentre === hit ||
      (surface === element && atCentre && isWithin(atCentre, surface) && !isOnInnerControl(atCentre, surface, element));
  const position: Position = {
    x: Math.round(point.x - x - surface.clientLeft),
    y: Math.round(point.y - y - surface.clientTop),
  };
  // Playwright presses a link that wraps on its first line, as Porthole does.
  const needsPosition = !isCentreAsGood && (at ?? surface.getClientRects().length === 1);
  return { locator, isFocused, spot: { target, position: target && needsPosition ? position : undefined } };
}

/** An element that has no role is pressed on its words, if it has just one piece of text. */
function locatorOfWords(element: Element, query: PlaywrightQuery): Locator | undefined {
  const text = normalized(textOf(element));
  const [words] = text ? query.all([{ by: 'text', text }], element) : [];
  const isPressable = words && isReachable(words) && !isOnInnerControl(words, element, element);
  return isPressable ? locatorOf(words, { isSemantic: true }, query) : undefined;
}
