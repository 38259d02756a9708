// Pastes the person's clipboard without the browser's own, which agents and pages can read.
import type { Pasted } from '../../../../protocol/viewer.ts';
import { secretFields } from './secret-fields.ts';
import { focusedElement } from './tree.ts';

/** Besides scripts and event handlers, which `setHTML` always removes: what restyles the page, or parses differently twice. */
const NOT_PASTED = [
  'style',
  'link',
  'meta',
  'base',
  'title',
  'template',
  'noscript',
  'noembed',
  'noframes',
  'xmp',
  'plaintext',
];
const FOREIGN = [
  { name: 'svg', namespace: 'http://www.w3.org/2000/svg' },
  { name: 'math', namespace: 'http://www.w3.org/1998/Math/MathML' },
];

/** `text` leaves plain text for the host to insert, and `nothing` is a paste that the focused element cannot take. */
export function paste(pasted: Pasted): 'done' | 'text' | 'nothing' {
  const { text, html, image } = pasted;
  const target = focusedElement();
  if (text) secretFields.reportComing(text);
  const options = { clipboardData: transferOf(pasted), bubbles: true, cancelable: true, composed: true };
  if (!(target ?? document).dispatchEvent(new ClipboardEvent('paste', options))) return 'done';
  const editor = focusedElement();
  if (takesMarkup(editor)) {
    const content = sanitized(image && !(text && html) ? '' : html);
    if (image && !content.firstChild)
      content.append(Object.assign(new Image(), { src: `data:${image.type};base64,${image.base64}` }));
    if (content.firstChild && insert(editor, content)) return 'done';
  }
  return text ? 'text' : 'nothing';
}

function transferOf({ text, html, image }: Pasted): DataTransfer {
  const transfer = new DataTransfer();
  if (text) transfer.setData('text/plain', text);
  if (html) transfer.setData('text/html', html);
  if (image) {
    const { type, base64 } = image;
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], type.replace('/', '.'), { type }));
  }
  return transfer;
}

const takesMarkup = (element: Element | null): element is HTMLElement =>
  element instanceof HTMLElement &&
  element.isContentEditable &&
  !element.matches('input, textarea, [contenteditable=plaintext-only i]');

function insert(editor: HTMLElement, content: HTMLElement): boolean {
  try {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else inserts markup as an edit that can be undone.
    return document.execCommand('insertHTML', false, content.innerHTML);
  } catch {
    // A page that requires Trusted Types takes nodes, but no markup.
    const range = getSelection()?.getRangeAt(0);
    if (!range) return false;
    const nodes = new DocumentFragment();
    nodes.append(...content.childNodes);
    range.deleteContents();
    range.insertNode(nodes);
    range.collapse(false);
    return editor.dispatchEvent(
      new InputEvent('input', { inputType: 'insertFromPaste', bubbles: true, composed: true }),
    );
  }
}

/** Empty in a Chromium before 146, which has no sanitizer, so that the plain text is pasted instead. */
function sanitized(html: string): HTMLElement {
  const holder = document.implementation.createHTMLDocument().createElement('div');
  const setHtml: unknown = Reflect.get(holder, 'setHTML');
  const sanitizer = { removeElements: [...NOT_PASTED, ...FOREIGN], comments: false };
  if (typeof setHtml === 'function') Reflect.apply(setHtml, holder, [html, { sanitizer }]);
  return holder;
}
