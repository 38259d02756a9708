// Actionability checks, as in Playwright: whether an element can take input now, and at which point.
import { mayBeInMotion, mayBeStepped } from './activity.ts';
import { isScrollable } from './affordances.ts';
import { outOfFrame } from './frame-geometry.ts';
import { intersection, viewportBox, type Box, type Point } from './geometry.ts';
import { elementOf, idOf } from './ids.ts';
import { imageOf } from './image-maps.ts';
import { labelsOf } from './labels.ts';
import { openModal } from './modal.ts';
import { headOf } from './names.ts';
import { CONTROLS, roleOf } from './roles.ts';
import { nextFrame } from './scheduling.ts';
import { isDisabled, isKeyCatcher } from './states.ts';
import { surfaceOf } from './surfaces.ts';
import {
  attributeOf,
  childrenOf,
  elementAt,
  isFrame,
  isWithin,
  lineageOf,
  parentOf,
  shadowOf,
  slotOf,
} from './tree.ts';
import { boxesOf, isVisible } from './visibility.ts';

export interface Needs {
  enabled?: boolean;
  stable?: boolean;
  /** The element will be focused, not clicked, so a placeholder or an icon drawn over it does not block it. */
  focusOnly?: boolean;
  /** The element is a drop target, and may be covered by what is being dragged. */
  underDrag?: boolean;
  /** The index in `ALIGNMENTS` to try first, because the last point was unreachable in a parent frame. */
  align?: number;
}

/** Why an element is not actionable. `problem` completes a sentence that starts with the element. */
export interface Hindrance {
  problem: 'hidden' | 'disabled' | 'inert' | 'moving' | 'out of view' | 'untouchable' | 'covered';
  by?: { id: number; head: string };
}

type Aim = Point | Hindrance;

/** Scroll alignments to try in turn, since a fixed bar can cover the element at any one of them. */
const ALIGNMENTS = ['center', 'end', 'start'] as const;

/** A timer that moves an element may not fire between two frames, so such an element is watched for this long. */
const TIMER_MOTION_MS = 100;

const GAP_STEPS = 16;
const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];

const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|offsetDistance|flex|grid)|width|height/i;

/** Where the latest element was found to take the pointer. */
export let lastAim: { id: number; point: Point } | undefined;

export async function aim(id: number, needs: Needs): Promise<Aim> {
  const found = await findPoint(id, needs);
  lastAim = 'x' in found ? { id, point: found } : undefined;
  return found;
}

async function findPoint(id: number, needs: Needs): Promise<Aim> {
  const named = elementOf(id);
  const element = surfaceOf(named);
  const surfaces = [element, ...labelsOf(element)].filter(isVisible);
  const [main] = surfaces;
  if (!main) return { problem: 'hidden' };
  if (needs.enabled && isDisabled(named instanceof HTMLLabelElement ? (named.control ?? named) : named))
    return { problem: 'disabled' };
  if (needs.stable && (await isMoving(main))) return { problem: 'moving' };
  // Throws if the element was detached during the wait.
  elementOf(id);
  const inPlace = needs.align === undefined ? pointOnAny(surfaces, element, needs) : undefined;
  if (inPlace && 'x' in inPlace) return inPlace;
  let obstacle = inPlace;
  for (let turn = 0; turn < ALIGNMENTS.length; turn += 1) {
    const block = ALIGNMENTS[(turn + (needs.align ?? 0)) % ALIGNMENTS.length];
    for (const surface of surfaces) {
      scrollTo(surface, block);
      const found = pointOn(surface, element, needs);
      if ('x' in found) return found;
      if (!obstacle?.by) obstacle = found;
    }
  }
  const inGap = obstacle?.by && pointInGap(main, element, needs);
  if (inGap) return inGap;
  if (!obstacle?.by && lineageOf(element).some((each) => attributeOf(each, 'inert') !== null))
    return { problem: 'inert' };
  return obstacle ?? { problem: 'out of view' };
}

