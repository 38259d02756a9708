// Chooses the Playwright locator that a person would write for an element, and that matches nothing else.
import { clip } from '../../../../protocol/quote.ts';
import type { Locator, LocatorPart } from '../../../../protocol/replay.ts';
import { isRandomToken, steadyPart } from '../../../../protocol/volatile-text.ts';
import { doubtsAboutName, isHiddenForAria, isLocatorRole, labelTextsOf, normalized } from './playwright-aria.ts';
import { PlaywrightQuery } from './playwright-query.ts';
import { textOf } from './text.ts';
import { attributeOf, matches, tagOf } from './tree.ts';

const MAX_TEXT_CHARS = 80;
export const MAX_SOURCE_CHARS = 2_000;
const MAX_ANCESTORS = 12;
const MAX_WRAPPERS = 4;
const MAX_ITEM_TEXTS = 6;

/** People call these fields by their label: ARIA has no role for them. */
const BY_LABEL =
  'input:is([type=password], [type=file], [type=color], [type^=date], [type=time], [type=month], [type=week])';

/** What a framework numbers or hashes, and classes that come and go with the pointer or the focus. */
const GENERATED = /\d{3}|[-_]\d+([-_]|$)|[:«»]|^_r_|^(css|sc|svelte|jsx|ng|v)-|__\w{5}$/;
const STATE_CLASS =
  /hover|focus|active|selected|checked|disabled|dragg(ed|ing)|animat|(^|[-_])(open|enter|leave|appear|even|odd|has|is)($|[-_])/i;
const STATE_DATA = /^data-(state|testid|v-|focus|hover|highlighted|active|selected|headlessui|react|radix|orientation)/;

/** Roles that a page tends to have one of, which is then enough to say. */
const LONE_ROLES =
  /^(alert|alertdialog|dialog|status|log|menu|listbox|tooltip|main|table|grid|tree|list|tabpanel|progressbar|textbox|searchbox|combobox|slider)$/;
const ITEM_ROLES = /^(row|listitem|article|treeitem|group|gridcell|cell)$/;

interface Options {
  /** The locator must not depend on the element's own text, which is about to be asserted or changed. */
  ignoresText?: boolean;
  /** Only a locator by role, label, text or test id will do. */
  isSemantic?: boolean;
}

/** Undefined if Playwright cannot reach the element, as in a closed shadow root. */
export function locatorOf(element: Element, options: Options = {}, query = new PlaywrightQuery()): Locator | undefined {
  const own = semanticParts(element, query, options);
  const semantic = uniqueAmong(element, own, query);
  if (semantic ?? options.isSemantic) return semantic;
  return (
    aroundField(element, query) ?? uniqueAmong(element, cssParts(element), query) ?? byPosition(element, own, query)
  );
}

/** The first of `parts` that is unique in the page, or else inside an ancestor that has a good locator itself. */
export function uniqueAmong(element: Element, parts: LocatorPart[], query: PlaywrightQuery): Locator | undefined {
  const alone = parts.find((part) => query.isOnly(element, part));
  if (alone) return [alone];
  let fitting = parts;
  for (const ancestor of ancestorsOf(element).slice(0, MAX_ANCESTORS)) {
    fitting = fitting.filter((part) => query.isOnly(element, part, ancestor));
    if (!fitting[0]) break;
    const anchor = anchorParts(ancestor, element, query).find((part) => query.isOnly(ancestor, part));
    if (anchor) return [anchor, fitting[0]];
  }
  const visible = parts.map((part) => ({ ...part, isVisible: true })).find((part) => query.isOnly(element, part));
  return visible && [visible];
}

