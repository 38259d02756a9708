// Editors that keep their own document and selection. The DOM has at most the lines in view, and cannot set either.
import { elementOf } from './ids.ts';
import { isEditingHost } from './roles.ts';
import { nextFrame, nextTask } from './scheduling.ts';
import { isKeyCatcher } from './states.ts';
import { attributeOf, hasEditContext, matches } from './tree.ts';

/** The text of the element's `EditContext`, if it has one. That may be only the lines around the selection. */
export function editContextText(element: Element): string | undefined {
  const context = 'editContext' in element && element.editContext;
  return context && typeof context === 'object' && 'text' in context ? String(context.text) : undefined;
}

/** Whether keys may get auto-indentation and auto-closed brackets. A terminal's textarea is not one: it needs keys. */
export function isCodeEditor(element: Element): boolean {
  if (hasEditContext(element)) return true;
  if (isKeyCatcher(element)) return matches(element, '[wrap=off], [aria-multiline=true]');
  if (!isEditingHost(element) || attributeOf(element, 'spellcheck') !== 'false') return false;
  const { fontFamily, whiteSpaceCollapse } = getComputedStyle(element);
  return whiteSpaceCollapse !== 'collapse' && /mono|courier|consolas|menlo/i.test(fontFamily);
}

/** Editors bind their shortcuts by the user agent, which a device changes. */
export const selectAllChord = (): string => (navigator.userAgent.includes('Mac OS X') ? 'Meta+A' : 'Control+A');

/** A synthetic event leaves the real clipboard alone, which in the person's own browser is theirs. */
const dispatchClipboardEvent = (editor: Element, type: 'copy' | 'paste', clipboardData: DataTransfer) =>
  editor.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));

/** Offers text as a paste, which editors insert verbatim. Returns whether the editor handled it. */
export async function pasteInto(id: number, text: string): Promise<boolean> {
  const editor = elementOf(id);
  const before = editContextText(editor);
  const data = new DataTransfer();
  data.setData('text/plain', text);
  const isPrevented = !dispatchClipboardEvent(editor, 'paste', data);
  await nextFrame();
  await nextTask();
  return isPrevented || editContextText(editor) !== before;
}

/** Returns the document of an editor in which everything is selected, or null if it cannot be read. */
export function selectedDocument(id: number): string | null {
  const editor = elementOf(id);
  const data = new DataTransfer();
  dispatchClipboardEvent(editor, 'copy', data);
  if (data.types.includes('text/plain')) return data.getData('text/plain');
  return editContextText(editor) ?? (isEditingHost(editor) ? editor.innerText : null);
}
