// The tree as it is rendered: shadow roots in place of their hosts' children, and slots filled.

/** A form's fields shadow its properties by name, even in an isolated world, so a form is read through the prototype. */
const own = <Key extends keyof Element>(element: Element, key: Key): Element[Key] =>
  element instanceof HTMLFormElement ? Reflect.get(Element.prototype, key, element) : element[key];

export function tagOf(element: Element): string {
  const tag: unknown = element.localName;
  return typeof tag === 'string' ? tag : 'form';
}

export const attributeOf = (element: Element, name: string): string | null =>
  Element.prototype.getAttribute.call(element, name);

export const matches = (element: Element, selector: string): boolean =>
  Element.prototype.matches.call(element, selector);

/** Only the protocol can see these, so the host reports them. */
const closedRoots = new WeakMap<Element, ShadowRoot>();

export function noteClosedRoot(root: Node): void {
  if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
}

export const hasClosedRoot = (element: Element): boolean => closedRoots.has(element);

export const shadowOf = (element: Element): ShadowRoot | null =>
  (element.shadowRoot && own(element, 'shadowRoot')) ?? closedRoots.get(element) ?? null;

export function slotOf(node: Element | Text): HTMLSlotElement | null {
  const [slot, parent] =
    node instanceof Element
      ? [own(node, 'assignedSlot'), own(node, 'parentElement')]
      : [node.assignedSlot, node.parentElement];
  const root = parent && closedRoots.get(parent);
  return root ? ([...root.querySelectorAll('slot')].find((each) => each.assignedNodes().includes(node)) ?? null) : slot;
}

export function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  const shadow = shadowOf(element);
  let child = shadow ? shadow.firstChild : own(element, 'firstChild');
  for (; child; child = child instanceof Element ? own(child, 'nextSibling') : child.nextSibling) children.push(child);
  return children;
}

export function parentOf(node: Node): Element | null {
  const slot = node instanceof Element || node instanceof Text ? slotOf(node) : null;
  const parent = slot ?? (node instanceof Element ? own(node, 'parentNode') : node.parentNode);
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
  for (const element of root.querySelectorAll('*')) {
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

export function isFrame(element: Element): boolean {
  const tag = tagOf(element);
  if (tag === 'object') return element instanceof HTMLObjectElement && element.contentWindow !== null;
  return tag === 'iframe' || tag === 'frame';
}
