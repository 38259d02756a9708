import { boxesOfArea } from './image-maps.ts';
import { Look } from './look.ts';
import { childrenOf, hasEditContext, lineageOf, matches, tagOf } from './tree.ts';

/** These are not rendered whatever their `display`. In HTML, even a `script` is rendered if the page displays it. */
const NEVER_SHOWN = new Set(['area', 'noscript']);
const NEVER_SHOWN_IN_SVG = new Set(
  'defs title desc metadata script style symbol clipPath mask marker pattern'.split(' '),
);

/** The children of these elements are fallback content or values, and are not rendered as content. */
const OPAQUE = new Set(['iframe', 'canvas', 'video', 'audio', 'textarea', 'select', 'progress', 'meter']);

/** Returns the element's styles, or undefined if its whole subtree is not rendered. */
export function renderedLook(element: Element): Look | undefined {
  const tag = tagOf(element);
  if (NEVER_SHOWN.has(tag) || (NEVER_SHOWN_IN_SVG.has(tag) && element instanceof SVGElement)) return undefined;
  const look = new Look(tag, getComputedStyle(element));
  return look.display === 'none' || (look.clips && isCollapsed(element, look)) ? undefined : look;
}

/** Whether the element is collapsed by clipping it to zero size, like a closed accordion. */
function isCollapsed(element: Element, { tag, style, isInline }: Look): boolean {
  if (isInline || tag === 'input' || !(element instanceof HTMLElement)) return false;
  if (element === document.body || element === document.documentElement) return false;
  if ((element.offsetHeight > 0 && element.offsetWidth > 0) || hasEditContext(element)) return false;
  // A child positioned against an outer ancestor escapes the clip, like a dialog in an empty portal.
  const escapes = (child: Element) => {
    const { position } = getComputedStyle(child);
    return position === 'fixed' || (position === 'absolute' && style.position === 'static');
  };
  return ![...element.querySelectorAll(':scope > *, :scope > * > *')].some(escapes);
}

/**
 * Whether the element is hidden by `opacity: 0`, like an idle toast. It counts as shown if it is fading in, or if it is
 * outside the viewport and so may fade in on scroll.
 */
export function isFadedOut(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.opacity !== '0' || matches(element, 'input, select, textarea')) return false;
  if (element.getAnimations().some(({ playState }) => playState === 'running')) return false;
  const { top, bottom } = element.getBoundingClientRect();
  return style.position === 'fixed' || (top < innerHeight && bottom > 0);
}

export function renderedChildrenOf(element: Element, { tag, style }: Look): Node[] {
  if (OPAQUE.has(tag) || style.contentVisibility === 'hidden') return [];
  const children = childrenOf(element);
  if (tag !== 'details' || !(element instanceof HTMLDetailsElement) || element.open) return children;
  return children.filter((child) => child instanceof Element && tagOf(child) === 'summary').slice(0, 1);
}

/** The element's client rects, or those of its content if it has none with an area. */
export function boxesOf(node: Node): DOMRect[] {
  const hasArea = ({ width, height }: DOMRect) => width > 0 && height > 0;
  if (node instanceof Text) {
    const range = new Range();
    range.selectNode(node);
    return [...range.getClientRects()].filter(hasArea);
  }
  if (node instanceof HTMLAreaElement) return boxesOfArea(node);
  if (!(node instanceof Element)) return [];
  const look = renderedLook(node);
  if (!look) return [];
  if (look.display !== 'contents' && !node.checkVisibility({ visibilityProperty: true })) return [];
  const boxes = [...node.getClientRects()];
  if (node instanceof SVGGeometryElement) return boxes.map(withStroke);
  return boxes.some(hasArea) ? boxes.filter(hasArea) : renderedChildrenOf(node, look).flatMap(boxesOf);
}

/** A horizontal or vertical SVG line has a box with no area. */
const withStroke = ({ x, y, width, height }: DOMRect) =>
  new DOMRect(width ? x : x - 1, height ? y : y - 1, width || 2, height || 2);

export const isVisible = (element: Element): boolean => boxesOf(element).length > 0;

/** Visible and not transparent. A transparent element can still be clicked, and often appears on hover. */
export const isSeen = (element: Element): boolean =>
  isVisible(element) &&
  (element.checkVisibility({ opacityProperty: true }) ||
    !lineageOf(element).some((each) => isFadedOut(each, getComputedStyle(each))));
