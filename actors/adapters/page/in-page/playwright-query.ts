// Finds what a Playwright locator would, so that one is known to be unique before it is put in a test.
import type { Locator, LocatorPart } from '../../../../protocol/replay.ts';
import { ariaLabelsOf, labelsOf } from './labels.ts';
import {
  ariaNameOf,
  ariaRoleOf,
  isHiddenForAria,
  isVisibleForPlaywright,
  labelTextsOf,
  normalized,
  plainTextOf,
  SPECIAL_TEXT,
  TAGS_BY_ROLE,
} from './playwright-aria.ts';
import { attributeOf, childElementsOf, matches, parentElementOf } from './tree.ts';

type Scope = Document | Element;

const LABELLED = 'input, textarea, select, button, output, meter, progress, [aria-label], [aria-labelledby]';

/** These put words in a name that are in no text node. */
const NAME_SOURCES =
  'input, select, slot, [aria-label], [aria-labelledby], [aria-owns], [title], [alt], :not(:defined)';

/** Something other than their own text may name these. */
const NOT_PLAIN = 'textarea, [id], [aria-label], [aria-labelledby], [aria-owns], [title], [label], label *';

/** Valid only until the page next runs, as it caches what it reads. */
export class PlaywrightQuery {
  readonly #plainTexts = new Map<Node, string>();
  readonly #texts = new Map<Element, string>();
  readonly #names = new Map<Element, string>();
  readonly #roles = new Map<Element, string | undefined>();
  readonly #openRoots = new Map<Scope | ShadowRoot, ShadowRoot[]>();
  /** The document's elements that have, or have inside them, text that differs from `textContent`. */
  #special: Set<Element> | undefined;

