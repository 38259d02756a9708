// Finds the element that a changed region of a picture shows. Boxes decide, so the region need not be in view.
import { intersection, viewportBox, type Box, type Point } from '../../in-page/geometry.ts';
import { adoptClosedRoots, elementOf, named } from '../../in-page/on-demand.ts';
import { clientBoxOf, pageOffset, type Named } from '../../in-page/page-metrics.ts';
import { CONTROLS, roleOf } from '../../in-page/roles.ts';
import type { Subject } from '../../in-page/sweep.ts';
import { descendantsOf, elementAt, isFrame, isWithin, lineageOf } from '../../in-page/tree.ts';
import { isSeen } from '../../in-page/visibility.ts';

export { connect } from '../../in-page/on-demand.ts';

const MAX_CANDIDATES = 20;

/** What a region's coordinates count from. */
export type Origin = Subject | { kind: 'viewport' };

const areaOf = (box: Box | undefined) => (box ? box.width * box.height : 0);
const rectOf = (element: Element) => Element.prototype.getBoundingClientRect.call(element);

function cornerOf(origin: Origin): Point {
  if (origin.kind === 'viewport') return { x: 0, y: 0 };
  if (origin.kind === 'page') return { x: -pageOffset().x, y: -pageOffset().y };
  const element = elementOf(origin.id);
  if (origin.kind === 'element') return rectOf(element);
  const { x, y } = clientBoxOf(element);
  return { x: x - element.scrollLeft, y: y - element.scrollTop };
}

/** If the element is a frame, `inFrame` is the region in that frame's viewport. */
export function elementIn(region: Box, origin: Origin): (Named & { inFrame?: Box }) | undefined {
  adoptClosedRoots();
  const corner = cornerOf(origin);
  const box = { ...region, x: region.x + corner.x, y: region.y + corner.y };
  const scope = 'id' in origin ? elementOf(origin.id) : document.documentElement;
  const candidates = [scope, ...descendantsOf(scope)]
    .reverse()
    .flatMap((element) => {
      const rect = rectOf(element);
      const shared = intersection(rect, box);
      // Intersection over union: 1 for an element that is exactly the region.
      return shared ? { element, shared, fit: areaOf(shared) / (areaOf(rect) + areaOf(box) - areaOf(shared)) } : [];
    })
    .sort((one, other) => other.fit - one.fit)
    .slice(0, MAX_CANDIDATES)
    .filter(({ element }) => isSeen(element));
  const best = (candidates.find(({ element, shared }) => isOnTop(element, shared)) ?? candidates[0])?.element ?? scope;
  const element = lineageOf(best).find((each) => CONTROLS.has(roleOf(each) ?? '')) ?? best;
  const found = named(element);
  if (!found || !isFrame(element)) return found;
  const { x, y } = clientBoxOf(element);
  return { ...found, inFrame: { ...box, x: box.x - x, y: box.y - y } };
}

function isOnTop(element: Element, part: Box): boolean {
  const seen = intersection(part, viewportBox());
  const hit = seen && elementAt(seen.x + seen.width / 2, seen.y + seen.height / 2);
  return !hit || isWithin(hit, element) || getComputedStyle(element).pointerEvents === 'none';
}
