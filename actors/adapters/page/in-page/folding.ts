// Collapses each element into as few snapshot lines as possible without losing information.
import { clip, quote, squash } from '../../../../protocol/quote.ts';
import { isOnlyHovered, type Affordance } from './affordances.ts';
import { intersection } from './geometry.ts';
import { hintOf } from './hints.ts';
import { nameOf } from './names.ts';
import { CELLS, CONTROLS, NAMED_BY_CONTENT } from './roles.ts';
import { statesOf } from './states.ts';
import { tagOf } from './tree.ts';

const MAX_OPTIONS = 40;
const MAX_NAME_CHARS = 160;
const SHORT_NAME_CHARS = 60;

/** With more controls than this, text is not folded, so that each control stays next to its text. */
const MAX_FOLDED_CONTROLS = 4;

const FIELDS = new Set(['textbox', 'searchbox', 'spinbutton', 'combobox', 'slider']);

const TOO_MUCH_FOR_ROW = new Set(['table', 'grid', 'heading', 'form']);

export interface OutlineNode {
  role: string;
  name: string;
  states: string[];
  actionable: boolean;
  /** The element has no name or text, so it is identified by a hint and by its position. */
  wordless: boolean;
  /** The element itself, or for text the elements that hold its pieces. */
  sources: Element[];
  children: OutlineNode[];
}

export const nodeOf = (role: string, name: string, sources: Element[]): OutlineNode => ({
  role,
  name,
  states: [],
  actionable: false,
  wordless: false,
  sources,
  children: [],
});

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

const hasLooseText = (nodes: OutlineNode[]): boolean =>
  nodes.some((node) => !node.actionable && (node.name !== '' || hasLooseText(node.children)));

/** Whether a clickable element only wraps controls, or only tracks hover over them, and so needs no line of its own. */
function isWrapper(element: Element, children: OutlineNode[]): boolean {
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
): OutlineNode[] {
  const isControl = CONTROLS.has(role);
  if (use === 'clickable' && !isControl && isWrapper(element, children))
    return role === use ? children : shape(element, role, undefined, children);
  const name = nameOf(element, role === use ? undefined : role);
  const actionable = isControl || role === 'shape' || use !== undefined;
  const states = statesOf(element, role, name);
  const node = { role, name, states, actionable, wordless: false, sources: [element], children };
  if (use && use !== role && use !== 'clickable' && (use !== 'dropzone' || role !== 'textbox')) node.states.push(use);

  if (tagOf(element) === 'select' && element instanceof HTMLSelectElement) node.children = optionsOf(element);
  else if (role === 'row') foldRow(node);
  else if (NAMED_BY_CONTENT.has(role)) foldNamed(node);
  else if (role === 'combobox' || role === 'textbox') foldValue(node);
  else if (!name && actionable && !isControl && use !== 'scrollable') nameByText(node);
  if (actionable && !node.name) addHint(node, element);

  if (actionable || node.name || node.states.length || role === 'iframe' || CELLS.has(role)) return [node];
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
  node.children = controlsIn(node.children);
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

/** A row is one line with its cells between bars, then a line for each control. */
function foldRow(row: OutlineNode): void {
  const cells = row.children;
  if (!cells.every(fitsInRow)) return;
  const texts = cells.map(textInRow);
  if (texts.some(Boolean)) row.name = texts.join(' | ');
  row.children = [];
  cells.forEach((cell, index) => {
    row.sources.push(...cell.sources);
    for (const { sources } of cell.children) row.sources.push(...sources);
    if (!cell.actionable && !cell.states.length) controlsIn(cell.children, row.children);
    else row.children.push({ ...cell, name: texts[index] || cell.name, children: controlsIn(cell.children) });
  });
}

const fitsInRow = ({ role, children }: OutlineNode): boolean =>
  !TOO_MUCH_FOR_ROW.has(role) && children.every(fitsInRow);

function textInRow(cell: OutlineNode): string {
  const { name, wordless, actionable, children } = cell;
  const isWhole = name && !wordless && !(actionable && children.length);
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
  const hint = hintOf(element);
  node.wordless = true;
  if (element instanceof SVGGeometryElement) node.name = squash(`${tagOf(element)} ${hint}`);
  else if (!CONTROLS.has(node.role)) node.name = hint;
  else if (hint) node.states.push(`hint=${quote(hint)}`);
}
