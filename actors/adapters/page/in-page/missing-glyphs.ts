import { childrenOf } from './tree.ts';

const MAX_NODES = 50_000;
const MAX_GLYPH_CHECKS = 200;
const GLYPH_PX = 24;
/** A noncharacter, which no font has. */
const NO_GLYPH = '\u{10FFFF}';

/** Returns those of the Unicode `scripts` (or `Emoji`) in which some visible text is drawn as empty boxes. */
export function scriptsDrawnAsBoxes(scripts: string[]): string[] {
  const patternOf = (script: string) =>
    script === 'Emoji' ? '\\p{Emoji_Presentation}' : `(?=\\p{L})\\p{Script=${script}}`;
  const unseen = new Map(scripts.map((script) => [script, new RegExp(patternOf(script), 'gu')]));
  const anyScript = new RegExp(scripts.map(patternOf).join('|'), 'u');
  const checked = new Set<string>();

  /** Draws the character, since the page may bring a web font for it. */
  function isBox(character: string, fontFamily: string): boolean {
    if (checked.has(character + fontFamily) || checked.size >= MAX_GLYPH_CHECKS) return false;
    checked.add(character + fontFamily);
    return pixelsOf(character, fontFamily) === pixelsOf(NO_GLYPH, fontFamily);
  }

  function check(text: string, element: Element): void {
    if (!anyScript.test(text) || !isRendered(element)) return;
    const { fontFamily } = getComputedStyle(element);
    for (const [script, pattern] of unseen) {
      if (text.match(pattern)?.some((character) => isBox(character, fontFamily))) unseen.delete(script);
    }
  }

  const elements: Element[] = [...document.children];
  for (const element of elements) {
    if (element instanceof HTMLInputElement && element.type !== 'password')
      check(element.value || element.placeholder, element);
    for (const child of childrenOf(element)) {
      if (child instanceof Text) check(child.data, element);
      else if (child instanceof Element && elements.length < MAX_NODES) elements.push(child);
    }
  }
  return scripts.filter((script) => !unseen.has(script));
}

/** A slot has no box of its own, and nor has any other element with `display: contents`. */
const isRendered = (element: Element): boolean =>
  Element.prototype.checkVisibility.call(element, { visibilityProperty: true }) ||
  getComputedStyle(element).display === 'contents';

function pixelsOf(character: string, fontFamily: string): string | undefined {
  const context = new OffscreenCanvas(GLYPH_PX, GLYPH_PX).getContext('2d', { willReadFrequently: true });
  if (!context) return undefined;
  context.font = `${GLYPH_PX}px ${fontFamily}`;
  context.fillText(character, 0, GLYPH_PX - 4);
  return context.getImageData(0, 0, GLYPH_PX, GLYPH_PX).data.join();
}