/** Maps a point in a child frame to this document, and checks that nothing here covers it. */
export async function aimThrough(frameId: number, inner: Point, needs: Needs): Promise<Aim> {
  const frame = elementOf(frameId);
  if (!isVisible(frame)) return { problem: 'hidden' };
  if (needs.stable && (await isMoving(frame))) return { problem: 'moving' };
  const [point = inner] = outOfFrame(frame, [inner]);
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return point;
  return hit && !isWithin(frame, hit) ? coveredBy(hit, frame) : { problem: 'out of view' };
}

/** Whether a press on the element starts HTML drag and drop. */
export const isNativelyDraggable = (id: number): boolean =>
  lineageOf(elementOf(id)).some((each) => attributeOf(each, 'draggable') === 'true');

export function scrollTo(element: Element, block: ScrollLogicalPosition = 'center'): void {
  const inner = imageOf(element) ?? childrenOf(element).find((it) => it instanceof Element);
  const boxed = element.getClientRects().length ? element : inner;
  (boxed ?? parentOf(element))?.scrollIntoView({ block, inline: block, behavior: 'instant' });
}

/** Whether an event at `hit` reaches `element`, by bubbling or through a label. */
export const standsFor = (hit: Element, element: Element): boolean =>
  lineageOf(hit).some((each) => each === element || (each instanceof HTMLLabelElement && each.control === element));

/** Scrolls in small steps, because the gap between a tall sticky header and footer can be anywhere in the viewport. */
function pointInGap(surface: Element, element: Element, needs: Needs): Point | undefined {
  const scroller =
    lineageOf(surface)
      .slice(1)
      .find((box) => isScrollable(box, getComputedStyle(box))) ?? document.scrollingElement;
  if (!scroller) return undefined;
  scrollTo(surface);
  const { scrollTop, clientHeight } = scroller;
  for (let step = 1; step < GAP_STEPS; step += 1) {
    scroller.scrollTo({ top: scrollTop + clientHeight * (step / GAP_STEPS - 0.5), behavior: 'instant' });
    const found = pointOn(surface, element, needs);
    if ('x' in found) return found;
  }
  scrollTo(surface);
  return undefined;
}

function pointOnAny(surfaces: Element[], element: Element, needs: Needs): Point | Hindrance | undefined {
  const found = surfaces.map((surface) => pointOn(surface, element, needs));
  return found.find((each) => 'x' in each) ?? found[0];
}

function pointOn(surface: Element, element: Element, needs: Needs): Point | Hindrance {
  let obstacle: Hindrance = { problem: 'out of view' };
  let onInnerControl: Point | undefined;
  for (const point of candidatesOn(surface)) {
    const hit = hitAt(point, surface);
    if (!hit) continue;
    if (needs.underDrag && document.elementsFromPoint(point.x, point.y).some((each) => isWithin(each, surface)))
      return point;
    if (standsFor(hit, element) || (needs.focusOnly && isDecoration(hit, surface))) {
      // Avoid nested controls: the centre of a card may be its Delete button, and the centre of a label a link.
      if (!isOnInnerControl(hit, surface, element)) return point;
      if (surface === element) onInnerControl ??= point;
    } else if (!obstacle.by) obstacle = whyNot(hit, surface);
  }
  return onInnerControl ?? obstacle;
}

/** The hit test. `elementFromPoint` returns the shadow host for slotted text, but events pass through the slot. */
export function hitAt({ x, y }: Point, surface: Element): Element | null {
  const hit = elementAt(x, y);
  if (!hit || !shadowOf(hit) || !isWithin(surface, hit)) return hit;
  const covers = ({ left, right, top, bottom }: DOMRect) => x >= left && x <= right && y >= top && y <= bottom;
  const text = [...hit.childNodes].find((child): child is Text => child instanceof Text && boxesOf(child).some(covers));
  return (text && slotOf(text)) ?? hit;
}

function* candidatesOn(surface: Element): Generator<Point> {
  const boxes = boxesOf(surface).slice(0, 10);
  const inView = boxes.flatMap((box) => intersection(box, viewportBox()) ?? []);
  const at = ({ x, y, width, height }: Box, across: number, down: number) => ({
    x: x + width * across,
    y: y + height * down,
  });
  for (const down of FRACTIONS) for (const across of FRACTIONS) for (const box of inView) yield at(box, across, down);
  if (!(surface instanceof SVGGeometryElement)) return;
  const toScreen = surface.getScreenCTM() ?? undefined;
  for (const along of FRACTIONS) {
    const { x, y } = surface.getPointAtLength(surface.getTotalLength() * along).matrixTransform(toScreen);
    yield { x, y };
  }
}

