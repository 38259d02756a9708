// Detects elements that are clickable, draggable or scrollable but have no role that says so.
import { elementIfPresent, elementOf, idOf } from './ids.ts';
import { isEditingHost } from './roles.ts';
import { attributeOf, childElementsOf, hasAttributes, matches, tagOf } from './tree.ts';

/**
 * The kind of event listener that the page has on an element. Only CDP can see listeners, so the host reports them.
 * `sort` means both press and drop listeners, as on a sortable list.
 */
export type Listening = 'drag' | 'drop' | 'sort' | 'press' | 'hover';

export type Affordance = 'clickable' | 'draggable' | 'dropzone' | 'scrollable';

const listening = new WeakMap<Element, Listening>();

/** Attributes that delegated listeners on the document commonly match. On a form they refer to submitting it. */
const DECLARED_USES = '[tabindex], :is([data-action], [data-toggle], [data-bs-toggle], [phx-click]):not(form)';

const DRAG_CURSORS = /^(grab|grabbing|move|all-scroll|.+-resize)$/;

/** Records each node's kind of listener. Returns their ids, with null for a node that is not an element of this document. */
export function noteListeners(kinds: Listening[], ...nodes: Node[]): (number | null)[] {
  return kinds.map((kind, index) => {
    const node = nodes[index];
    if (!(node instanceof Element) || node.ownerDocument !== document) return null;
    listening.set(node, kind);
    return idOf(node);
  });
}

export function forgetListeners(ids: number[]): void {
  for (const element of ids.map(elementIfPresent)) if (element) listening.delete(element);
}

const isPageRoot = (element: Element) => ['body', 'html'].includes(tagOf(element));

/** `cursor` is inherited, so it counts only where it differs from the parent's. */
export function affordanceOf(element: Element, cursor: string, parentCursor: string): Affordance | undefined {
  const ownCursor = cursor === parentCursor ? '' : cursor;
  const kind = listening.get(element);
  if ((!kind && !ownCursor && !hasAttributes(element)) || isPageRoot(element)) return undefined;
  if (kind === 'drag' || attributeOf(element, 'draggable') === 'true' || DRAG_CURSORS.test(ownCursor))
    return 'draggable';
  if (kind === 'drop' || kind === 'sort') return 'dropzone';
  if (kind === 'press' || kind === 'hover' || ownCursor === 'pointer') return 'clickable';
  if (!matches(element, DECLARED_USES)) return undefined;
  return Number(attributeOf(element, 'tabindex') ?? 0) >= 0 ? 'clickable' : undefined;
}

export const takesDrops = (id: number): boolean => ['drop', 'sort'].includes(listening.get(elementOf(id)) ?? '');

export const listensForPresses = (element: Element): boolean => listening.get(element) === 'press';

export const isOnlyHovered = (element: Element): boolean => listening.get(element) === 'hover';

export function isScrollable(element: Element, style: CSSStyleDeclaration): boolean {
  const { overflowX, overflowY } = style;
  const scrolls = (overflow: string) => overflow === 'auto' || overflow === 'scroll';
  if (scrolls(overflowY) && element.scrollHeight > element.clientHeight + 1) return !isViewport(element);
  return scrolls(overflowX) && element.scrollWidth > element.clientWidth + 1 && !isViewport(element);
}

/** The body's `overflow` applies to the viewport, unless the root element sets its own. */
const isViewport = (element: Element) =>
  element === document.documentElement ||
  (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible');

/** With one delegated listener on a list, a table or similar children, each item is the target, not the container. */
export function useOfItems(element: Element): Affordance | undefined {
  const kind = listening.get(element);
  if (kind !== 'press' && (kind !== 'sort' || isEditingHost(element))) return undefined;
  if (!hasLikeItems(element)) return undefined;
  return kind === 'sort' ? 'draggable' : 'clickable';
}

function hasLikeItems(element: Element): boolean {
  if (['ul', 'ol', 'table', 'tbody', 'svg'].includes(tagOf(element))) return element.childElementCount > 0;
  const [first, second] = [element.firstElementChild, element.lastElementChild];
  if (!first || !second || first === second) return false;
  const kindOf = (item: Element) => item.classList[0] ?? item.getAttributeNames().find((name) => /^data-/.test(name));
  const kind = kindOf(first);
  const isLikeFirst = (item: Element) => tagOf(item) === tagOf(first) && kindOf(item) === kind;
  return kind !== undefined && childElementsOf(element).every(isLikeFirst);
}
