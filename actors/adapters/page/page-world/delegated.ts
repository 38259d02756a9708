// Runs in the page's main world. A framework that delegates events to its root keeps each element's handlers in
// properties that an isolated world cannot see.
import { at } from './at.ts';

const MAX_ELEMENTS = 3_000;

/** React's props, and the properties in which Svelte and Solid keep a handler. */
const HANDLERS = {
  drop: ['onDrop', 'onDragOver'],
  press: ['onClick', 'onDoubleClick', 'onContextMenu', 'onMouseDown', 'onPointerDown', '__click', '$$click'],
  hover: ['onMouseEnter', 'onMouseOver', 'onPointerEnter'],
};

const JQUERY_PRESSES = ['click', 'dblclick', 'contextmenu', 'mousedown'];

/** jQuery UI builds these widgets from plain mouse events, so only their classes identify them. */
const WIDGETS = {
  drag: '.ui-draggable-handle, .ui-sortable-handle, .ui-slider-handle',
  drop: '.ui-droppable',
  press: '.ui-selectee',
};

type Kind = keyof typeof HANDLERS | keyof typeof WIDGETS;

/** Returns `[kind, element, kind, element, ...]`. If an element appears twice, its first kind wins. */
export function delegatedHandlers(hasRoot: boolean): (Kind | Element)[] | null {
  const jQuery = at(globalThis, 'jQuery');
  // Return early, so that a page without a framework root or jQuery observes no DOM calls from us.
  if (!hasRoot && !jQuery) return null;
  const found: (Kind | Element)[] = [];
  const add = (kind: Kind, elements: Iterable<Element>) => {
    for (const element of elements) if (found.length < 2 * MAX_ELEMENTS) found.push(kind, element);
  };
  if (at(jQuery, 'ui'))
    for (const kind of ['drag', 'drop', 'press'] as const) add(kind, matches(document, WIDGETS[kind]));
  for (const node of [document, ...document.querySelectorAll('*')]) {
    const keys = Object.keys(node);
    if (!keys.length) continue;
    const props = at(node, keys.find((key) => key.startsWith('__reactProps$')) ?? '') ?? node;
    const kind = (['drop', 'press', 'hover'] as const).find((each) => HANDLERS[each].some((name) => at(props, name)));
    if (kind && node instanceof Element) add(kind, [node]);
    if (jQuery) for (const selector of jQuerySelectorsOn(node, keys)) add('press', matches(node, selector));
  }
  return found;
}

/** The selectors of `$(node).on('click', selector, handler)`. */
function jQuerySelectorsOn(node: Node, keys: string[]): string[] {
  const stores = keys.filter((key) => key.startsWith('jQuery'));
  const events = stores.map(
    (key) => at(node, key, 'events') ?? at(globalThis, 'jQuery', 'cache', String(at(node, key)), 'events'),
  );
  const handlers: unknown[] = events.flatMap((all) => JQUERY_PRESSES.flatMap((type) => at(all, type)));
  return handlers.map((handler) => at(handler, 'selector')).filter((selector) => typeof selector === 'string');
}

/** jQuery's own selector extensions, such as `:visible`, match nothing here. */
function matches(root: ParentNode, selector: string): Iterable<Element> {
  try {
    return root.querySelectorAll(selector.replace(/^\s*>/, ':scope >'));
  } catch {
    return [];
  }
}
