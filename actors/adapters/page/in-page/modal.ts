// Finds what blocks the rest of the page. Hit tests decide, since `aria-modal` is often missing or left on a closed drawer.
import { intersection, viewportBox, type Box, type Point } from './geometry.ts';
import { elementAt, focusedElement, isWithin, lineageOf, matches } from './tree.ts';

const DIALOG = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]';
const POPUP = '[role=menu], [role=listbox]';
const HIDDEN_FROM_READERS = '[aria-hidden=true], [inert]';

const MAX_CANDIDATES = 50;

/** A backdrop may leave a scrollbar or a narrow bar uncovered. */
const MIN_BACKDROP_SHARE = 0.85;

/** Room for a close button or a caption beside the modal. */
const MAX_BACKDROP_CHARS = 80;

const FRACTIONS = [0.5, 0.02, 0.98];

/** A computed colour whose alpha is above 0 and below 1. */
const TRANSLUCENT = /(rgba\(.*,|\/) 0\.\d+\)$/;

/** The topmost dialog, drawer or menu that keeps the pointer from the rest of the document. */
export function openModal(): Element | undefined {
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  // A dialog in a shadow root holds the focus, or the middle of the viewport.
  const nearby = [focusedElement(), middle].flatMap((element) => (element ? lineageOf(element) : []));
  const dialogs = [...document.querySelectorAll(DIALOG), ...nearby.filter((each) => matches(each, DIALOG))];
  const rendered = [...new Set(dialogs)].filter(isOpaque).slice(-MAX_CANDIDATES);
  return (
    rendered.find((dialog) => isOnTop(dialog) && blocksPage(dialog)) ??
    rendered.findLast((dialog) => matches(dialog, ':modal')) ??
    nearby.findLast((each) => matches(each, POPUP) && hidesSiblings(each) && isSurrounded(each)) ??
    (middle ? modalWithoutRole(middle) : undefined)
  );
}

/** Whether the pointer can reach the element where it now is: its middle, or with `anywhere` an edge too. */
export const isReachable = (element: Element, anywhere = false): boolean =>
  pointsOn(element)
    .slice(0, anywhere ? undefined : 1)
    .some(({ x, y }) => {
      const hit = elementAt(x, y);
      return hit !== null && isWithin(hit, element);
    });

const isOpaque = (element: Element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

const pointsIn = ({ x, y, width, height }: Box): Point[] =>
  FRACTIONS.flatMap((down) => FRACTIONS.map((across) => ({ x: x + width * across, y: y + height * down })));

function pointsOn(element: Element): Point[] {
  const box = intersection(element.getBoundingClientRect(), viewportBox());
  return box ? pointsIn(box) : [];
}

/** A dialog's own box may be empty, with its panel positioned out of it, so the viewport is sampled too. */
const isOnTop = (dialog: Element) =>
  [...pointsOn(dialog), ...pointsIn(viewportBox())].some(({ x, y }) => {
    const hit = elementAt(x, y);
    return hit !== null && lineageOf(hit).find((each) => matches(each, DIALOG)) === dialog;
  });

function blocksPage(dialog: Element): boolean {
  if (matches(dialog, ':modal')) return true;
  const isDeclared = matches(dialog, '[aria-modal=true]') || hidesSiblings(dialog);
  return isSurrounded(dialog, (cover) => isDeclared || isWithin(cover, dialog) || isTinted(cover));
}

/** Libraries hide everything else from screen readers while a modal is open. */
const hidesSiblings = (modal: Element) =>
  lineageOf(modal).some(({ parentElement }) => {
    const siblings = parentElement === document.body ? [...document.body.children] : [];
    return siblings.some((sibling) => matches(sibling, HIDDEN_FROM_READERS) && hasText(sibling));
  });

/** Whether most of the viewport around the modal is a backdrop, or takes no pointer events. A toast may cover some. */
function isSurrounded(modal: Element, isBackdrop: (cover: Element) => boolean = () => true): boolean {
  const isLocked = getComputedStyle(document.querySelector('body') ?? modal).pointerEvents === 'none';
  if (isLocked || hasInertSiblings(modal)) return true;
  const hits = pointsIn(viewportBox()).flatMap(({ x, y }) => elementAt(x, y) ?? []);
  const open = hits.filter(
    (hit) => !isWithin(hit, modal) && !(coversViewport(hit) && isBare(hit, modal) && isBackdrop(hit)),
  );
  return open.length <= 2 && hits.some((hit) => coversViewport(hit) || coversViewport(modal));
}

const shownLength = (element: Element | null) => (element instanceof HTMLElement ? element.innerText.trim().length : 0);

const hasText = (element: Element) => element instanceof HTMLElement && element.textContent.trim() !== '';

/** An app's own shell may fill the viewport too, but a backdrop holds little besides the modal. */
const isBare = (cover: Element, modal: Element) =>
  isWithin(modal, cover) ? shownLength(cover) <= shownLength(modal) + MAX_BACKDROP_CHARS : shownLength(cover) === 0;

function hasInertSiblings(modal: Element): boolean {
  const others = [...document.querySelectorAll('body > *')].filter(
    (other) => !isWithin(modal, other) && other.firstElementChild && other.getBoundingClientRect().height > 0,
  );
  return others.length > 0 && others.every((other) => matches(other, '[inert]'));
}

function coversViewport(element: Element): boolean {
  if (matches(element, 'html, body')) return false;
  const { width = 0, height = 0 } = intersection(element.getBoundingClientRect(), viewportBox()) ?? {};
  if (width * height < MIN_BACKDROP_SHARE * innerWidth * innerHeight) return false;
  return lineageOf(element).slice(0, 3).some(isOutOfFlow);
}

export const isOutOfFlow = (element: Element): boolean =>
  ['fixed', 'absolute'].includes(getComputedStyle(element).position);

function isTinted(element: Element): boolean {
  const { backgroundColor, backdropFilter, opacity } = getComputedStyle(element);
  return TRANSLUCENT.test(backgroundColor) || backdropFilter !== 'none' || (opacity !== '1' && opacity !== '0');
}

/** A panel in the middle of a tinted backdrop, which is its parent or lies just under it. */
function modalWithoutRole(middle: Element): Element | undefined {
  const corner = elementAt(1, innerHeight - 2);
  if (!corner || corner === middle || !coversViewport(corner)) return undefined;
  const backdrop = document
    .elementsFromPoint(1, innerHeight - 2)
    .slice(0, 3)
    .find((each) => coversViewport(each) && isTinted(each) && getComputedStyle(each).position === 'fixed');
  if (!backdrop) return undefined;
  const panel = isWithin(middle, backdrop) ? backdrop : lineageOf(middle).findLast((each) => !isWithin(backdrop, each));
  const hasPageBehind = panel && shownLength(document.querySelector('body')) > shownLength(panel);
  return hasPageBehind && isOutOfFlow(panel) ? panel : undefined;
}
