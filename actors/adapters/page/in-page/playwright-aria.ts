// Roles, names and text as Playwright's locators see them, which is not quite as a snapshot shows them.
import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { squash } from '../../../../protocol/quote.ts';
import { ariaLabelsOf, labelsOf } from './labels.ts';
import { nameOf } from './names.ts';
import { NAMED_BY_CONTENT } from './roles.ts';
import { MASK } from './secret-report.ts';
import { attributeOf, lineageOf, matches, tagOf } from './tree.ts';

const MAX_NAMED_DESCENDANTS = 200;

const NAMED = '[aria-label], [aria-labelledby], [title]';
const TEXTLESS = 'script, noscript, style, head';
const BUTTON_INPUT = 'input:is([type=button], [type=submit], [type=reset])';

/** Selects at least the elements that have a role without the attribute. Only these roles are put in locators. */
export const TAGS_BY_ROLE = new Map(
  Object.entries({
    button: 'button, input',
    link: 'a, area',
    textbox: 'input, textarea',
    searchbox: 'input',
    checkbox: 'input',
    radio: 'input',
    slider: 'input',
    spinbutton: 'input',
    combobox: 'input, select',
    listbox: 'select, datalist',
    option: 'option',
    heading: 'h1, h2, h3, h4, h5, h6',
    img: 'img, svg',
    dialog: 'dialog',
    status: 'output',
    list: 'ul, ol, menu',
    listitem: 'li',
    table: 'table',
    row: 'tr',
    cell: 'td',
    gridcell: 'td',
    columnheader: 'th',
    rowheader: 'th',
    form: 'form',
    group: 'fieldset, details, optgroup',
    region: 'section',
    article: 'article',
    navigation: 'nav',
    main: 'main',
    complementary: 'aside',
    progressbar: 'progress',
  }),
);

const STATED_ROLES = new Set(
  `alert alertdialog grid log menu menubar menuitem menuitemcheckbox menuitemradio radiogroup switch tab tablist tabpanel
  toolbar tooltip tree treegrid treeitem`.split(/\s+/),
);

export const isLocatorRole = (role: string): boolean => TAGS_BY_ROLE.has(role) || STATED_ROLES.has(role);

export const normalized = (text: string): string => squash(text.replace(/[\u200b\u00ad]/g, ''));

export function ariaRoleOf(element: Element): string | undefined {
  const [stated] = attributeOf(element, 'role')?.toLowerCase().trim().split(/\s+/) ?? [];
  const isMuted = stated === 'none' || stated === 'presentation';
  if (stated && !(isMuted && matches(element, 'button, input, select, textarea, a[href], [tabindex]'))) return stated;
  const tag = tagOf(element);
  if (element instanceof HTMLInputElement) return roleOfInput(element);
  if (tag === 'svg') return 'img';
  if (tag === 'summary') return undefined;
  if (tag === 'form' || tag === 'section')
    return matches(element, NAMED) ? (tag === 'form' ? tag : 'region') : undefined;
  const isPart = /^(td|th|tr|li)$/.test(tag);
  const holder = isPart ? attributeOf(element.closest('table, ul, ol') ?? element, 'role') : null;
  if (holder === 'none' || holder === 'presentation') return undefined;
  if (tag === 'td') return holder === 'grid' || holder === 'treegrid' ? 'gridcell' : 'cell';
  return tag === 'th' ? roleOfHeader(element) : (getRole(element) ?? undefined);
}

function roleOfInput(input: HTMLInputElement): string | undefined {
  const { type } = input;
  if (/^(button|submit|reset|image|file)$/.test(type)) return 'button';
  if (type === 'checkbox' || type === 'radio') return type;
  if (input.list && /^(email|search|tel|text|url)$/.test(type)) return 'combobox';
  if (type === 'hidden') return undefined;
  return type === 'search' ? 'searchbox' : type === 'number' ? 'spinbutton' : type === 'range' ? 'slider' : 'textbox';
}

