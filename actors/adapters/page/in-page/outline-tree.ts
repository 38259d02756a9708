// Builds the snapshot tree in one pass over the rendered page, keeping what has a role, an affordance or text.
import { quote } from '../../../../protocol/quote.ts';
import { noticeShadowRoot } from './activity.ts';
import { affordanceOf, isScrollable, listensForPresses, useOfItems, type Affordance } from './affordances.ts';
import { isTargetCell } from './cells.ts';
import { foldDecoration } from './decoration.ts';
import { isDecoy } from './editors.ts';
import { controlsIn, shape } from './folding.ts';
import { areasOf } from './image-maps.ts';
import { labelsOf } from './labels.ts';
import type { Look } from './look.ts';
import { nameOf } from './names.ts';
import { markInert, nodeOf, type OutlineNode } from './outline-node.ts';
import { Reader } from './reader.ts';
import { CELLS, CONTROLS, isEditingHost, roleOf } from './roles.ts';
import { attributeOf, hasAttributes, lineageOf, shadowOf, tagOf } from './tree.ts';
import { describeExtent } from './virtual-lists.ts';
import { isFadedOut, isVisible, renderedChildrenOf, renderedLook } from './visibility.ts';

const MAX_DEPTH = 1_000;

interface Context {
  reader: Reader;
  depth: number;
  cursor: string;
  /** Within a label whose text is already its control's name. */
  inLabel: boolean;
  /** The affordance that an ancestor's delegated listener gives to these items. */
  delegated?: Affordance;
  /** The nearest ancestor that listens for presses. */
  listener?: Element;
}

/** Collects the nodes under one parent, joining text that flows together into one. */
class Siblings {
  readonly #nodes: OutlineNode[] = [];
  #text = '';
  #sources: Element[] = [];

