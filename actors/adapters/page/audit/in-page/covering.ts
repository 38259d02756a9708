// Finds text and controls that lie under something else. A hit test decides in the viewport, and elsewhere the boxes and
// the stacking order do, so that nothing has to be scrolled.
import { viewportBox, type Box, type Point } from '../../in-page/geometry.ts';
import { clientBoxOf, rootScroller } from '../../in-page/page-metrics.ts';
import { childrenOf, elementAt, isWithin, lineageOf, matches } from '../../in-page/tree.ts';
import { boxesOf } from '../../in-page/visibility.ts';
import { areAlike, containersOf, isFixed, overflowOf, rectOf, styleOf, type Content, type Item } from './content.ts';

const MAX_LINES = 5;
const MAX_LAYERS = 300;
const MIN_SIDE_PX = 5;
const MIN_HIDING_ALPHA = 0.6;

/** These are meant to lie over the page until they are dismissed. */
const POPUP = `dialog, [popover], [aria-modal=true], [aria-live], [aria-busy=true], [role=dialog], [role=alertdialog],
  [role=menu], [role=listbox], [role=tree], [role=tooltip], [role=alert], [role=status]`;

const FIELD = 'input, textarea, select, [role=combobox], [role=textbox], [role=slider]';

const isIn = ({ x, y }: Point, box: Box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

/** Returns a function that finds what covers an item. */
export function coverFinder({ elements }: Content): (item: Item) => Element | undefined {
  const layers = elements
    .filter((each) => styleOf(each).position === 'absolute' && isOpaque(each))
    .slice(0, MAX_LAYERS)
    .map((element) => ({ element, box: rectOf(element) }));

  function coverAt(point: Point, { element, kind }: Item): Element | undefined {
    const hit = isInView(point, element) && styleOf(element).pointerEvents !== 'none' && elementAt(point.x, point.y);
    const hitParts = hit && !isWithin(hit, element) ? partsApart(hit, element) : [];
    // A transparent layer takes a control's clicks, but leaves text readable.
    const hider = hitParts.find((part) => (isOpaque(part) && isIn(point, rectOf(part))) || hasTextAt(point, part));
    const onTop = hider ?? (kind === 'control' ? hitParts[0] : undefined);
    if (onTop) return onTop;
    return layers.find((layer) => isIn(point, layer.box) && liesOver(point, layer.element, element))?.element;
  }

  return (item) => {
    for (const point of pointsOf(item)) {
      const cover = coverAt(point, item);
      if (cover && !isByDesign(point, cover, item)) return cover;
    }
    return undefined;
  };
}

function pointsOf({ kind, boxes }: Item): Point[] {
  const lines = boxes.filter(({ width, height }) => Math.min(width, height) >= MIN_SIDE_PX);
  const [count, shares] = kind === 'text' ? [MAX_LINES, [0.5, 0.2, 0.8]] : [1, [0.5]];
  return lines
    .slice(0, count)
    .flatMap(({ x, y, width, height }) => shares.map((share) => ({ x: x + width * share, y: y + height / 2 })));
}

const clippersOf = (element: Element) =>
  containersOf(element).filter(
    (each) => overflowOf(each, 'overflowX') !== 'shows' || overflowOf(each, 'overflowY') !== 'shows',
  );

const isInView = (point: Point, element: Element) =>
  isIn(point, viewportBox()) && clippersOf(element).every((each) => isIn(point, clientBoxOf(each)));

/** The element and those of its ancestors that do not hold `other`, nearest first. */
function partsApart(element: Element, other: Element): Element[] {
  const shared = new Set(lineageOf(other));
  return lineageOf(element).filter((each) => !shared.has(each));
}

function isOpaque(element: Element): boolean {
  if (!Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true }))
    return false;
  const { backgroundColor, opacity } = styleOf(element);
  const alpha = Number(/(?:rgba\(.*,|\/) ([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1);
  return (matches(element, 'img, video, iframe') ? 1 : alpha) * Number(opacity) >= MIN_HIDING_ALPHA;
}

/** Only the middle of a line counts, since the boxes of tightly set lines overlap. */
const hasTextAt = (point: Point, element: Element) =>
  Element.prototype.checkVisibility.call(element, { opacityProperty: true }) &&
  childrenOf(element)
    .flatMap((child) => (child instanceof Text && child.data.trim() ? boxesOf(child) : []))
    .some(({ x, y, width, height }) => isIn(point, { x, y: y + height / 4, width, height: height / 2 }));

/** Whether `layer` is painted over `element` at a point that both their boxes hold. */
function liesOver(point: Point, layer: Element, element: Element): boolean {
  const [above, below] = [partsApart(layer, element), partsApart(element, layer)];
  if (!above.length || !below.length) return false;
  const [ofLayer, ofElement] = [clippersOf(layer), clippersOf(element)];
  const unshared = [...ofLayer, ...ofElement].filter((each) => ofLayer.includes(each) !== ofElement.includes(each));
  if (!unshared.every((each) => isIn(point, clientBoxOf(each)))) return false;
  return levelOf(above) === levelOf(below) ? follows(above, below) : levelOf(above) > levelOf(below);
}

function follows(one: Element[], other: Element[]): boolean {
  const [later, earlier] = [one.at(-1), other.at(-1)];
  return Boolean(later && earlier && earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** The z-index at which a branch is painted. What is not positioned comes between the negative ones and zero. */
function levelOf(branch: Element[]): number {
  const styles = branch.map(styleOf);
  const context = styles.findLast(
    ({ zIndex, transform, opacity, isolation }) =>
      zIndex !== 'auto' || transform !== 'none' || opacity !== '1' || isolation !== 'auto',
  );
  if (context) return Number(context.zIndex) || 0;
  return styles.some(({ position }) => position !== 'static') ? 0 : -0.5;
}

function isByDesign(point: Point, cover: Element, { element, kind }: Item): boolean {
  const [above, below] = [partsApart(cover, element), partsApart(element, cover)];
  return (
    above.some((each) => isPopup(each) || styleOf(each).position === 'sticky') ||
    below.some((each) => matches(each, '[aria-hidden=true], [inert]')) ||
    (kind === 'control' && isOwnDecoration(cover, element)) ||
    above.some((slide) => below.some((other) => areStacked(slide, other))) ||
    canScrollClear(point, cover, element)
  );
}

/** A drop-down with no role still has a shadow. */
function isPopup(element: Element): boolean {
  const { position, boxShadow } = styleOf(element);
  const floats = position === 'absolute' || position === 'fixed';
  if (matches(element, POPUP)) return true;
  return floats && ((position === 'absolute' && boxShadow !== 'none') || element.querySelector(POPUP) !== null);
}

/** A styled checkbox, a placeholder or a floating label lies over its own field. */
function isOwnDecoration(cover: Element, control: Element): boolean {
  if (!matches(control, FIELD)) return false;
  if (lineageOf(cover).some((each) => each instanceof HTMLLabelElement && each.control === control)) return true;
  const wrapper = lineageOf(control).find((each) => isWithin(cover, each));
  return wrapper !== undefined && !isOpaque(cover) && rectOf(wrapper).height <= 2 * rectOf(control).height;
}

/** The slides of a fading carousel, or the faces of a card. */
function areStacked(one: Element, other: Element): boolean {
  if (one.parentNode !== other.parentNode || !areAlike(one, other) || !one.classList.length) return false;
  const [own, beneath] = [rectOf(one), rectOf(other)];
  return (['x', 'y', 'width', 'height'] as const).every((side) => Math.abs(own[side] - beneath[side]) <= 1);
}

/** Whether scrolling moves the element out from under a cover that stays, such as a fixed header. */
function canScrollClear(point: Point, cover: Element, element: Element): boolean {
  const ofCover = containersOf(cover);
  const scrollers = containersOf(element).filter(
    (each) => !ofCover.includes(each) && overflowOf(each, 'overflowY') === 'scrolls',
  );
  if (isFixed(cover) && !isFixed(element)) scrollers.push(rootScroller());
  const bar = rectOf(partsApart(cover, element).findLast((each) => isIn(point, rectOf(each))) ?? cover);
  return scrollers.some(({ scrollTop, scrollHeight, clientHeight }) => {
    const [lowest, highest] = [point.y + scrollTop, point.y - (scrollHeight - clientHeight - scrollTop)];
    return (lowest > bar.bottom && bar.bottom < innerHeight) || (highest < bar.top && bar.top > 0);
  });
}
