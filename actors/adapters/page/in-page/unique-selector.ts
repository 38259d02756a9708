import { elementOf } from './ids.ts';
import { queryAll } from './query.ts';
import { attributeOf, matches, tagOf } from './tree.ts';

/** Ids and classes that a bundler or framework generated, and that would differ on the next run. */
const GENERATED = /\d{3}|[:«»]|^_r_|^(css|sc|svelte|jsx)-/;

/** A chain of selectors, one for the document and one for each shadow root, that matches only this element. */
export function selectorStepsOf(id: number): string[] {
  const steps = [];
  for (let element: Element | undefined = elementOf(id); element;) {
    const root = element.getRootNode();
    const host: Element | undefined = root instanceof ShadowRoot ? root.host : undefined;
    steps.unshift(selectorWithin(element, host ?? document));
    element = host;
  }
  return steps;
}

function selectorWithin(element: Element, scope: Document | Element): string {
  const isUnique = (selector: string) => queryAll(selector, scope).length === 1;
  let below = '';
  for (let each: Element | null = element; each; each = each.parentElement) {
    const unique = namesOf(each).find((name) => isUnique(name + below));
    if (unique) return unique + below;
    const step = stepTo(each);
    if (isUnique(step + below)) return step + below;
    below = ` > ${step}${below}`;
  }
  return `${scope instanceof Element ? ':host' : ''}${below}`.replace(/^ > /, '');
}

function namesOf(element: Element): string[] {
  const tag = CSS.escape(tagOf(element));
  const id = attributeOf(element, 'id');
  const byAttribute = ['data-testid', 'name', 'aria-label'].flatMap((name) => {
    const value = attributeOf(element, name);
    return value && /^[\p{L}\p{N} _.-]{1,60}$/u.test(value) ? `${tag}[${name}="${value}"]` : [];
  });
  return [...(id && !GENERATED.test(id) ? [`#${CSS.escape(id)}`] : []), ...byAttribute, classNameOf(element)];
}

function classNameOf(element: Element): string {
  const classes = [...element.classList].filter((name) => !GENERATED.test(name)).slice(0, 2);
  return [tagOf(element), ...classes].map((name) => CSS.escape(name)).join('.');
}

function stepTo(element: Element): string {
  const name = classNameOf(element);
  const siblings = [...(element.parentNode?.querySelectorAll('*') ?? [])].filter(
    (each) => each.parentNode === element.parentNode,
  );
  const isAlone = siblings.filter((each) => matches(each, name)).length === 1;
  return isAlone ? name : `${name}:nth-child(${siblings.indexOf(element) + 1})`;
}
