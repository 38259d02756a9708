// Reads a code editor or a terminal that takes keys in a hidden input and draws its text in `aria-hidden` lines.
import { isKeyCatcher } from './states.ts';
import { attributeOf, childrenOf, hasEditContext, matches, parentOf } from './tree.ts';

const HIDDEN = '[aria-hidden=true]';
const REAL_CONTROLS = 'button, a[href], input, [role=button]';

/** An input may be wrapped in boxes that only position it. */
const MAX_WRAPPERS = 2;
const MAX_WRAPPER_PX = 40;

const MAX_PARTS = 100;

export interface DrawnEditor {
  /** The box that the text is seen through. */
  frame: Element;
  /** The element whose children are the lines. */
  lines: Element;
  /** The `aria-hidden` parts that `text` replaces: the lines, gutters, a minimap. */
  parts: Element[];
  text: string;
}

/** The editor that this element is the input of. */
export function drawnEditorOf(input: Element): DrawnEditor | undefined {
  // A canvas has no lines to read, but its EditContext has the text.
  if (input instanceof HTMLCanvasElement) return { frame: input, lines: input, parts: [], text: contextTextOf(input) };
  const isInput = hasEditContext(input) ? !input.textContent.trim() : isKeyCatcher(input) && !isDecoy(input);
  const frame = isInput ? frameAround(input) : undefined;
  if (!frame) return undefined;
  const parts = [...frame.querySelectorAll(HIDDEN)]
    .slice(0, MAX_PARTS)
    .filter((part) => !part.contains(input) && !part.querySelector(REAL_CONTROLS) && part.checkVisibility());
  const written = parts.filter((part) => shownTextOf(part).trim());
  const withCaret = written.filter((part) => getComputedStyle(part).cursor === 'text');
  const [content] = (withCaret.length ? withCaret : written.filter((part) => /[^\d\s]/.test(shownTextOf(part)))).sort(
    (one, other) => shownTextOf(other).length - shownTextOf(one).length,
  );
  if (!content) return hasEditContext(input) ? { frame, lines: input, parts, text: '' } : undefined;
  const lines = parentOfLines(content);
  return { frame, lines, parts, text: textOfLines(lines) };
}

/** A field that a widget keeps for itself, for form submission or an input method, and that a person cannot use. */
export function isDecoy(field: Element): boolean {
  if (attributeOf(field, 'aria-hidden') !== 'true' || attributeOf(field, 'tabindex') !== '-1') return false;
  if (!matches(field, 'input:not([type=file]), textarea, select')) return false;
  const { opacity, pointerEvents } = getComputedStyle(field);
  const { width, height } = field.getBoundingClientRect();
  return opacity === '0' || pointerEvents === 'none' || Math.min(width, height) <= 3 || matches(field, '[readonly]');
}

function contextTextOf(input: Element): string {
  const context = 'editContext' in input ? input.editContext : undefined;
  return context instanceof Object && 'text' in context ? String(context.text) : '';
}

function frameAround(input: Element): Element | undefined {
  let frame = parentOf(input);
  for (let count = 0; frame && count < MAX_WRAPPERS; count += 1) {
    const { width, height } = frame.getBoundingClientRect();
    if (height > 0 && width > MAX_WRAPPER_PX) break;
    frame = parentOf(frame);
  }
  return frame && !matches(frame, 'body, html, form') ? frame : undefined;
}

const shownTextOf = (part: Element) => (part instanceof HTMLElement ? part.innerText : '');

const elementsIn = (parent: Element) => childrenOf(parent).filter((child) => child instanceof Element);

const isBlock = (element: Element) => !getComputedStyle(element).display.startsWith('inline');

function parentOfLines(content: Element): Element {
  const [only, second] = elementsIn(content).filter((child) => shownTextOf(child).trim());
  const holdsLines = only?.firstElementChild && !second && isBlock(only.firstElementChild);
  return holdsLines ? parentOfLines(only) : content;
}

/** Editors reuse line elements, so their order in the DOM is not the order on screen. */
function textOfLines(parent: Element): string {
  const blocks = elementsIn(parent).filter((child) => isBlock(child) && child.checkVisibility());
  const lines = blocks
    .map((line) => ({ text: line.textContent, top: line.getBoundingClientRect().top }))
    .sort((one, other) => one.top - other.top);
  const text = lines.length ? lines.map((line) => line.text).join('\n') : shownTextOf(parent);
  return text.replaceAll('\u00a0', ' ').trimEnd();
}
