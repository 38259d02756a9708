// One pass over the rendered page, which keeps what has a role, a use or text.
import { clip, quote, squash } from '../text/quote.ts';
import { noticeShadowRoot } from './activity.ts';
import { affordanceOf, delegatesToItems, isScrollable, type Affordance } from './affordances.ts';
import { labelsOf } from './labels.ts';
import { hintOf, nameOf } from './names.ts';
import { CELLS, CONTROLS, isEditingHost, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { statesOf } from './states.ts';
import { attributeOf, shadowOf, tagOf } from './tree.ts';
import { isInline, isVisible, renderedChildrenOf, renderedStyle } from './visibility.ts';

const MAX_DEPTH = 1_000;
const MAX_OPTIONS = 40;
const MAX_NAME_CHARS = 160;
const SHORT_NAME_CHARS = 60;

export interface OutlineNode {
  role: string;
  name: string;
  states: string[];
  actionable: boolean;
  /** The element itself, or for text the elements that hold its pieces. */
  sources: Element[];
  children: OutlineNode[];
}

interface Context {
  depth: number;
  cursor: string;
  /** Within a label whose text is already its control's name. */
  inLabel: boolean;
  /** A listener further up acts for the items here. */
  delegated: boolean;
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
    return this.#nodes;
  }
}

const nodeOf = (role: string, name: string, sources: Element[]): OutlineNode => ({
  role,
  name,
  states: [],
  actionable: false,
  sources,
  children: [],
});

export function outlineTree(root: Element): OutlineNode[] {
  const top = new Siblings();
  visit(root, top, { depth: 0, cursor: 'auto', inLabel: false, delegated: false });
  return top.finish();
}

function visit(element: Element, siblings: Siblings, outer: Context): void {
  const style = outer.depth < MAX_DEPTH && renderedStyle(element);
  if (!style) return;
  const { cursor } = style;
  const isShown = style.visibility === 'visible';
  const role = isShown ? roleOf(element) : undefined;
  const control = element instanceof HTMLLabelElement ? element.control : null;
  const isItem = outer.delegated && !['tbody', 'thead', 'g'].includes(tagOf(element));
  let use = isShown && !control ? affordanceOf(element, cursor, outer.cursor) : undefined;
  const delegated = (use === 'clickable' && !isItem && delegatesToItems(element)) || (outer.delegated && !isItem);
  if (delegated && tagOf(element) !== 'svg') use = undefined;
  if (isShown) use ??= isItem ? 'clickable' : isScrollable(element, style) ? 'scrollable' : undefined;
  if (attributeOf(element, 'aria-hidden') === 'true' && !use && !CONTROLS.has(role ?? '')) return;

  const inLabel = outer.inLabel || (control !== null && isNamedByLabel(control));
  const context = { depth: outer.depth + 1, cursor, inLabel, delegated };
  const kind = role ?? use ?? (isShown ? graphicKindOf(element) : undefined);
  if (kind) {
    const inner = new Siblings();
    if (!isEditingHost(element)) visitChildren(element, style, inner, context);
    return siblings.add(shape(element, kind, use, inner.finish()));
  }
  if (control && isShown) siblings.add(standInFor(control, element));
  const endFlow = () => {
    if (style.display.startsWith('inline-')) siblings.addText(' ', element);
    else if (!isInline(style) || tagOf(element) === 'br' || element instanceof SVGTextElement) siblings.endText();
  };
  endFlow();
  visitChildren(element, style, siblings, context);
  endFlow();
}

