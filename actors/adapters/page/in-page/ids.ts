export const ELEMENT_GONE = 'The element is no longer in the page';

const ids = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry<number>((id) => elements.delete(id));
let lastId = 0;

/** Returns the element's id, which is stable and unique within this document. */
export function idOf(element: Element): number {
  const known = ids.get(element);
  if (known) return known;
  lastId += 1;
  ids.set(element, lastId);
  elements.set(lastId, new WeakRef(element));
  collected.register(element, lastId);
  return lastId;
}

export function elementIfPresent(id: number): Element | undefined {
  const element = elements.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : undefined;
}

export function elementOf(id: number): Element {
  const element = elementIfPresent(id);
  if (!element) throw new Error(ELEMENT_GONE);
  return element;
}

/** The element with this id, or the document's root if there is no id. */
export const scopeOf = (id: number | undefined): Element | null =>
  id === undefined ? document.documentElement : elementOf(id);
