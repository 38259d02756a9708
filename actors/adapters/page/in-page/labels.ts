import { attributeOf, tagOf } from './tree.ts';

/** A custom element can be a form's control too. */
const LABELABLE = /^(input|button|select|textarea|output|meter|progress)$|-/;

type Root = Document | ShadowRoot;

let indexes: Map<Node, Map<Element, HTMLLabelElement[]>> | undefined;

/** Chromium searches the whole document for each control's `labels`, which makes naming a long form quadratic. */
export function labelsOf(control: Element): HTMLLabelElement[] {
  if (!LABELABLE.test(tagOf(control))) return [];
  const root = control.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return [];
  if (!indexes) {
    indexes = new Map();
    // The index is valid only until our script returns, since the page may then change.
    queueMicrotask(() => (indexes = undefined));
  }
  const index = indexes.get(root) ?? indexOf(root);
  indexes.set(root, index);
  return index.get(control) ?? [];
}

/** The elements that `aria-labelledby` names. */
export function ariaLabelsOf(element: Element): Element[] {
  const ids = attributeOf(element, 'aria-labelledby')?.split(/\s+/);
  const root = ids && Node.prototype.getRootNode.call(element);
  return ids?.flatMap((id) => (root instanceof ShadowRoot ? root : document).getElementById(id) ?? []) ?? [];
}

function indexOf(root: Root): Map<Element, HTMLLabelElement[]> {
  const index = new Map<Element, HTMLLabelElement[]>();
  for (const label of root.querySelectorAll('label')) {
    const { control } = label;
    if (control) index.set(control, [...(index.get(control) ?? []), label]);
  }
  return index;
}

/** Makes dom-accessibility-api use the index too. These are the isolated world's prototypes, not the page's. */
export function useLabelIndex(): void {
  const kinds = [HTMLInputElement, HTMLButtonElement, HTMLSelectElement, HTMLTextAreaElement, HTMLOutputElement];
  for (const { prototype } of [...kinds, HTMLMeterElement, HTMLProgressElement]) {
    Object.defineProperty(prototype, 'labels', {
      get(this: Element) {
        return labelsOf(this);
      },
    });
  }
}
