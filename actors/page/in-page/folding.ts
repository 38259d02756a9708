// Gives each element as few snapshot lines as lose nothing.
import { clip, quote, squash } from '../text/quote.ts';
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

/** With more controls than this, it matters which text stands beside which. */
const MAX_FOLDED_CONTROLS = 4;

const FIELDS = new Set(['textbox', 'searchbox', 'spinbutton', 'combobox', 'slider']);

export interface OutlineNode {
  role: string;
  name: string;
  states: string[];
  actionable: boolean;
  /** The page gives it no words, so it is told apart by a hint, and by where it is. */
  wordless?: boolean;
  /** The element itself, or for text the elements that hold its pieces. */
  sources: Element[];
  children: OutlineNode[];
}

export const nodeOf = (role: string, name: string, sources: Element[]): OutlineNode => ({
  role,
  name,
  states: [],
  actionable: false,
  sources,
  children: [],
});

/** All that these nodes say, in reading order, up to a little over `maxChars`. */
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

/** The outermost nodes that something can be done with. */
export const controlsIn = (nodes: OutlineNode[]): OutlineNode[] =>
  nodes.flatMap((node) => (needsOwnLine(node) ? [node] : controlsIn(node.children)));

const hasLooseText = (nodes: OutlineNode[]): boolean =>
  nodes.some((node) => !node.actionable && (node.name !== '' || hasLooseText(node.children)));

/** A listener around nothing but controls is there for them, as is one that only follows the pointer over them. */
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

/** Often one line, and none if the element says nothing. */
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
  const node = { role, name, states: statesOf(element, role, name), actionable, sources: [element], children };
  if (use && use !== role && use !== 'clickable' && (use !== 'dropzone' || role !== 'textbox')) node.states.push(use);

  if (element instanceof HTMLSelectElement) node.children = optionsOf(element);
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

/** A card is named by its own words: those of a button or a card inside it have their own lines. */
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
  const isSimple = (node: OutlineNode): boolean =>
    !['table', 'grid', 'heading', 'form'].includes(node.role) && node.children.every(isSimple);
  if (!cells.every(isSimple)) return;
  const isWhole = ({ name, wordless, actionable, children }: OutlineNode) =>
    name && !wordless && !(actionable && children.length);
  const textOf = (cell: OutlineNode) =>
    isWhole(cell) ? cell.name : wordsOf(hasLooseText(cell.children) ? cell.children : [cell], Infinity);
  const texts = cells.map((cell) => squash(textOf(cell)).replaceAll('|', '\\|'));
  if (texts.some(Boolean)) row.name = texts.join(' | ');
  for (const cell of cells) row.sources.push(...cell.sources, ...cell.children.flatMap(({ sources }) => sources));
  row.children = cells.flatMap((cell, index) => {
    if (!cell.actionable && !cell.states.length) return controlsIn(cell.children);
    return [{ ...cell, name: texts[index] || cell.name, children: controlsIn(cell.children) }];
  });
}

function optionsOf(select: HTMLSelectElement): OutlineNode[] {
  const isList = select.multiple || select.size > 1;
  const options = [...select.options].filter((option) => !option.hidden);
  const shown = options.slice(0, isList ? Infinity : MAX_OPTIONS).map((option) => ({
    ...nodeOf('option', squash(option.label), [option]),
    // The value of a drop-down says which is selected.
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
