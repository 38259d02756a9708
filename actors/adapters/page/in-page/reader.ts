// What a snapshot, text and Markdown have in common: the content of editors and of virtualised lists.
import { drawnEditorOf } from './editors.ts';
import type { Look } from './look.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { hasEditContext, shadowOf } from './tree.ts';
import { VirtualLists } from './virtual-lists.ts';
import { renderedChildrenOf } from './visibility.ts';

/** One instance serves one read of the page. */
export class Reader {
  readonly lists: VirtualLists;
  readonly #replaced = new Set<Node>();

  constructor(root: Element) {
    this.lists = new VirtualLists(root);
  }

  /** The text of the editor that this element is the input of. The editor's drawn parts are left out from then on. */
  editorTextOf(element: Element, { tag }: Look): string | undefined {
    const editor = (tag === 'textarea' || hasEditContext(element, tag)) && drawnEditorOf(element);
    if (!editor) return undefined;
    for (const part of editor.parts) this.#replaced.add(part);
    this.lists.extentOfEditor(element, editor);
    return editor.text && secretFields.isMasked(element) ? MASK : editor.text;
  }

  isReplaced(element: Element): boolean {
    return this.#replaced.size > 0 && this.#replaced.has(element);
  }

  childrenOf(element: Element, look: Look): Node[] {
    const shadow = shadowOf(element);
    if (shadow) this.lists.scan(shadow);
    this.lists.extentOf(element, look);
    return this.lists.inOrder(element, renderedChildrenOf(element, look));
  }
}
