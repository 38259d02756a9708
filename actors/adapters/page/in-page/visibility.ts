import { boxesOfArea } from './image-maps.ts';
import { Look } from './look.ts';
import { childrenOf, lineageOf, matches, tagOf } from './tree.ts';

const NEVER_SHOWN = new Set([
  'head',
  'area',
  'script',
  'style',
  'template',
  'noscript',
  'defs',
  'title',
  'desc',
  'metadata',
]);

/** What is inside these is a fallback or a value, not content. */
const OPAQUE = new Set(['iframe', 'canvas', 'video', 'audio', 'textarea', 'select', 'progress', 'meter']);

/** The element's look, unless neither it nor anything in it is rendered. */
export function renderedLook(element: Element): Look | undefined {
  const tag = tagOf(element);
  if (NEVER_SHOWN.has(tag)) return undefined;
  const look = new Look(tag, getComputedStyle(element));
  return look.display === 'none' || (look.clips && isFolded(element, look)) ? undefined : look;
}

/** A panel that is closed by clipping it to nothing. */
function isFolded(element: Element, { tag, style, isInline }: Look): boolean {
  if (isInline || tag === 'input' || !(element instanceof HTMLElement)) return false;
  if (element === document.body || element === document.documentElement) return false;
  if (element.offsetHeight > 0 && element.offsetWidth > 0) return false;
  // What is positioned against something further up escapes the clip, as a dialog in an empty portal does.
  const escapes = (child: Element) => {
    const { position } = getComputedStyle(child);
    return position === 'fixed' || (position === 'absolute' && style.position === 'static');
  };
  return ![...element.querySelectorAll(':scope > *, :scope > * > *')].some(escapes);
}

/**
 * It is transparent, as a toast is until it is needed. One that is fading in, or that lies beyond the viewport and so
 * may fade in when it is scrolled to, counts as shown.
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

/** The boxes that the element is drawn in. One that has none of its own has those of its content. */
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

/** A level or upright line has a box without area. */
const withStroke = ({ x, y, width, height }: DOMRect) =>
  new DOMRect(width ? x : x - 1, height ? y : y - 1, width || 2, height || 2);

export const isVisible = (element: Element): boolean => boxesOf(element).length > 0;

/** A transparent element can be pressed, and often shows once the pointer is on it, but nobody sees it yet. */
export const isSeen = (element: Element): boolean =>
  isVisible(element) &&
  (element.checkVisibility({ opacityProperty: true }) ||
    !lineageOf(element).some((each) => isFadedOut(each, getComputedStyle(each))));