function visitChildren(element: Element, style: CSSStyleDeclaration, siblings: Siblings, context: Context): void {
  const shadow = shadowOf(element);
  if (shadow) noticeShadowRoot(shadow);
  for (const child of renderedChildrenOf(element, style)) {
    if (child instanceof Element) visit(child, siblings, context);
    else if (child instanceof Text && !context.inLabel && style.visibility === 'visible') {
      const { data } = child;
      const flows = !data.includes('\n') || style.whiteSpaceCollapse === 'collapse';
      siblings.addText(flows ? data.replaceAll('\n', ' ') : data, element);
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

/** A drawing with a name or an id is content, and its shapes may be what a task is about. An icon is neither. */
function graphicKindOf(element: Element): string | undefined {
  if (!(element instanceof SVGElement)) return undefined;
  if (element instanceof SVGSVGElement) return nameOf(element, undefined) ? 'img' : undefined;
  const drawing = element instanceof SVGGeometryElement && tagOf(element) !== 'path' && element.ownerSVGElement;
  if (!drawing || drawing.clientWidth <= 64 || drawing.getElementsByTagName('*').length > 100) return undefined;
  return 'shape';
}

/** All that these nodes say, in reading order, up to a little over `maxChars`. */
function wordsOf(nodes: OutlineNode[], maxChars: number): string {
  let words = '';
  for (const { name, children, role } of nodes) {
    if (words.length > maxChars) break;
    const own = name || wordsOf(children, maxChars - words.length);
    if (own && role !== 'combobox') words += words ? ` ${own}` : own;
  }
  return words;
}

const needsOwnLine = ({ actionable, role }: OutlineNode) => actionable || role === 'iframe';

/** The outermost nodes that something can be done with. */
const controlsIn = (nodes: OutlineNode[]): OutlineNode[] =>
  nodes.flatMap((node) => (needsOwnLine(node) ? [node] : controlsIn(node.children)));

const hasLooseText = (nodes: OutlineNode[]): boolean =>
  nodes.some((node) => !node.actionable && (node.name !== '' || hasLooseText(node.children)));

/** Gives an element as few lines as lose nothing: often one, and none if it says nothing. */
function shape(element: Element, role: string, use: Affordance | undefined, children: OutlineNode[]): OutlineNode[] {
  const isControl = CONTROLS.has(role);
  // A listener around nothing but controls is there for them.
  const isWrapper = use === 'clickable' && !isControl && children.length > 0 && !hasLooseText(children);
  if (isWrapper && role === use && controlsIn(children).length && !isPointedAt(element)) return children;
  const name = nameOf(element, role === use ? undefined : role);
  const actionable = isControl || role === 'shape' || use !== undefined;
  const node = { role, name, states: statesOf(element, role, name), actionable, sources: [element], children };
  if (use && use !== role && use !== 'clickable') node.states.push(use);

  if (element instanceof HTMLSelectElement) node.children = optionsOf(element);
  else if (role === 'row') foldRow(node);
  else if (NAMED_BY_CONTENT.has(role)) foldNamed(node);
  else if (role === 'combobox' || role === 'textbox') foldValue(node);
  else if (!name && actionable && !isControl && use !== 'scrollable') nameByText(node);
  if (actionable && !node.name) addHints(node, element);

  if (actionable || node.name || node.states.length || role === 'iframe' || CELLS.has(role)) return [node];
  const [only, second] = node.children;
  if (!only || role === 'region' || role === 'group') return node.children;
  if (only.role === 'text' && !second) return [{ ...node, name: only.name, sources: only.sources, children: [] }];
  return role === 'listitem' && !second ? [only] : [node];
}

const isPointedAt = (element: Element) => getComputedStyle(element).cursor === 'pointer';

function foldNamed(node: OutlineNode): void {
  const words = wordsOf(node.children, Infinity);
  const tight = (text: string) => text.replace(/\s/g, '');
  if (node.name.length > MAX_NAME_CHARS && node.children.length) node.name = clip(node.name, SHORT_NAME_CHARS);
  // An `aria-label` can hide what the element shows, such as a count.
  else if (tight(node.name).includes(tight(words)) || !/[\p{L}\p{N}]/u.test(words)) absorbText(node);
}

function absorbText(node: OutlineNode): void {
  for (const child of node.children) if (child.role === 'text') node.sources.push(...child.sources.slice(0, 10));
  node.children = controlsIn(node.children);
}

function foldValue(node: OutlineNode): void {
  if (controlsIn(node.children).length || !node.children.length) return;
  node.states.unshift(`value=${quote(wordsOf(node.children, MAX_NAME_CHARS), MAX_NAME_CHARS)}`);
  absorbText(node);
}

function nameByText(node: OutlineNode): void {
  const words = squash(wordsOf(node.children, MAX_NAME_CHARS));
  node.name = words.length > MAX_NAME_CHARS ? clip(words, SHORT_NAME_CHARS) : words;
  if (node.name === words) absorbText(node);
}

/** A row is one line with its cells between bars, then a line for each control. */
function foldRow(row: OutlineNode): void {
  const cells = row.children;
  const isSimple = (node: OutlineNode): boolean =>
    !['table', 'grid', 'heading', 'form'].includes(node.role) && node.children.every(isSimple);
  if (!cells.every(isSimple)) return;
  const texts = cells.map((cell) => squash(cell.name || wordsOf(cell.children, Infinity)).replaceAll('|', '\\|'));
  if (texts.some(Boolean)) row.name = texts.join(' | ');
  for (const cell of cells) row.sources.push(...cell.sources, ...cell.children.flatMap(({ sources }) => sources));
  row.children = cells.flatMap((cell, index) => {
    if (!cell.actionable && !cell.states.length) return controlsIn(cell.children);
    return [{ ...cell, name: texts[index] ?? '', children: controlsIn(cell.children) }];
  });
}

function optionsOf(select: HTMLSelectElement): OutlineNode[] {
  const isList = select.multiple || select.size > 1;
  const options = [...select.options].filter((option) => !option.hidden);
  const shown = options.slice(0, isList ? Infinity : MAX_OPTIONS).map((option) => ({
    ...nodeOf('option', squash(option.label), [option]),
    states: statesOf(option, 'option', ''),
    actionable: isList,
  }));
  const more = options.length - shown.length;
  return more ? [...shown, { ...nodeOf('more', '', [select]), states: [`options=${more}`] }] : shown;
}

function addHints(node: OutlineNode, element: Element): void {
  const hint = hintOf(element);
  const isField = element.matches('input, textarea, select') || CONTROLS.has(node.role);
  if (hint && isField) node.states.push(`hint=${quote(hint)}`);
  else node.name = hint;
  if (element instanceof SVGGeometryElement) {
    const { x, y, width, height } = element.getBoundingClientRect();
    node.name = squash(`${tagOf(element)} ${attributeOf(element, 'fill') ?? ''} ${hint}`);
    node.states.push(`size=${Math.round(width)}x${Math.round(height)}`);
    node.states.push(`at=${Math.round(x + width / 2)},${Math.round(y + height / 2)}`);
  }
}
