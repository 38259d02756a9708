// Outlines a document before and after an action, so that the two can be diffed.
import { quote, squash } from '../../../../protocol/quote.ts';
import { linesOf, type SourcedLine } from './outline.ts';
import { lineageOf, tagOf } from './tree.ts';

/** On a larger page, only the action's targets and the mutated subtrees are outlined. */
const MAX_COMPARED_ELEMENTS = 15_000;

const MAX_PARTS = 200;
const MAX_TARGETS = 5;

export const isSmall = (root: Document | Element = document): boolean =>
  root.getElementsByTagName('*').length <= MAX_COMPARED_ELEMENTS;

export class Comparison {
  readonly isWhole = isSmall();
  readonly before = this.isWhole ? linesOf(document.documentElement) : [];
  readonly #parts = new Set<Element>();
  /** New text in an element that is too large to outline. */
  readonly #looseTexts = new Set<Node>();

  /** Outlines an element just before input reaches it. */
  noteTarget(target: EventTarget | undefined): void {
    if (this.isWhole || !(target instanceof Element) || this.#parts.size >= MAX_TARGETS || !isSmall(target)) return;
    const part = target.closest('label') ?? target;
    if (this.#parts.has(part)) return;
    this.#parts.add(part);
    this.before.push(...linesOf(part).slice(0, MAX_PARTS));
  }

  noteChange({ type, target, addedNodes, removedNodes }: MutationRecord): void {
    if (this.isWhole || this.#parts.size >= MAX_PARTS) return;
    for (const node of type === 'childList' ? addedNodes : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element && (element === node || isSmall(element))) this.#parts.add(element);
      else if (element && this.#looseTexts.size < MAX_PARTS) this.#looseTexts.add(node);
    }
    // A removed element has no layout to outline, but it still has its text.
    for (const node of removedNodes) {
      const isContent = node instanceof Element && !['script', 'style'].includes(tagOf(node)) && !this.#parts.has(node);
      if (isContent && this.before.length < 2 * MAX_PARTS) this.before.push(...textLine(node, node));
    }
  }

  now(): SourcedLine[] {
    if (this.isWhole) return linesOf(document.documentElement);
    const parts = new Set([...this.#parts].filter((part) => part.isConnected && isSmall(part)));
    const isOutermost = (part: Element) => !lineageOf(part).some((above) => above !== part && parts.has(above));
    const loose = [...this.#looseTexts].flatMap((node) =>
      node.parentElement ? textLine(node, node.parentElement) : [],
    );
    return [...[...parts].filter(isOutermost).flatMap(linesOf), ...loose];
  }
}

function textLine(node: Node, source: Element): SourcedLine[] {
  const words = squash(node.textContent?.slice(0, 1_000) ?? '');
  return words ? [{ line: { depth: 0, head: `text ${quote(words, 200)}`, tail: '' }, sources: [source] }] : [];
}
