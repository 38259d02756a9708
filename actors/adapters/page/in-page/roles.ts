import { getRole } from 'dom-accessibility-api';
import { CONTROLS, isShownRole } from './role-names.ts';
import { attributeOf, hasEditContext, isFrame, tagOf } from './tree.ts';

export { CELLS, CONTROLS, NAMED_BY_CONTENT } from './role-names.ts';

const PLAIN_TAGS = new Set('div span p b i em strong small code pre br label tbody thead html body'.split(' '));

const BY_TAG = new Map([
  ['td', 'cell'],
  ['tr', 'row'],
  ['button', 'button'],
  ['summary', 'button'],
  ['canvas', 'canvas'],
  ['video', 'video'],
  ['audio', 'audio'],
  ['del', 'deletion'],
  ['s', 'deletion'],
  ['meter', 'meter'],
  ['search', 'search'],
]);

const BY_INPUT_TYPE = new Map([
  ['checkbox', 'checkbox'],
  ['radio', 'radio'],
  ['range', 'slider'],
  ['number', 'spinbutton'],
  ['search', 'searchbox'],
  ...['button', 'submit', 'reset', 'image', 'file'].map((type) => [type, 'button'] as const),
]);

export function isEditingHost(element: Element): element is HTMLElement {
  const isBody = tagOf(element) === 'body';
  if (!isBody && attributeOf(element, 'contenteditable') === null) return false;
  return (
    element instanceof HTMLElement && element.isContentEditable && (isBody || !element.parentElement?.isContentEditable)
  );
}

/** The role that a snapshot shows. Only known roles are returned, since the `role` attribute is untrusted text. */
export function roleOf(element: Element): string | undefined {
  const tag = tagOf(element);
  if (isFrame(element, tag)) return 'iframe';
  const stated = attributeOf(element, 'role')?.toLowerCase().split(/\s+/);
  const known = stated?.find(isShownRole);
  if (known) return known;
  if (isEditingHost(element) || hasEditContext(element, tag)) return 'textbox';
  const native = nativeRoleOf(element, tag);
  const isMuted = stated?.some((role) => role === 'presentation' || role === 'none');
  return native && isShownRole(native) && (!isMuted || CONTROLS.has(native)) ? native : undefined;
}

function nativeRoleOf(element: Element, tag: string): string | null | undefined {
  if (PLAIN_TAGS.has(tag)) return undefined;
  const known = BY_TAG.get(tag);
  if (known) return known;
  if (tag === 'a' && attributeOf(element, 'href') !== null) return 'link';
  if (element instanceof HTMLInputElement)
    return BY_INPUT_TYPE.get(element.type) ?? (element.list ? 'combobox' : 'textbox');
  if (element instanceof HTMLFormElement) return 'form';
  if (element instanceof SVGAElement) return 'link';
  if ((tag === 'header' || tag === 'footer') && element.closest('article, aside, main, nav, section')) return undefined;
  return getRole(element);
}