  all(locator: Locator, scope: Scope = document): Element[] {
    let scopes: Scope[] = [scope];
    let found: Element[] = [];
    for (const part of locator) {
      found = [...new Set(scopes.flatMap((each) => [...this.#matching(part, each)]))];
      if (part.nth !== undefined) found = found.slice(part.nth, part.nth + 1);
      scopes = found;
    }
    return found;
  }

  /** Stops at the first other match, since a long list may have thousands. */
  isOnly(element: Element, part: LocatorPart, scope: Scope = document): boolean {
    let isFound = false;
    for (const each of this.#matching(part, scope)) {
      if (each !== element) return false;
      isFound = true;
    }
    return isFound;
  }

  /** The element's place among a part's matches, or -1. It looks at none that come later. */
  indexOf(element: Element, part: LocatorPart): number {
    let index = 0;
    for (const each of this.#matching(part, document)) {
      if (each === element) return index;
      index += 1;
    }
    return -1;
  }

  textOf(element: Element): string {
    const text = this.#texts.get(element) ?? normalized(this.#plainTextOf(element));
    this.#texts.set(element, text);
    return text;
  }

  roleOf(element: Element): string | undefined {
    if (!this.#roles.has(element)) this.#roles.set(element, ariaRoleOf(element));
    return this.#roles.get(element);
  }

  nameOf(element: Element, role: string): string {
    const name = this.#names.get(element) ?? ariaNameOf(element, role);
    this.#names.set(element, name);
    return name;
  }

  /** On a large page, `textContent` is many times faster than a walk. */
  readonly #plainTextOf = (node: Node): string => {
    this.#special ??= this.#findSpecial();
    if (node instanceof Element && !this.#special.has(node) && document.contains(node)) return node.textContent;
    const text = this.#plainTexts.get(node) ?? plainTextOf(node, this.#plainTextOf);
    this.#plainTexts.set(node, text);
    return text;
  };

  #findSpecial(): Set<Element> {
    const special = new Set<Element>();
    for (const inner of [
      ...document.querySelectorAll(SPECIAL_TEXT),
      ...this.#rootsIn(document).map(({ host }) => host),
    ])
      for (let each: Element | null = inner; each && !special.has(each); each = parentElementOf(each))
        special.add(each);
    return special;
  }

  *#matching(part: LocatorPart, scope: Scope): Generator<Element> {
    const { hasText, isVisible } = part;
    const holds = matcherOf(hasText ?? '');
    const [candidates, fits] = this.#candidates(part, scope);
    for (const each of candidates)
      if (
        (!hasText || holds(this.textOf(each))) &&
        (fits?.(each) ?? true) &&
        (!isVisible || isVisibleForPlaywright(each))
      )
        yield each;
  }

  /** The elements that a part may match, and the slower test that they must pass. */
  #candidates(part: LocatorPart, scope: Scope): [Iterable<Element>, ((element: Element) => boolean)?] {
    const { text = '', isExact } = part;
    const fits = matcherOf(text, isExact);
    switch (part.by) {
      case 'css':
        return [this.#select(text, scope)];
      case 'testId':
        return [this.#select(`[data-testid="${CSS.escape(text)}"]`, scope)];
      case 'placeholder':
      case 'title':
        return [this.#select(`[${part.by}]`, scope), (each) => fits(attributeOf(each, part.by) ?? '')];
      case 'label':
        return [this.#select(LABELLED, scope), (each) => labelTextsOf(each).some(fits)];
      case 'text': {
        const root = scope instanceof Element ? scope : scope.querySelector(':root');
        return [root ? this.#withText(root, matcherOf(text), fits) : []];
      }
      case 'role': {
        const { role } = part;
        const words = text.toLowerCase().split(' ');
        const css = [TAGS_BY_ROLE.get(role) ?? [], `[role*="${CSS.escape(role)}" i]`].flat().join();
        const hasRole = (each: Element) => this.roleOf(each) === role;
        const isNamed = (each: Element) =>
          this.#mayBeNamed(each, words) && hasRole(each) && fits(this.nameOf(each, role));
        return [this.#select(css, scope), (each) => (text ? isNamed(each) : hasRole(each)) && !isHiddenForAria(each)];
      }
    }
  }

  /** Computing a name is slow, and most elements plainly lack the words. */
  #mayBeNamed(element: Element, words: string[]): boolean {
    const plain =
      element.childElementCount === 0 &&
      !element.shadowRoot &&
      !matches(element, NOT_PLAIN) &&
      element.textContent.trim();
    if (plain) return words.every((word) => normalized(plain).toLowerCase().includes(word));
    const own = ['aria-label', 'title', 'placeholder', 'alt', 'value', 'label'].map((name) =>
      attributeOf(element, name),
    );
    const sources = [element, ...labelsOf(element), ...ariaLabelsOf(element)];
    const all = [...own, ...sources.map((each) => this.textOf(each))].join(' ').toLowerCase();
    if (words.every((word) => all.includes(word)) || !all.trim() || element.shadowRoot) return true;
    return sources.some(
      (each) => each.querySelector(NAME_SOURCES) ?? (each !== element && each.hasAttribute('aria-label')),
    );
  }

  /** The smallest elements whose text fits. */
  *#withText(element: Element, holds: Matcher, fits: Matcher): Generator<Element> {
    if (!holds(this.textOf(element))) return;
    const children = [...childElementsOf(element), ...(element.shadowRoot?.children ?? [])];
    if (fits(this.textOf(element)) && !children.some((child) => fits(this.textOf(child)))) yield element;
    for (const child of children) yield* this.#withText(child, holds, fits);
  }

  /** Playwright looks into open shadow roots, and not into closed ones. */
  #select(css: string, scope: Scope | ShadowRoot): Element[] {
    return [...scope.querySelectorAll(css), ...this.#rootsIn(scope).flatMap((root) => this.#select(css, root))];
  }

  #rootsIn(scope: Scope | ShadowRoot): ShadowRoot[] {
    const known = this.#openRoots.get(scope);
    if (known) return known;
    const roots = scope instanceof Element && scope.shadowRoot ? [scope.shadowRoot] : [];
    const all = scope.querySelectorAll('*');
    for (let index = 0, { length } = all; index < length; index += 1) {
      const { shadowRoot } = all.item(index);
      if (shadowRoot instanceof ShadowRoot) roots.push(shadowRoot);
    }
    this.#openRoots.set(scope, roots);
    return roots;
  }
}

type Matcher = (text: string) => boolean;

function matcherOf(wanted: string, isExact = false): Matcher {
  const lower = wanted.toLowerCase();
  return (text) => (isExact ? text === wanted : text.toLowerCase().includes(lower));
}
