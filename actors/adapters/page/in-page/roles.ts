import { getRole } from 'dom-accessibility-api';
import { attributeOf, hasEditContext, isFrame, tagOf } from './tree.ts';

const words = (list: string) => new Set(list.split(/\s+/));

/** Roles that always get a ref. */
export const CONTROLS = words(`button link textbox searchbox combobox listbox checkbox radio switch slider spinbutton
  option menuitem menuitemcheckbox menuitemradio tab treeitem canvas video audio`);

/** Roles that are named from their content, so the content needs no lines of its own. */
export const NAMED_BY_CONTENT = words(`button link checkbox radio switch option menuitem menuitemcheckbox
  menuitemradio tab treeitem heading tooltip`);

export const CELLS = words('cell gridcell columnheader rowheader');

/** Structural roles that a snapshot shows. An element with any other role appears only as its text. */
const STRUCTURE =
  words(`alert alertdialog application article banner complementary contentinfo deletion dialog feed figure form
  grid group heading iframe img list listitem log main menu menubar meter navigation progressbar radiogroup region row
  search status table tablist tabpanel timer toolbar tooltip tree treegrid`);

const PLAIN_TAGS = words('div span p b i em strong small code pre br label tbody thead html body');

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
  const known = stated?.find(isShown);
  if (known) return known;
  if (isEditingHost(element) || hasEditContext(element, tag)) return 'textbox';
  const native = nativeRoleOf(element, tag);
  const isMuted = stated?.some((role) => role === 'presentation' || role === 'none');
  return native && isShown(native) && (!isMuted || CONTROLS.has(native)) ? native : undefined;
}

const isShown = (role: string) => CONTROLS.has(role) || STRUCTURE.has(role) || CELLS.has(role);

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
