// What tells apart an element that has no name.
import { clip, squash } from '../../../../protocol/quote.ts';
import { attributeOf } from './tree.ts';

const MAX_HINT_CHARS = 50;

/** Classes that come and go with the pointer, or say nothing of what the element is for. */
const INCIDENTAL = /hover|focus|state-|corner|widget|[:[]/;

/** The words that a style draws, an icon's title, the element's id, its classes or its picture. */
export function hintOf(element: Element): string {
  const icon = element.querySelector('svg, img, i, use');
  const { backgroundImage, content } = getComputedStyle(element);
  const picture = /url\("([^"]*)"\)/.exec(backgroundImage + content)?.[1];
  const drawnWords = (part: string) => /^"(.*\p{L}{2}.*)"$/u.exec(getComputedStyle(element, part).content)?.[1];
  const hints = [
    drawnWords('::before') ?? drawnWords('::after'),
    ...['title', 'alt', 'data-testid', 'name', 'id'].map((name) => attributeOf(element, name)),
    element.querySelector('title')?.textContent,
    classesOf(element),
    fileOf(attributeOf(element, 'src') ?? picture),
    icon && (fileOf(attributeOf(icon, 'src')) ?? classesOf(icon)),
    attributeOf(element, 'href'),
  ];
  return clip(squash(hints.find((hint) => hint?.trim()) ?? ''), MAX_HINT_CHARS);
}

const fileOf = (url: string | null | undefined) => (url?.startsWith('data:') ? '' : url?.split(/[/#]/).pop());

/** Of `icon icon-trash`, the second says it all. */
function classesOf(element: Element): string {
  const all = (attributeOf(element, 'class') ?? '').split(/\s+/).slice(0, 20);
  return all.filter((name) => !INCIDENTAL.test(name) && !all.some((other) => other.startsWith(`${name}-`))).join(' ');
}

/** The colour of a shape or a swatch, in the page's own word for it if there is one. */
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
