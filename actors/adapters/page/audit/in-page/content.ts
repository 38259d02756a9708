// Lists what a person is meant to read or use in a document, for the layout checks.
import { CONTROLS, roleOf } from '../../in-page/roles.ts';
import { isFrame, matches, parentOf } from '../../in-page/tree.ts';
import { boxesOf, renderedChildrenOf, renderedLook } from '../../in-page/visibility.ts';

/** A box this small hides its content on purpose, as text that is only for screen readers does. */
const MAX_HIDING_PX = 4;

/** These have a control's role, but are surfaces that pages draw their own controls over. */
const SURFACES = 'canvas, video, audio, [role=listbox]';

/** A control, or one text node of `element`, with a box for each line. */
export interface Item {
  kind: 'text' | 'control';
  element: Element;
  boxes: DOMRect[];
}

export interface Content {
  /** The rendered elements, parents first. */
  elements: Element[];
  items: Item[];
  isCut: boolean;
}

export const styleOf = (element: Element): CSSStyleDeclaration => getComputedStyle(element);

/** Forms shadow their own methods with their fields' names. */
export const rectOf = (element: Element): DOMRect => Element.prototype.getBoundingClientRect.call(element);

export const isRoot = (element: Element): boolean => element === document.documentElement || element === document.body;

export const isControl = (element: Element): boolean =>
  CONTROLS.has(roleOf(element) ?? '') && !matches(element, SURFACES);

export function contentOf(scope: Element, maxElements: number): Content {
  const content: Content = { elements: [], items: [], isCut: false };
  const stack = [scope];
  for (let element; (element = stack.pop());) {
    if (content.elements.length >= maxElements) return { ...content, isCut: true };
    const look = renderedLook(element);
    if (!look) continue;
    content.elements.push(element);
    if (isVisuallyHidden(element, look.style)) continue;
    const children = element instanceof SVGElement || isFrame(element) ? [] : renderedChildrenOf(element, look);
    if (look.style.visibility === 'visible') {
      if (isControl(element)) content.items.push({ kind: 'control', element, boxes: boxesOf(element) });
      for (const child of children)
        if (child instanceof Text && child.data.trim())
          content.items.push({ kind: 'text', element, boxes: boxesOf(child) });
    }
    for (const child of children.reverse()) if (child instanceof Element) stack.push(child);
  }
  return content;
}

function isVisuallyHidden(element: Element, style: CSSStyleDeclaration) {
  const { opacity, clipPath, overflow, display } = style;
  if (opacity === '0' || style.getPropertyValue('clip') !== 'auto' || /^inset\((50|100)%/.test(clipPath)) return true;
  if (overflow === 'visible' || display === 'contents' || isRoot(element)) return false;
  const { width, height } = rectOf(element);
  return Math.min(width, height) <= MAX_HIDING_PX;
}

const holdsFixed = ({ transform, translate, filter, perspective, contain }: CSSStyleDeclaration) =>
  [transform, translate, filter, perspective].some((value) => value !== 'none') ||
  /paint|layout|strict|content/.test(contain);

let containers = new WeakMap<Element, Element[]>();

/** Forgets what `containersOf` has cached, which holds only while the layout stays as it is. */
export function forgetContainers(): void {
  containers = new WeakMap();
}

/** The element and its chain of containing blocks, which alone can clip or scroll it. A fixed element ends the chain. */
export function containersOf(element: Element): Element[] {
  const known = containers.get(element);
  if (known) return known;
  const { position } = styleOf(element);
  const contains = (style: CSSStyleDeclaration) =>
    position === 'fixed'
      ? holdsFixed(style)
      : position !== 'absolute' || style.position !== 'static' || holdsFixed(style);
  let parent = matches(element, ':modal, :popover-open') ? null : parentOf(element);
  while (parent && !contains(styleOf(parent))) parent = parentOf(parent);
  const chain = [element, ...(parent ? containersOf(parent) : [])];
  containers.set(element, chain);
  return chain;
}

export const isFixed = (element: Element): boolean =>
  styleOf(containersOf(element).at(-1) ?? element).position === 'fixed';

/** The root's `overflow` applies to the viewport, and so does the body's unless the root has one. */
function viewportOverflowSource(): Element {
  const root = document.documentElement;
  return styleOf(root).overflow === 'visible' ? (document.querySelector('html > body') ?? root) : root;
}

/** What an element does with content that overflows it on one axis. */
export function overflowOf(element: Element, axis: 'overflowX' | 'overflowY'): 'shows' | 'scrolls' | 'clips' {
  const style = styleOf(element);
  const overflow = style[axis];
  if (overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return 'shows';
  if (element === document.documentElement || element === viewportOverflowSource()) return 'shows';
  return overflow === 'auto' || overflow === 'scroll' ? 'scrolls' : 'clips';
}

export const viewportClipsSideways = (): boolean => /hidden|clip/.test(styleOf(viewportOverflowSource()).overflowX);

/** Whether two elements look like items of one list. State classes, such as `active`, usually come last. */
export const areAlike = (one: Element, other: Element): boolean =>
  one !== other && one.localName === other.localName && one.classList[0] === other.classList[0];
