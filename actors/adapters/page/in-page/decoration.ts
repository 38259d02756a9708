// Keeps elements that have no words, and that nobody would aim at, from crowding a snapshot.
import { affordanceOf } from './affordances.ts';
import { nodeOf, type OutlineNode } from './outline-node.ts';
import { parentOf } from './tree.ts';
import { boxesOf } from './visibility.ts';

/** More lines alike than this are a ruling, such as a chart's grid. */
const MAX_RULES = 6;
const MAX_RULE_PX = 2;

/** More shapes alike than this are a texture or a scatter plot, of which the first few are kept. */
const MAX_SHAPES = 100;
const MAX_BOXES = 400;
const KEPT_SHAPES = 10;

const MAX_RESIZER_PX = 10;

/** Too small to aim at, like a focus trap's sentinel or a tracking pixel. */
export const isSpeck = (element: Element): boolean =>
  element instanceof HTMLElement && !boxesOf(element).some(({ width, height }) => width > 1 && height > 1);

/** A part of a drawing that the pointer passes through. */
export const isBackground = (element: Element): boolean =>
  element instanceof SVGElement && getComputedStyle(element).pointerEvents === 'none';

/** The narrow strip at a cell's edge that resizes its column. */
export function isResizer({ wordless, role, sources }: OutlineNode): boolean {
  const element = wordless && sources[0];
  if (!element || (role !== 'clickable' && role !== 'draggable')) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= MAX_RESIZER_PX && height >= 2 * width;
}

/** Replaces each crowd of wordless siblings that look alike with one line that counts them. */
export function foldDecoration(nodes: OutlineNode[]): OutlineNode[] {
  if (nodes.length <= MAX_RULES) return nodes;
  const crowds = new Map<string, OutlineNode[]>();
  for (const node of nodes) {
    if (!node.wordless || node.children.length || !['shape', 'clickable', 'draggable'].includes(node.role)) continue;
    // Ids such as `tick-17` differ only in their numbers.
    const key = `${node.name} ${node.states.join().replace(/\d+/g, '')}`;
    const crowd = crowds.get(key) ?? [];
    crowds.set(key, crowd);
    crowd.push(node);
  }
  const replacements = new Map<OutlineNode, OutlineNode[]>();
  for (const crowd of crowds.values()) {
    const folded = crowd.slice(keptOf(crowd));
    const [first] = folded;
    if (!first) continue;
    for (const node of folded) replacements.set(node, []);
    const summary = nodeOf(folded.length === crowd.length ? 'decoration' : 'more', first.name, first.sources);
    replacements.set(first, [{ ...summary, wordless: true, states: [...first.states, `count=${folded.length}`] }]);
  }
  return replacements.size ? nodes.flatMap((node) => replacements.get(node) ?? node) : nodes;
}

function keptOf(crowd: OutlineNode[]): number {
  const samples = [crowd[0], crowd.at(-1)].flatMap((node) => node?.sources[0] ?? []);
  if (crowd.length <= MAX_RULES || samples.some(hasOwnAffordance)) return crowd.length;
  if (samples.every(isRule)) return 0;
  return crowd.length > (samples[0] instanceof SVGElement ? MAX_SHAPES : MAX_BOXES) ? KEPT_SHAPES : crowd.length;
}

function hasOwnAffordance(element: Element): boolean {
  const [cursor = '', parentCursor = ''] = [element, parentOf(element) ?? element].map(
    (each) => getComputedStyle(each).cursor,
  );
  return affordanceOf(element, cursor, parentCursor) !== undefined;
}

function isRule(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return element instanceof SVGLineElement || Math.min(width, height) <= MAX_RULE_PX;
}
