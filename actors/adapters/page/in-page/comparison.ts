// How a document looked before an action, and how it looks after.
import { quote, squash } from '../../../../protocol/quote.ts';
import { linesOf, type SourcedLine } from './outline.ts';
import { lineageOf, tagOf } from './tree.ts';

/** A larger page is not outlined twice for each action: only the parts that were touched or that changed are. */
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

  /** Input is about to reach this element. */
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
    // What has gone can no longer be outlined, but it still has its text.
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
