// Traverses the flat tree: shadow roots in place of their hosts' children, and slots filled.

/** A form's fields shadow its properties by name, even in an isolated world, so they are read through the prototype. */
function reader<Owner extends Node, Key extends keyof Owner>(prototype: Owner, key: Key): (node: Owner) => Owner[Key] {
  const { get } = Object.getOwnPropertyDescriptor(prototype, key) as { get: () => unknown };
  return Function.prototype.call.bind(get) as (node: Owner) => Owner[Key];
}

const firstChildOf = reader(Node.prototype, 'firstChild');
const nextSiblingOf = reader(Node.prototype, 'nextSibling');
const parentNodeOf = reader(Node.prototype, 'parentNode');
const openShadowOf = reader(Element.prototype, 'shadowRoot');
const assignedSlotOf = reader(Element.prototype, 'assignedSlot');

export const parentElementOf = reader(Node.prototype, 'parentElement');
export const tagOf = reader(Element.prototype, 'localName');

export const attributeOf = (element: Element, name: string): string | null =>
  Element.prototype.getAttribute.call(element, name);

/** A fast path: most elements have no attributes. */
export const hasAttributes = (element: Element): boolean => Element.prototype.hasAttributes.call(element);

export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);

/** The elements that editors give an EditContext, besides custom ones. Reading the property on every element is slow. */
const EDIT_CONTEXT_TAGS = new Set('div span p canvas article section main aside blockquote body'.split(' '));

/** Whether the element takes text through the EditContext API, and leaves drawing it to the page. */
export const hasEditContext = (element: Element, tag = tagOf(element)): boolean =>
  (EDIT_CONTEXT_TAGS.has(tag) || tag.includes('-')) && 'editContext' in element && Boolean(element.editContext);

/** Only CDP can see closed shadow roots, so the host reports them. */
const closedRoots = new WeakMap<Element, ShadowRoot>();

export function noteClosedRoot(root: Node): void {
  if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
}

export const hasClosedRoot = (element: Element): boolean => closedRoots.has(element);

export const shadowOf = (element: Element): ShadowRoot | null =>
  openShadowOf(element) ?? closedRoots.get(element) ?? null;

export function slotOf(node: Element | Text): HTMLSlotElement | null {
  const slot = node instanceof Element ? assignedSlotOf(node) : node.assignedSlot;
  const parent = parentElementOf(node);
  const root = parent && closedRoots.get(parent);
  return root ? ([...root.querySelectorAll('slot')].find((each) => each.assignedNodes().includes(node)) ?? null) : slot;
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextSiblingOf(child))
    children.push(child);
  return children;
}

/** In the DOM's own tree, where a slot or a shadow root changes nothing. */
export function childElementsOf(element: Element): Element[] {
  const children: Element[] = [];
  for (let child = firstChildOf(element); child; child = nextSiblingOf(child))
    if (child instanceof Element) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | null {
  const slot = node instanceof Element || node instanceof Text ? slotOf(node) : null;
  const parent = slot ?? parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** The element and its ancestors, nearest first. */
export function lineageOf(element: Element): Element[] {
  const lineage = [];
  for (let each: Element | null = element; each; each = parentOf(each)) lineage.push(each);
  return lineage;
}

export const isWithin = (element: Element, ancestor: Element): boolean => lineageOf(element).includes(ancestor);

/** Every element under `root` in document order, those in shadow roots too. */
export function descendantsOf(root: Document | Element | ShadowRoot, found: Element[] = []): Element[] {
  const ownShadow = root instanceof Element && shadowOf(root);
  if (ownShadow) descendantsOf(ownShadow, found);
  const all = root.querySelectorAll('*');
  // An indexed loop is several times faster than a NodeList's iterator.
  for (let index = 0, { length } = all; index < length; index += 1) {
    const element = all.item(index);
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) descendantsOf(shadow, found);
  }
  return found;
}

export function focusedElement(): Element | null {
  let focused = document.activeElement;
  while (focused && shadowOf(focused)?.activeElement) focused = shadowOf(focused)?.activeElement ?? null;
  return focused;
}

export function elementAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (;;) {
    const inner = hit && shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit) return hit;
    hit = inner;
  }
}

export function isFrame(element: Element, tag = tagOf(element)): boolean {
  if (tag === 'object') return element instanceof HTMLObjectElement && element.contentWindow !== null;
  return tag === 'iframe' || tag === 'frame';
}
