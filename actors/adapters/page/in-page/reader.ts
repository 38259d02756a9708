// What a snapshot, text and Markdown have in common: the content of editors and of virtualised lists.
import { drawnEditorOf } from './editors.ts';
import type { Look } from './look.ts';
import type { RowContent } from './row-stores.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { hasEditContext, shadowOf } from './tree.ts';
import { VirtualLists, type VirtualList } from './virtual-lists.ts';
import { renderedChildrenOf } from './visibility.ts';

/** A virtualised list, with the rows that scrolling through it brought. */
interface WholeList {
  list: VirtualList;
  rows: RowContent[];
}

/** One instance serves one read of the page. */
export class Reader {
  readonly lists: VirtualLists;
  readonly #replaced = new Set<Node>();
  readonly #wholes = new Map<Element, WholeList>();

  constructor(root: Element, wholes: WholeList[] = []) {
    this.lists = new VirtualLists(root);
    for (const whole of wholes) {
      const { element, editor } = whole.list;
      const [first = element, ...others] = editor ? [] : whole.list.rows();
      this.#wholes.set(first, whole);
      this.leaveOut(others);
    }
  }

  leaveOut(elements: Iterable<Element>): void {
    for (const element of elements) this.#replaced.add(element);
  }

  /** All of a list's rows, if this element is the first of those that are drawn. The others are left out. */
  rowsInPlaceOf(element: Element): RowContent[] | undefined {
    const whole = this.#wholes.size ? this.#wholes.get(element) : undefined;
    return whole?.list.editor ? undefined : whole?.rows;
  }

  /** The text of the editor that this element is the input of. The editor's drawn parts are left out from then on. */
  editorTextOf(element: Element, { tag }: Look): string | undefined {
    const editor = (tag === 'textarea' || hasEditContext(element, tag)) && drawnEditorOf(element);
    if (!editor) return undefined;
    this.leaveOut(editor.parts);
    this.lists.extentOfEditor(element, editor);
    const lines = this.#wholes.get(element)?.rows.filter((row) => typeof row === 'string');
    return editor.text && secretFields.isMasked(element) ? MASK : (lines?.join('\n').trimEnd() ?? editor.text);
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