export function isOnInnerControl(hit: Element, surface: Element, element: Element): boolean {
  const lineage = lineageOf(hit);
  const between = lineage.slice(0, Math.max(lineage.indexOf(surface), 0));
  return between.some((each) => each !== element && (CONTROLS.has(roleOf(each) ?? '') || isFrame(each)));
}

function isDecoration(hit: Element, field: Element): boolean {
  const frame = lineageOf(field)
    .slice(1, 3)
    .find((wrapper) => isWithin(hit, wrapper));
  const isSnug = (each: Element) => each.getBoundingClientRect().height <= field.getBoundingClientRect().height + 40;
  return frame !== undefined && frame !== document.body && (isKeyCatcher(field) || (isSnug(frame) && isSnug(hit)));
}

function whyNot(hit: Element, surface: Element): Hindrance {
  if (getComputedStyle(surface).pointerEvents === 'none' && isWithin(surface, hit)) return { problem: 'untouchable' };
  const modal = openModal();
  if (modal && !isWithin(surface, modal)) return coveredBy(modal, surface);
  const isOverlay = isWithin(surface, hit) && getComputedStyle(hit, '::after').position !== 'static';
  return isWithin(surface, hit) && !isOverlay ? { problem: 'out of view' } : coveredBy(hit, surface);
}

/** Blames the whole banner or dialog, not whichever of its children was hit. */
function coveredBy(hit: Element, covered: Element): Hindrance {
  const around = new Set(lineageOf(covered));
  const layers = lineageOf(hit).filter((each) => !around.has(each));
  const cover =
    layers.find((each) => roleOf(each)?.endsWith('dialog')) ??
    layers.findLast((each) => ['fixed', 'sticky', 'absolute'].includes(getComputedStyle(each).position)) ??
    hit;
  return { problem: 'covered', by: { id: idOf(cover), head: headOf(cover) } };
}

async function isMoving(element: Element): Promise<boolean> {
  const lineage = new Set(lineageOf(element));
  const effects = [...new Set([document, element.getRootNode()])]
    .flatMap((root) => (root instanceof Document || root instanceof ShadowRoot ? root.getAnimations() : []))
    .flatMap(({ playState, effect }) => (playState === 'running' && effect instanceof KeyframeEffect ? effect : []))
    .filter((effect) => effect.getKeyframes().some((frame) => Object.keys(frame).some(isMovingProperty)));
  const ends = (effect: KeyframeEffect) => Number(effect.getComputedTiming().endTime) < 3_000;
  const own = effects.filter(({ target, pseudoElement }) => target && !pseudoElement && lineage.has(target));
  if (own.some(ends)) return true;
  if (!own.length && !effects.some(ends) && !mayBeInMotion()) return false;
  const before = element.getBoundingClientRect();
  const isScripted = [...lineage].some((each) => mayBeStepped(each) && attributeOf(each, 'style') !== null);
  // A timer of ours runs after the page's earlier ones, however busy the machine is. Frames can overtake them.
  const timersRan = isScripted && scheduler.postTask(() => undefined, { delay: TIMER_MOTION_MS });
  await nextFrame();
  await Promise.all([nextFrame(), timersRan]);
  const after = element.getBoundingClientRect();
  // Compare centres, so that a button with an endless pulse animation counts as stable.
  const driftX = Math.abs(after.x + after.width / 2 - before.x - before.width / 2);
  const driftY = Math.abs(after.y + after.height / 2 - before.y - before.height / 2);
  const hoversInPlace = own.length > 0 && own.every((effect) => effect.getComputedTiming().iterations === Infinity);
  return Math.max(driftX, driftY) > (hoversInPlace ? Math.min(after.width, after.height) / 8 : 0.1);
}

const isMovingProperty = (name: string) => MOVING_PROPERTIES.test(name);
