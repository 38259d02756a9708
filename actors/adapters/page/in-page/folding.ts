// Collapses each element into as few snapshot lines as possible without losing information.
import { clip, quote, squash } from '../../../../protocol/quote.ts';
import { isOnlyHovered, type Affordance } from './affordances.ts';
import { isBackground, isResizer, isSpeck } from './decoration.ts';
import { intersection } from './geometry.ts';
import { captionOf, hintOf, identifierOf } from './hints.ts';
import { nameOf } from './names.ts';
import { nodeOf, type OutlineNode } from './outline-node.ts';
import { CELLS, CONTROLS, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { statesOf } from './states.ts';
import { attributeOf, tagOf } from './tree.ts';

const MAX_OPTIONS = 40;
const MAX_NAME_CHARS = 160;
const SHORT_NAME_CHARS = 60;

/** With more controls than this, text is not folded, so that each control stays next to its text. */
const MAX_FOLDED_CONTROLS = 4;

const FIELDS = new Set(['textbox', 'searchbox', 'spinbutton', 'combobox', 'slider']);

const TOO_MUCH_FOR_ROW = new Set(['table', 'grid', 'heading', 'form']);

/** These keep their own line inside a clickable element, whose text they would otherwise become. */
const SELF_CONTAINED = new Set(['dialog', 'alertdialog', 'alert', 'status', 'table', 'grid', 'treegrid', 'row']);

/** The text in these belongs to their items, and does not name them. */
const CONTAINERS = new Set(['table', 'grid', 'treegrid', 'tree', 'main', 'application']);

/** The nodes' text in reading order, up to slightly more than `maxChars`. */
function wordsOf(nodes: OutlineNode[], maxChars: number, counts: (node: OutlineNode) => boolean = () => true): string {
  let words = '';
  for (const node of nodes) {
    if (words.length > maxChars) break;
    if (node.role === 'combobox' || !counts(node)) continue;
    const own = (!node.wordless && node.name) || wordsOf(node.children, maxChars - words.length, counts);
    if (own) words += words ? ` ${own}` : own;
  }
  return words;
}

const needsOwnLine = ({ actionable, role }: OutlineNode) => actionable || role === 'iframe';

/** The outermost actionable nodes and frames. */
export function controlsIn(nodes: OutlineNode[], found: OutlineNode[] = []): OutlineNode[] {
  for (const node of nodes) {
    if (needsOwnLine(node)) found.push(node);
    else if (node.children.length) controlsIn(node.children, found);
  }
  return found;
}

/** The lines that remain when the text around them is folded into a name. */
function keptLinesIn(nodes: OutlineNode[], found: OutlineNode[] = []): OutlineNode[] {
  for (const node of nodes) {
    if (needsOwnLine(node) || SELF_CONTAINED.has(node.role)) found.push(node);
    else if (node.children.length) keptLinesIn(node.children, found);
  }
  return found;
}

const hasLooseText = (nodes: OutlineNode[]): boolean =>
  nodes.some((node) => !node.actionable && ((node.name !== '' && !node.wordless) || hasLooseText(node.children)));

/** Whether a clickable element only wraps controls, or only tracks hover over them, and so needs no line of its own. */
function isWrapper(element: Element, children: OutlineNode[]): boolean {
  const others = children.filter(({ role }) => !SELF_CONTAINED.has(role));
  const holdsOnlyParts = others.length < children.length && !hasLooseText(others);
  if (holdsOnlyParts && !CELLS.has(roleOf(element) ?? '') && getComputedStyle(element).cursor !== 'pointer')
    return true;
  const controls = controlsIn(children);
  if (!controls.length) return false;
  const isPointedAt = getComputedStyle(element).cursor === 'pointer';
  if (!isPointedAt && isOnlyHovered(element) && controls.length > MAX_FOLDED_CONTROLS) return true;
  if (hasLooseText(children)) return false;
  return !isPointedAt || controls.some(({ sources: [control] }) => control && holdsMiddleOf(control, element));
}

function holdsMiddleOf(inner: Element, outer: Element): boolean {
  const { x, y, width, height } = outer.getBoundingClientRect();
  const middle = { x: x + width / 2, y: y + height / 2, width: 1, height: 1 };
  return intersection(inner.getBoundingClientRect(), middle) !== undefined;
}

/** Builds an element's outline nodes: usually one, and none if it has no content. */
export function shape(
  element: Element,
  role: string,
  use: Affordance | undefined,
  children: OutlineNode[],
  extraState?: string,
): OutlineNode[] {
  const isControl = CONTROLS.has(role);
  if (use === 'clickable' && !isControl && !extraState && isWrapper(element, children))
    return role === use ? children : shape(element, role, undefined, children);
  const name = nameOf(element, role === use ? undefined : role);
  const actionable = isControl || role === 'shape' || use !== undefined;
  const states = statesOf(element, role, name);
  const node = { role, name, states, actionable, wordless: false, inert: false, sources: [element], children };
  if (use && use !== role && use !== 'clickable' && (use !== 'dropzone' || role !== 'textbox')) node.states.push(use);
  if (extraState) node.states.push(extraState);

  if (tagOf(element) === 'select' && element instanceof HTMLSelectElement) node.children = optionsOf(element);
  else if (role === 'row') foldRow(node);
  else if (NAMED_BY_CONTENT.has(role) || (name && role === 'clickable')) foldNamed(node);
  else if (role === 'combobox' || role === 'textbox') foldValue(node);
  else if (!name && actionable && !isControl && use !== 'scrollable' && !CONTAINERS.has(role)) nameByText(node);

  const lacksAlt = role === 'img' && !name && tagOf(element) === 'img' && attributeOf(element, 'alt') === null;
  if (lacksAlt) node.states.push('no-alt');
  if (!node.name && (node.actionable || lacksAlt) && role !== 'row') {
    if (!isControl && !node.children.length && !CELLS.has(role) && isSpeck(element)) return [];
    if (role === 'clickable' && !node.children.length && isBackground(element)) return [];
    addHint(node, element);
  }

  if (node.actionable || node.name || node.states.length || role === 'iframe' || CELLS.has(role)) return [node];
  const [only, second] = node.children;
  if (!only || role === 'region' || role === 'group') return node.children;
  if (only.role === 'text' && !second) return [{ ...node, name: only.name, sources: only.sources, children: [] }];
  return role === 'listitem' && !second ? [only] : [node];
}

const tight = (text: string) => text.replace(/\s/g, '');

function foldNamed(node: OutlineNode): void {
  const words = wordsOf(node.children, Infinity);
  if (node.name.length > MAX_NAME_CHARS && node.children.length) node.name = clip(node.name, SHORT_NAME_CHARS);
  // An `aria-label` can hide what the element shows, such as a count.
  else if (words === node.name || tight(node.name).includes(tight(words)) || !/[\p{L}\p{N}]/u.test(words))
    absorbText(node);
}

function absorbText(node: OutlineNode): void {
  for (const child of node.children) if (child.role === 'text') node.sources.push(...child.sources.slice(0, 10));
  node.children = keptLinesIn(node.children);
}

function foldValue(node: OutlineNode): void {
  if (controlsIn(node.children).length || !node.children.length) return;
  node.states.unshift(`value=${quote(wordsOf(node.children, MAX_NAME_CHARS), MAX_NAME_CHARS)}`);
  absorbText(node);
}

/** Names a card by its own text, leaving out nested buttons and cards, which get their own lines. */
function nameByText(node: OutlineNode): void {
  const isOwn = ({ actionable, role }: OutlineNode) => !actionable || role === 'link';
  const words = squash(wordsOf(node.children, MAX_NAME_CHARS, isOwn));
  const controls = controlsIn(node.children);
  const isPanel = controls.length > MAX_FOLDED_CONTROLS || controls.some(({ role }) => FIELDS.has(role));
  if (isPanel || words.length > MAX_NAME_CHARS) return void (node.name = clip(words, SHORT_NAME_CHARS));
  node.name = words;
  absorbText(node);
}

/** A row is one line with its cells between bars, then a line for each control. If every cell has a line, it is bare. */
function foldRow(row: OutlineNode): void {
  const cells = withoutResizers(row.children);
  if (!cells.every(fitsInRow)) return;
  const texts = cells.map(textInRow);
  const isRepeated = cells.every((cell, index) => (CELLS.has(cell.role) && hasLine(cell)) || !texts[index]);
  if (!isRepeated) row.name = texts.join(' | ');
  row.children = [];
  cells.forEach((cell, index) => {
    row.sources.push(...cell.sources);
    for (const { sources } of cell.children) row.sources.push(...sources);
    if (hasLine(cell)) row.children.push({ ...cell, name: texts[index] || cell.name, children: controlsOf(cell) });
    else if (cell.children.length) for (const control of controlsOf(cell)) row.children.push(control);
  });
}

const hasLine = ({ actionable, states }: OutlineNode) => actionable || states.length > 0;

const controlsOf = (cell: OutlineNode) => withoutResizers(controlsIn(cell.children));

const withoutResizers = (nodes: OutlineNode[]) =>
  nodes.some(isResizer) ? nodes.filter((node) => !isResizer(node)) : nodes;

const fitsInRow = ({ role, children }: OutlineNode): boolean =>
  !TOO_MUCH_FOR_ROW.has(role) && children.every(fitsInRow);

const looseWordsOf = (nodes: OutlineNode[]) => wordsOf(nodes, Infinity, ({ actionable }) => !actionable);

function textInRow(cell: OutlineNode): string {
  const { name, wordless, actionable, children } = cell;
  // A day in a calendar is labelled with its date, and shows only a number.
  const isWhole = name && !wordless && (!actionable || !children.length || name.includes(looseWordsOf(children)));
  return squash(isWhole ? name : wordsOf(hasLooseText(children) ? children : [cell], Infinity)).replaceAll('|', '\\|');
}

function optionsOf(select: HTMLSelectElement): OutlineNode[] {
  const isList = select.multiple || select.size > 1;
  const options = [...select.options].filter((option) => !option.hidden);
  const shown = options.slice(0, isList ? Infinity : MAX_OPTIONS).map((option) => ({
    ...nodeOf('option', squash(option.label), [option]),
    // A drop-down's value already shows which option is selected.
    states: statesOf(option, 'option', '').filter((state) => isList || state !== 'selected'),
    actionable: isList,
  }));
  const more = options.length - shown.length;
  return more ? [...shown, { ...nodeOf('more', '', [select]), states: [`options=${more}`] }] : shown;
}

function addHint(node: OutlineNode, element: Element): void {
  const caption = captionOf(element);
  const isShape = element instanceof SVGGeometryElement;
  const isControl = CONTROLS.has(node.role);
  node.wordless = true;
  if (!isControl) node.name = isShape ? squash(`${tagOf(element)} ${caption}`) : caption;
  // An empty cell is identified by its row, and its classes would read as its content.
  const isKnown = CELLS.has(node.role) || CONTAINERS.has(node.role);
  const hint = caption ? isControl && caption : isKnown ? identifierOf(element) : hintOf(element);
  if (hint) node.states.push(`hint=${quote(hint)}`);
}