/** The forms of a text to try in turn: its steady part, and then all of it exactly. */
export function textForms(whole: string, mayBeExact = true): { text: string; isExact?: boolean; cutFrom?: string }[] {
  const steady = steadyPart(whole, { isChosen: true });
  if (!steady) return [];
  const text =
    steady.length > MAX_TEXT_CHARS ? steady.slice(0, MAX_TEXT_CHARS).replace(/\s\S*$|[\ud800-\udbff]$/, '') : steady;
  const exact = mayBeExact && text === whole ? [{ text, isExact: true }] : [];
  // "Row 1" is unique only until "Row 10" is drawn.
  return /\d$/.test(text) && exact.length
    ? exact
    : [{ text, cutFrom: text === whole ? undefined : clip(whole, MAX_SOURCE_CHARS) }, ...exact];
}

function semanticParts(element: Element, query: PlaywrightQuery, { ignoresText }: Options): LocatorPart[] {
  const found = query.roleOf(element);
  const role = found && isLocatorRole(found) && !isHiddenForAria(element) ? found : undefined;
  const by = (kind: 'label' | 'placeholder' | 'title' | 'text', text: string | null | undefined): LocatorPart[] =>
    textForms(normalized(text ?? '')).map((form) => ({ by: kind, ...form }));
  const isField = matches(element, 'input, textarea, select, [contenteditable], [role=textbox], [role=combobox]');
  const byLabel = by('label', labelTextsOf(element)[0]);
  const byName = role ? namedParts(element, role, query) : [];
  const text = query.textOf(element);
  const isNamedByText = ({ text: name = '' }: LocatorPart) =>
    text !== '' && name.includes(text.slice(0, MAX_TEXT_CHARS / 2));
  const testId = attributeOf(element, 'data-testid');
  const parts: LocatorPart[] = [
    ...(matches(element, BY_LABEL) ? byLabel : []),
    ...byName,
    ...(testId && !isRandomToken(testId) ? [{ by: 'testId', text: testId } as const] : []),
    ...byLabel,
    ...by('placeholder', attributeOf(element, 'placeholder')),
    ...(ignoresText || isField || text.length > 2 * MAX_TEXT_CHARS ? [] : by('text', text)),
    ...by('title', attributeOf(element, 'title')),
    ...(role && LONE_ROLES.test(role) ? [{ by: 'role', role } as const] : []),
  ];
  return ignoresText ? parts.filter((part) => part.by === 'testId' || !isNamedByText(part)) : parts;
}

function namedParts(element: Element, role: string, query: PlaywrightQuery): LocatorPart[] {
  const name = query.nameOf(element, role);
  const { hasSecret = false, hasGeneratedText = false } = name ? doubtsAboutName(element, role) : {};
  return hasSecret ? [] : textForms(name, !hasGeneratedText).map((form) => ({ by: 'role', role, ...form }));
}

/** An ancestor is known by its name, its test id or its id. One of many alike, such as a row, is known by its text. */
function anchorParts(ancestor: Element, inner: Element, query: PlaywrightQuery): LocatorPart[] {
  const role = query.roleOf(ancestor) ?? '';
  const testId = attributeOf(ancestor, 'data-testid');
  const isNamed = matches(ancestor, '[aria-label], [aria-labelledby], fieldset');
  const hasRole = isLocatorRole(role);
  const kinds: LocatorPart[] = [
    ...(hasRole && (LONE_ROLES.test(role) || ITEM_ROLES.test(role) || role === 'navigation')
      ? [{ by: 'role', role } as const]
      : []),
    ...(testId && !isRandomToken(testId) ? [{ by: 'testId', text: testId } as const] : []),
  ];
  const isRepeated = [ancestor.previousElementSibling, ancestor.nextElementSibling].some(
    (sibling) => sibling && tagOf(sibling) === tagOf(ancestor) && sibling.classList[0] === ancestor.classList[0],
  );
  const item = ITEM_ROLES.test(role) || isRepeated ? (kinds[0] ?? { by: 'css', text: kindOf(ancestor) }) : undefined;
  const cutFrom = item && clip(textOf(ancestor), MAX_SOURCE_CHARS);
  const texts = item ? itemTexts(ancestor, inner) : [];
  return [
    ...(hasRole && isNamed ? namedParts(ancestor, role, query) : []),
    ...texts.flatMap((hasText) => (item ? { ...item, hasText, cutFrom } : [])),
    ...kinds,
    ...identifyingCss(ancestor).map((text) => ({ by: 'css', text }) as const),
  ];
}

