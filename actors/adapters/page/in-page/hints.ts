// Hints that identify an element that has no accessible name.
import { clip, squash } from '../../../../protocol/quote.ts';
import { attributeOf } from './tree.ts';

const MAX_HINT_CHARS = 50;

/** Classes that change with the pointer, or that do not describe the element's purpose. */
const INCIDENTAL = /hover|focus|state-|corner|widget|[:[]/;

/** Words that are meant for people, though they are no accessible name: CSS-generated text or a tooltip. */
export function captionOf(element: Element): string {
  const drawnWords = (part: string) => /^"(.*\p{L}{2}.*)"$/u.exec(getComputedStyle(element, part).content)?.[1];
  return firstOf([
    drawnWords('::before') ?? drawnWords('::after'),
    ...['title', 'alt'].map((name) => attributeOf(element, name)),
    element.querySelector('title')?.textContent,
  ]);
}

/** What the page's source calls the element: a test id, a name or an id. */
export const identifierOf = (element: Element): string =>
  firstOf(['data-testid', 'name', 'id'].map((name) => attributeOf(element, name)));

/** The first available of: an identifier, classes, an image's file name. A hint is never shown as a name. */
export function hintOf(element: Element): string {
  const icon = element.querySelector('svg, img, i, use');
  const { backgroundImage, content } = getComputedStyle(element);
  const picture = /url\("([^"]*)"\)/.exec(backgroundImage + content)?.[1];
  return firstOf([
    identifierOf(element),
    fileOf(attributeOf(element, 'src')),
    classesOf(element),
    fileOf(picture),
    icon && (fileOf(attributeOf(icon, 'src')) ?? classesOf(icon)),
    attributeOf(element, 'href'),
  ]);
}

const firstOf = (hints: (string | null | undefined)[]) =>
  clip(squash(hints.find((hint) => hint?.trim()) ?? ''), MAX_HINT_CHARS);

const fileOf = (url: string | null | undefined) => (url?.startsWith('data:') ? '' : url?.split(/[/#]/).pop());

/** Drops a class that is a prefix of another: `icon icon-trash` becomes `icon-trash`. */
function classesOf(element: Element): string {
  const all = (attributeOf(element, 'class') ?? '').split(/\s+/).slice(0, 20);
  return all.filter((name) => !INCIDENTAL.test(name) && !all.some((other) => other.startsWith(`${name}-`))).join(' ');
}

/** The colour of a shape or a swatch, as the page wrote it where possible (`red` rather than `rgb(...)`). */
export function colorOf(element: Element): string | undefined {
  if (element instanceof SVGGeometryElement || element instanceof SVGTextElement) {
    const { fill, stroke } = getComputedStyle(element);
    if (fill === 'none') return attributeOf(element, 'stroke') ?? stroke;
    return element.style.fill || (attributeOf(element, 'fill') ?? fill);
  }
  const { backgroundColor } = getComputedStyle(element);
  if (!(element instanceof HTMLElement) || (backgroundColor.endsWith(', 0)') && backgroundColor.startsWith('rgba')))
    return undefined;
  return element.style.backgroundColor || backgroundColor;
}
