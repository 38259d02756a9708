// Whether a person could act on an element now, and at which point.
import { mayBeInMotion } from './activity.ts';
import { isScrollable } from './affordances.ts';
import { outOfFrame } from './frame-geometry.ts';
import { intersection, viewportBox, type Box, type Point } from './geometry.ts';
import { elementOf, idOf } from './ids.ts';
import { imageOf } from './image-maps.ts';
import { labelsOf } from './labels.ts';
import { headOf } from './names.ts';
import { CONTROLS, roleOf } from './roles.ts';
import { nextFrame } from './scheduling.ts';
import { isDisabled, isKeyCatcher } from './states.ts';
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
  /** It is to be focused, not pressed, so a placeholder or an icon drawn over it is no obstacle. */
  focusOnly?: boolean;
  /** Something is being dragged onto it, and may well be what covers it. */
  underDrag?: boolean;
  /** Scroll to this alignment first, because a frame further up found the last point out of reach. */
  align?: number;
}

/** Completes a sentence that starts with the element. */
export interface Hindrance {
  problem: 'hidden' | 'disabled' | 'inert' | 'moving' | 'out of view' | 'untouchable' | 'covered';
  by?: { id: number; head: string };
}

export type Aim = Point | Hindrance;

/** A fixed bar may cover any one of these. */
const ALIGNMENTS = ['center', 'end', 'start'] as const;

const GAP_STEPS = 16;
const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];

const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|offsetDistance|flex|grid)|width|height/i;

export async function aim(id: number, needs: Needs): Promise<Aim> {
  const element = elementOf(id);
  const surfaces = [element, ...labelsOf(element)].filter(isVisible);
  const [main] = surfaces;
  if (!main) return { problem: 'hidden' };
  if (needs.enabled && isDisabled(element instanceof HTMLLabelElement ? (element.control ?? element) : element))
    return { problem: 'disabled' };
  if (needs.stable && (await isMoving(main))) return { problem: 'moving' };
  // It may have gone while frames passed.
  elementOf(id);
  const inPlace = needs.align === undefined ? pointOnAny(surfaces, element, needs) : undefined;
  if (inPlace && 'x' in inPlace) return inPlace;
  let hindrance = inPlace;
  for (let turn = 0; turn < ALIGNMENTS.length; turn += 1) {
    const block = ALIGNMENTS[(turn + (needs.align ?? 0)) % ALIGNMENTS.length];
    for (const surface of surfaces) {
      scrollTo(surface, block);
      const found = pointOn(surface, element, needs);
      if ('x' in found) return found;
      if (!hindrance?.by) hindrance = found;
    }
  }
  const inGap = hindrance?.by && pointInGap(main, element, needs);
  if (inGap) return inGap;
  if (!hindrance?.by && lineageOf(element).some((each) => attributeOf(each, 'inert') !== null))
    return { problem: 'inert' };
  return hindrance ?? { problem: 'out of view' };
}

/** Carries a point in a frame out into this document, if nothing here is in the way. */
export async function aimThrough(frameId: number, inner: Point, needs: Needs): Promise<Aim> {
  const frame = elementOf(frameId);
  if (!isVisible(frame)) return { problem: 'hidden' };
  if (needs.stable && (await isMoving(frame))) return { problem: 'moving' };
  const [point = inner] = outOfFrame(frame, [inner]);
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return point;
  return hit && !isWithin(frame, hit) ? coveredBy(hit, frame) : { problem: 'out of view' };
}

export function scrollTo(element: Element, block: ScrollLogicalPosition = 'center'): void {
  const inner = imageOf(element) ?? childrenOf(element).find((it) => it instanceof Element);
  const boxed = element.getClientRects().length ? element : inner;
  (boxed ?? parentOf(element))?.scrollIntoView({ block, inline: block, behavior: 'instant' });
}

/** An event at `hit` counts as one on `element`. */
export const standsFor = (hit: Element, element: Element): boolean =>
  lineageOf(hit).some((each) => each === element || (each instanceof HTMLLabelElement && each.control === element));

/** Between a tall header and a tall footer, the free part of the view need not be at an edge or in the middle. */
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
  let hindrance: Hindrance = { problem: 'out of view' };
  let onInnerControl: Point | undefined;
  for (const point of candidatesOn(surface)) {
    const hit = hitAt(point, surface);
    if (!hit) continue;
    if (needs.underDrag && document.elementsFromPoint(point.x, point.y).some((each) => isWithin(each, surface)))
      return point;
    if (standsFor(hit, element) || (needs.focusOnly && isDecoration(hit, surface))) {
      // The middle of a card may be its Delete button, and that of a label a link.
      if (!isOnInnerControl(hit, surface, element)) return point;
      if (surface === element) onInnerControl ??= point;
    } else if (!hindrance.by) hindrance = whyNot(hit, surface);
  }
  return onInnerControl ?? hindrance;
}

/** Text that is slotted into a shadow root is reported as its host, though events pass through the slot. */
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

function isOnInnerControl(hit: Element, surface: Element, element: Element): boolean {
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
  const modal = document.querySelector(':modal');
  if (modal && !isWithin(surface, modal)) return coveredBy(modal, surface);
  const isOverlay = isWithin(surface, hit) && getComputedStyle(hit, '::after').position !== 'static';
  return isWithin(surface, hit) && !isOverlay ? { problem: 'out of view' } : coveredBy(hit, surface);
}

/** Names the whole banner or dialog, not the paragraph of it that happens to be in the way. */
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
  await nextFrame();
  await nextFrame();
  const after = element.getBoundingClientRect();
  // A button that pulses for ever stays where it is, and a person would click it.
  const driftX = Math.abs(after.x + after.width / 2 - before.x - before.width / 2);
  const driftY = Math.abs(after.y + after.height / 2 - before.y - before.height / 2);
  const hoversInPlace = own.length > 0 && own.every((effect) => effect.getComputedTiming().iterations === Infinity);
  return Math.max(driftX, driftY) > (hoversInPlace ? Math.min(after.width, after.height) / 8 : 0.1);
}

const isMovingProperty = (name: string) => MOVING_PROPERTIES.test(name);