/** The cells or lines of an item, other than the inner element's own, those with words first. */
function itemTexts(item: Element, inner: Element): string[] {
  const own = normalized(textOf(inner));
  const lines = textOf(item).split(/[\t\n]+/, 2 * MAX_ITEM_TEXTS);
  const texts = lines.flatMap((line) =>
    textForms(
      normalized(
        own
          ? (line
              .replace(own, '\n')
              .split('\n')
              .find((each) => each.trim()) ?? '')
          : line,
      ),
      false,
    ),
  );
  const hasWords = (text: string) => Number(/\p{L}/u.test(text));
  return texts
    .map(({ text }) => text)
    .sort((one, other) => hasWords(other) - hasWords(one))
    .slice(0, MAX_ITEM_TEXTS);
}

const isSteady = (word: string) => !GENERATED.test(word) && !isRandomToken(word);

function identifyingCss(element: Element): string[] {
  const id = attributeOf(element, 'id');
  const attributes = Element.prototype.getAttributeNames
    .call(element)
    .filter((name) => name === 'name' || (/^data-[\w-]+$/.test(name) && !STATE_DATA.test(name)))
    .flatMap((name) => {
      const value = attributeOf(element, name) ?? '';
      return /^[\p{L}\p{N} _.[\]-]{1,40}$/u.test(value) && !isRandomToken(value) ? `[${name}="${value}"]` : [];
    });
  return [...(id && isSteady(id) ? [`#${CSS.escape(id)}`] : []), ...attributes.slice(0, 3)];
}

const classesOf = (element: Element) =>
  (attributeOf(element, 'class') ?? '')
    .split(/\s+/)
    .filter((name) => /^[a-z][\w-]*$/i.test(name) && isSteady(name) && !STATE_CLASS.test(name))
    .slice(0, 3)
    .map((name) => `.${name}`);

const kindOf = (element: Element) => classesOf(element)[0] ?? CSS.escape(tagOf(element));

function cssParts(element: Element): LocatorPart[] {
  const type = attributeOf(element, 'type');
  const tag = CSS.escape(tagOf(element)) + (type && /^\w+$/.test(type) ? `[type=${type}]` : '');
  return [...identifyingCss(element), ...classesOf(element), tag].map((text) => ({ by: 'css', text }));
}

/** The box that a widget draws around its input is known by that input. */
function aroundField(box: Element, query: PlaywrightQuery): Locator | undefined {
  const [field, another] = box.querySelectorAll('input:not([type=hidden], [aria-hidden=true]), [role=textbox]');
  const depth = field && !another ? ancestorsOf(field).indexOf(box) + 1 : 0;
  const inner = field && depth > 0 && depth <= MAX_WRAPPERS && locatorOf(field, { isSemantic: true }, query);
  return inner ? [...inner, { by: 'css', text: Array.from({ length: depth }, () => '..').join('/') }] : undefined;
}

/** The last resort: the element's place among its like. */
function byPosition(element: Element, own: LocatorPart[], query: PlaywrightQuery): Locator | undefined {
  for (const part of [...own, { by: 'css', text: kindOf(element) } as const]) {
    const nth = query.indexOf(element, part);
    if (nth >= 0) return [{ ...part, nth }];
  }
  return undefined;
}

/** Playwright's scopes follow the DOM, not slots. */
function ancestorsOf(element: Element): Element[] {
  const { parentNode } = element;
  const parent = parentNode instanceof ShadowRoot ? parentNode.host : parentNode;
  return parent instanceof Element && !matches(parent, 'body, html') ? [parent, ...ancestorsOf(parent)] : [];
}