function roleOfHeader(header: Element): string | undefined {
  const scope = attributeOf(header, 'scope');
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const neighbours = [header.previousElementSibling, header.nextElementSibling].flatMap((each) => each ?? []);
  if (!neighbours.length && (header.closest('table')?.rows.length ?? 2) <= 1) return undefined;
  const isData = (cell: Element) =>
    tagOf(cell) === 'td' && (cell.textContent.trim() !== '' || cell.childElementCount > 0);
  return neighbours.some(isData) ? 'rowheader' : 'columnheader';
}

/** Whether `getByRole` passes over the element. */
export function isHiddenForAria(element: Element): boolean {
  const drawn = (tagOf(element) === 'option' && element.closest('select')) || element;
  const isRendered = drawn.checkVisibility({ visibilityProperty: true });
  if (!isRendered && (getComputedStyle(drawn).display !== 'contents' || !isVisibleForPlaywright(drawn))) return true;
  return lineageOf(element).some((each) => attributeOf(each, 'aria-hidden') === 'true');
}

export function isVisibleForPlaywright(element: Element): boolean {
  if (getComputedStyle(element).display === 'contents') {
    const range = new Range();
    range.selectNodeContents(element);
    return range.getBoundingClientRect().width > 0;
  }
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** The accessible name, without text that CSS generates: libraries disagree on the spaces around that. */
export function ariaNameOf(element: Element, role: string): string {
  const { firstChild, lastChild } = element;
  const isByContent = NAMED_BY_CONTENT.has(role) || /cell$|header$|^row$/.test(role);
  if (
    isByContent &&
    firstChild === lastChild &&
    firstChild instanceof Text &&
    !matches(element, `${NAMED}, [id], [label], label *`)
  )
    return normalized(firstChild.data);
  if (element instanceof HTMLFormElement || element.shadowRoot) return nameOf(element, role);
  if (isByContent && element.querySelectorAll('*').length > MAX_NAMED_DESCENDANTS)
    return normalized(plainTextOf(element));
  const name = normalized(computeAccessibleName(element, { computedStyleSupportsPseudoElements: false }));
  const takesPlaceholder = matches(element, 'input, textarea') && !labelsOf(element).length;
  return name || (takesPlaceholder ? normalized(attributeOf(element, 'placeholder') ?? '') : '');
}

/** Whether the name holds a secret field's value, or text from CSS, so that Playwright's own is not known for sure. */
export function doubtsAboutName(element: Element, role: string): { hasSecret: boolean; hasGeneratedText: boolean } {
  const sources = [element, ...labelsOf(element), ...ariaLabelsOf(element)];
  const parts = sources.flatMap((source) => [source, ...source.querySelectorAll('*')].slice(0, 30));
  const generates = (part: Element) =>
    ['::before', '::after'].some((pseudo) => !/^(none|normal|"\s*")$/.test(getComputedStyle(part, pseudo).content));
  const hasField = sources.some(
    (source) => source.querySelector('input') ?? (source !== element && tagOf(source) === 'input'),
  );
  return { hasSecret: hasField && nameOf(element, role).includes(MASK), hasGeneratedText: parts.some(generates) };
}

/** The texts that `getByLabel` matches. */
export function labelTextsOf(element: Element): string[] {
  const referenced = ariaLabelsOf(element);
  const stated = normalized(attributeOf(element, 'aria-label') ?? '');
  if (!referenced.length && stated) return [stated];
  return (referenced.length ? referenced : labelsOf(element)).map((label) => normalized(plainTextOf(label)));
}

/** The elements whose text for Playwright is not their `textContent`, apart from the hosts of shadow roots. */
export const SPECIAL_TEXT = `${TEXTLESS}, ${BUTTON_INPUT}`;

/**
 * The text that `getByText`, `hasText` and `toContainText` match: every text node, hidden or not, with no gaps added.
 * `innerTextOf` gives that of a child.
 */
export function plainTextOf(node: Node, innerTextOf: (inner: Node) => string = plainTextOf): string {
  if (node instanceof Text) return node.data;
  if (node instanceof Element && matches(node, SPECIAL_TEXT)) return node instanceof HTMLInputElement ? node.value : '';
  let text = '';
  for (let child = node.firstChild; child; child = child.nextSibling) text += innerTextOf(child);
  return node instanceof Element && node.shadowRoot ? text + innerTextOf(node.shadowRoot) : text;
}
