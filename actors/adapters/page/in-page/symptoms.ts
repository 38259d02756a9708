// What a page shows when it has broken between two calls, and whether it runs by itself.
import { clip, squash } from '../../../../protocol/quote.ts';
import { backgroundChanges } from './activity.ts';
import { isBlank } from './content.ts';
import { nextLull } from './scheduling.ts';
import { textOf } from './text.ts';
import { attributeOf, descendantsOf, elementAt, lineageOf, matches, shadowOf } from './tree.ts';
import { isVisible } from './visibility.ts';

const MAX_OVERLAY_CHARS = 300;

/** The share of the viewport's width and height that an overlay takes. */
const COVERED_SHARE = 0.75;

const ERROR_WORD = /(?:error|exception)\b|\bfailed\b|\bwith problems\b/i;
const SOURCE_POSITION = /\w\.[a-z]{1,6}(?::\d+:\d+| \(\d+:\d+\)| \d+:\d+)/;

interface Symptoms {
  /** The start of an error overlay's text. */
  overlay?: string;
  /** The page removed all that it showed, with no action in progress. */
  hasGoneBlank: boolean;
}

export function symptoms(): Symptoms {
  const overlay = errorOverlay();
  return { overlay, hasGoneBlank: !overlay && backgroundChanges().hasRemoved && isBlank() };
}

/** Lets overdue timers run, and returns whether the page has changed by itself in the last `withinMs`. */
export async function hasChangedItself(withinMs: number): Promise<boolean> {
  await nextLull();
  return performance.now() - backgroundChanges().lastAt < withinMs;
}

/**
 * An error overlay covers the viewport, and has two of three marks: it speaks of an error, it has a position in a
 * source file, and it is kept apart from the app's styles, in a shadow root or a frame of its own.
 */
function errorOverlay(): string | undefined {
  const hit = elementAt(innerWidth / 2, innerHeight / 2);
  if (!hit) return undefined;
  const ownHost = ownShadowHostOf(hit);
  // A backdrop may be beside the dialog, and not around it.
  const cover = [...lineageOf(hit).reverse(), ...(ownHost ? descendantsOf(ownHost) : [])].find(coversViewport);
  if (!cover) return undefined;
  const framed = cover instanceof HTMLIFrameElement ? cover.contentDocument : null;
  const host = ownShadowHostOf(cover);
  const text = squash(framed ? framed.documentElement.innerText : dialogTextOf(host ?? cover));
  const marks = [host ?? framed?.URL.startsWith('about:'), ERROR_WORD.test(text), SOURCE_POSITION.test(text)];
  return marks.filter(Boolean).length >= 2 ? clip(text, MAX_OVERLAY_CHARS).toWellFormed() : undefined;
}

function dialogTextOf(root: Element): string {
  const isDialog = (each: Element) => matches(each, 'dialog, [role$=dialog]') && isVisible(each);
  const dialog = [root, ...descendantsOf(root)].find(isDialog) ?? root;
  return `${attributeOf(dialog, 'aria-label') ?? ''} ${textOf(dialog)}`;
}

function coversViewport(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  if (width < COVERED_SHARE * innerWidth || height < COVERED_SHARE * innerHeight) return false;
  return getComputedStyle(element).position === 'fixed';
}

/** An app's own dialog may be a web component too, but then its content is slotted in from the app. */
function ownShadowHostOf(cover: Element): Element | undefined {
  const root = cover.getRootNode();
  const host = shadowOf(cover) ? cover : root instanceof ShadowRoot ? root.host : undefined;
  return host && !host.hasChildNodes() ? host : undefined;
}
