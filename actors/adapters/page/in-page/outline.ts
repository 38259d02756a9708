import { quote } from '../../../../protocol/quote.ts';
import type { ElementCheck } from '../../../../protocol/replay.ts';
import { bestEffort } from './best-effort.ts';
import { colorOf } from './hints.ts';
import { idOf, scopeOf } from './ids.ts';
import { inLayers } from './outline-layers.ts';
import type { OutlineNode } from './outline-node.ts';
import { outlineTree } from './outline-tree.ts';
import { checkOfPage } from './replay-checks.ts';
import { focusedElement } from './tree.ts';

/** Longer text is wrapped, so that every line fits in a result and a search returns only the relevant part. */
const MAX_LINE_CHARS = 2_000;

const MAX_INDENT = 40;
const MAX_REHEARSED_ELEMENTS = 3_000;

const PLACED_ROLES = new Set(['shape', 'clickable', 'draggable', 'dropzone']);

/** A snapshot line, apart from its ref. */
export interface Line {
  depth: number;
  /** The role and the name. */
  head: string;
  /** The states, each after a space. */
  tail: string;
  /** The element that the line's ref points to. */
  id?: number;
  /** The frame element whose content is nested under this line. */
  frame?: number;
  /** The frame has `loading="lazy"`. */
  isLazy?: boolean;
  /** The element takes no input. The host adds the state, since a frame's lines inherit it. */
  isInert?: boolean;
}

export interface SourcedLine {
  line: Line;
  sources: Element[];
  /** The element is targeted by coordinates, or identified by its size and position. */
  isPlaced?: boolean;
}

export const linesOf = (root: Element | null): SourcedLine[] => flatten(root ? outlineTree(root) : []);

function flatten(nodes: OutlineNode[]): SourcedLine[] {
  const lines: SourcedLine[] = [];
  const add = (node: OutlineNode, depth: number): void => {
    const { role, name, states, actionable, wordless, inert, sources, children } = node;
    const pieces = name.length > MAX_LINE_CHARS ? name.match(PIECE) : null;
    const first = pieces?.shift() ?? name;
    const source = sources[0];
    const tail = states.length ? ` ${states.join(' ')}` : '';
    const line: Line = { depth, head: first ? `${role} ${quote(first)}` : role, tail };
    if (source && actionable) line.id = idOf(source);
    if (source && role === 'iframe') {
      line.frame = idOf(source);
      if (source instanceof HTMLIFrameElement && source.loading === 'lazy') line.isLazy = true;
    }
    if (inert && (actionable || line.frame)) line.isInert = true;
    const isPlaced = role === 'canvas' || (wordless && PLACED_ROLES.has(role)) || source instanceof SVGTextElement;
    lines.push({ line, sources, isPlaced });
    if (pieces)
      for (const piece of pieces) lines.push({ line: { depth, head: `text ${quote(piece)}`, tail: '' }, sources });
    for (const child of children) add(child, Math.min(depth + 1, MAX_INDENT));
  };
  for (const node of nodes) add(node, 0);
  return lines;
}

const PIECE = new RegExp(`.{1,${MAX_LINE_CHARS}}(?:\\s|$)|.{1,${MAX_LINE_CHARS}}`, 'gsu');

let toCheck: SourcedLine[] = [];

/**
 * The snapshot's lines. It adds the layers, the focus, colours and positions, which would only be noise in a diff.
 * With `isChecked`, they are kept for `checkOfOutline`.
 */
export function outline(scope: number | undefined, isChecked: boolean): Line[] {
  const focused = document.hasFocus() && focusedElement();
  const root = scopeOf(scope);
  const lines = flatten(root ? inLayers(outlineTree(root), root) : []);
  if (isChecked) toCheck = lines;
  return lines.map(({ line, sources: [element], isPlaced }) => {
    if (line.id && element && isPlaced) line.tail += looksOf(element);
    if (line.id && element === focused) line.tail += ' focused';
    return line;
  });
}

/** An assertion about what the latest outline showed, for an exported test. */
export function checkOfOutline(): ElementCheck | undefined {
  const lines = toCheck;
  toCheck = [];
  return lines.length ? bestEffort(() => checkOfPage(lines)) : undefined;
}

/** Outlines the page for nobody, unless that would hold it up noticeably. Returns whether it did. */
export function rehearseOutline(): boolean {
  if (document.getElementsByTagName('*')[MAX_REHEARSED_ELEMENTS]) return false;
  outline(undefined, false);
  return true;
}

/** The position is left out inside a frame, because tools take coordinates in the tab's viewport. */
function looksOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = window === top ? ` at=${Math.round(x + width / 2)},${Math.round(y + height / 2)}` : '';
  const color = colorOf(element);
  return `${color ? ` color=${quote(color, 40)}` : ''} size=${Math.round(width)}x${Math.round(height)}${middle}`;
}