  addText(text: string, source: Element): void {
    this.#text += text;
    if (this.#sources.at(-1) !== source && text.trim()) this.#sources.push(source);
  }

  endText(): void {
    if (!this.#text) return;
    const name = this.#text.replace(/[^\S\n]+/g, ' ').trim();
    if (name) this.#nodes.push(nodeOf('text', name, this.#sources));
    this.#text = '';
    this.#sources = [];
  }

  add(nodes: OutlineNode[]): void {
    this.endText();
    for (const node of nodes) this.#nodes.push(node);
  }

  finish(): OutlineNode[] {
    this.endText();
    return foldDecoration(this.#nodes);
  }
}

export function outlineTree(root: Element): OutlineNode[] {
  const top = new Siblings();
  visit(root, top, { reader: new Reader(root), depth: 0, cursor: 'auto', inLabel: false });
  return lineageOf(root).some(isInert) ? markInert(top.finish()) : top.finish();
}

const isInert = (element: Element) => attributeOf(element, 'inert') !== null;

function visit(element: Element, siblings: Siblings, outer: Context): void {
  const look = outer.depth < MAX_DEPTH && !outer.reader.isReplaced(element) && renderedLook(element);
  if (!look) return;
  const isFaded = isFadedOut(element, look.style);
  const isPlain = !hasAttributes(element);
  const isHidden = !isPlain && outer.depth > 0 && attributeOf(element, 'aria-hidden') === 'true';
  const inert = !isPlain && isInert(element);
  if (!isFaded && !isHidden && !inert) return visitRendered(element, look, siblings, outer);
  if ((isFaded && look.style.pointerEvents === 'none') || (isHidden && isDecoy(element))) return;
  const inner = new Siblings();
  visitRendered(element, look, inner, outer);
  const nodes = inert ? markInert(inner.finish()) : inner.finish();
  // A transparent button appears on hover.
  const kept = isFaded ? controlsIn(nodes) : isHidden ? withoutDecoration(nodes) : nodes;
  if (kept.length) siblings.add(kept);
}

/** `aria-hidden` content without controls is decoration. With controls it is usually a page behind a dialog. */
function withoutDecoration(nodes: OutlineNode[]): OutlineNode[] {
  const controls = controlsIn(nodes);
  if (!controls.length) return [];
  const isPage = controls.some(({ role }) => CONTROLS.has(role));
  // Bare numbers are a gutter's line numbers.
  return isPage ? nodes : nodes.filter(({ role, name }) => role !== 'text' || !/^\d+$/.test(name));
}

function visitRendered(element: Element, look: Look, siblings: Siblings, outer: Context): void {
  const { tag, isShown, style } = look;
  const { cursor } = style;
  const { reader } = outer;
  const role = isShown ? roleOf(element) : undefined;
  const control = tag === 'label' && element instanceof HTMLLabelElement ? element.control : null;
  const asItem = outer.delegated && !['tbody', 'thead', 'g'].includes(tag) ? outer.delegated : undefined;
  let use = isShown && !control ? affordanceOf(element, cursor, outer.cursor) : undefined;
  const listener = use && listensForPresses(element) ? element : outer.listener;
  const delegated = asItem ? undefined : (use && use !== 'draggable' && useOfItems(element)) || outer.delegated;
  if (delegated && use !== 'dropzone' && tag !== 'svg') use = undefined;
  if (!use && role && listener && CELLS.has(role) && isTargetCell(element, role, listener)) use = 'clickable';
  if (isShown) use ??= asItem ?? (look.clips && isScrollable(element, style) ? 'scrollable' : undefined);

  const shadow = shadowOf(element);
  if (shadow) {
    noticeShadowRoot(shadow);
    reader.lists.scan(shadow);
  }
  const editorText = role === 'textbox' ? reader.editorTextOf(element, look) : undefined;
  const extent =
    editorText === undefined ? reader.lists.extentOf(element, look) : reader.lists.found.get(element)?.extent;
  if (extent && editorText === undefined && (look.clips || !role)) use = 'scrollable';

  const inLabel = outer.inLabel || (control !== null && isNamedByLabel(control));
  const context = { reader, depth: outer.depth + 1, cursor, inLabel, delegated, listener };
  const kind = role ?? use ?? (isShown ? graphicKindOf(element) : undefined);
  if (isShown && tag === 'img' && element instanceof HTMLImageElement)
    siblings.add(areasOf(element).flatMap((area) => shape(area, 'link', undefined, [])));
  if (kind) {
    const inner = new Siblings();
    if (!isEditingHost(element)) visitChildren(element, look, inner, context);
    const nodes = shape(element, kind, use, inner.finish(), extent && `showing=${quote(describeExtent(extent))}`);
    if (editorText) nodes[0]?.children.push(nodeOf('text', editorText, [element]));
    return siblings.add(nodes);
  }
  if (control && isShown) siblings.add(standInFor(control, element));
  endFlow(element, look, siblings);
  visitChildren(element, look, siblings, context);
  endFlow(element, look, siblings);
}

function endFlow(element: Element, { tag, display, isInline }: Look, siblings: Siblings): void {
  if (display.startsWith('inline-')) siblings.addText(' ', element);
  else if (!isInline || tag === 'br' || element instanceof SVGTextElement) siblings.endText();
}

function visitChildren(element: Element, look: Look, siblings: Siblings, context: Context): void {
  for (const child of context.reader.lists.inOrder(element, renderedChildrenOf(element, look))) {
    if (!(child instanceof Text)) {
      if (child instanceof Element) visit(child, siblings, context);
    } else if (!context.inLabel && look.isShown) {
      const { data } = child;
      const isWrapped = data.includes('\n') && look.style.whiteSpaceCollapse === 'collapse';
      siblings.addText(isWrapped ? data.replaceAll('\n', ' ') : data, element);
    }
  }
}

const isNamedByLabel = (control: Element) =>
  !attributeOf(control, 'aria-label') &&
  !attributeOf(control, 'aria-labelledby') &&
  (isReplacedByLabel(control) || control.checkVisibility({ visibilityProperty: true }));

const isReplacedByLabel = (control: Element) =>
  control.matches('[type=checkbox], [type=radio], [type=file]') &&
  !control.checkVisibility({ visibilityProperty: true });

/** A styled label often stands in for a control that is not rendered at all. */
function standInFor(control: Element, label: Element): OutlineNode[] {
  if (!isReplacedByLabel(control) || labelsOf(control).find(isVisible) !== label) return [];
  return shape(control, roleOf(control) ?? 'button', undefined, []);
}

/** A named SVG is an image, and the shapes of a large, simple SVG may be click targets. Icons are left out. */
function graphicKindOf(element: Element): string | undefined {
  if (!(element instanceof SVGElement)) return undefined;
  if (element instanceof SVGSVGElement) return nameOf(element, undefined) ? 'img' : undefined;
  const isShape =
    element instanceof SVGTextElement || (element instanceof SVGGeometryElement && tagOf(element) !== 'path');
  const drawing = isShape && element.ownerSVGElement;
  if (!drawing || drawing.clientWidth <= 64 || drawing.getElementsByTagName('*').length > 100) return undefined;
  return 'shape';
}
