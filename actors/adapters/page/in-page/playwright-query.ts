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
  TAGS_BY_ROLE,
} from './playwright-aria.ts';
import { attributeOf } from './tree.ts';

type Scope = Document | Element;

const LABELLED = 'input, textarea, select, button, output, meter, progress, [aria-label], [aria-labelledby]';

/** These put words in a name that are in no text node. */
const NAME_SOURCES =
  'input, select, slot, [aria-label], [aria-labelledby], [aria-owns], [title], [alt], :not(:defined)';

/** Valid only until the page next runs, as it caches what it reads. */
export class PlaywrightQuery {
  readonly #texts = new Map<Node, string>();
  readonly #names = new Map<Element, string>();
  readonly #roles = new Map<Element, string | undefined>();
  readonly #openRoots = new Map<Scope | ShadowRoot, ShadowRoot[]>();

  all(locator: Locator, scope: Scope = document): Element[] {
    let scopes: Scope[] = [scope];
    let found: Element[] = [];
    for (const part of locator) {
      const { hasText, isVisible, nth } = part;
      found = [...new Set(scopes.flatMap((each) => this.#matching(part, each)))];
      if (hasText) found = found.filter((each) => matcherOf(hasText)(this.textOf(each)));
      if (isVisible) found = found.filter(isVisibleForPlaywright);
      if (nth !== undefined) found = found.slice(nth, nth + 1);
      scopes = found;
    }
    return found;
  }

  isOnly(element: Element, locator: Locator, scope?: Scope): boolean {
    const [first, second] = this.all(locator, scope);
    return first === element && !second;
  }

  textOf(element: Element): string {
    return normalized(plainTextOf(element, this.#texts));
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

  #matching(part: LocatorPart, scope: Scope): Element[] {
    const { text = '', isExact } = part;
    const fits = matcherOf(text, isExact);
    switch (part.by) {
      case 'css':
        return this.#select(text, scope);
      case 'testId':
        return this.#select(`[data-testid="${CSS.escape(text)}"]`, scope);
      case 'placeholder':
      case 'title':
        return this.#select(`[${part.by}]`, scope).filter((each) => fits(attributeOf(each, part.by) ?? ''));
      case 'label':
        return this.#select(LABELLED, scope).filter((each) => labelTextsOf(each).some(fits));
      case 'text': {
        const root = scope instanceof Element ? scope : scope.querySelector(':root');
        return root ? this.#withText(root, matcherOf(text), fits) : [];
      }
      case 'role': {
        const { role } = part;
        const words = text.toLowerCase().split(' ');
        return this.#select([TAGS_BY_ROLE.get(role) ?? [], `[role*="${CSS.escape(role)}" i]`].flat().join(), scope)
          .filter((each) => !text || this.#mayBeNamed(each, words))
          .filter((each) => this.roleOf(each) === role && (!text || fits(this.nameOf(each, role))))
          .filter((each) => !isHiddenForAria(each));
      }
    }
  }

  /** Computing a name is slow, and most elements plainly lack the words. */
  #mayBeNamed(element: Element, words: string[]): boolean {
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
  #withText(element: Element, holds: Matcher, fits: Matcher): Element[] {
    if (!holds(this.textOf(element))) return [];
    const children = [...element.querySelectorAll(':scope > *'), ...(element.shadowRoot?.children ?? [])];
    const inner = children.flatMap((child) => this.#withText(child, holds, fits));
    const isOwn = fits(this.textOf(element)) && !children.some((child) => fits(this.textOf(child)));
    return isOwn ? [element, ...inner] : inner;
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
