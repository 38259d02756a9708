// Predicts whether input to an element would submit a form or start a download, for the permission check.
import { elementOf } from './ids.ts';
import { lineageOf } from './tree.ts';

/** `enter` and `space` go to the focused element. */
export type Stroke = 'press' | 'enter' | 'space';

/** The document's effective origin. An `about:blank` frame inherits its creator's. */
export const ownOrigin = (): string => origin;

/** Read from the page, because the person's own browser uses their screen's ratio, not an emulated one. */
export const pixelRatio = (): number => devicePixelRatio;

function isSubmitButton(element: Element | null): boolean {
  const isControl = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return isControl && element.form !== null && ['submit', 'image'].includes(element.type);
}

export function consequenceOf(id: number, stroke: Stroke): 'submit' | 'download' | null {
  const element = elementOf(id);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
  if (stroke === 'enter' && isField && element.form && element.type !== 'button') return 'submit';
  for (const each of lineageOf(element)) {
    if (isSubmitButton(each instanceof HTMLLabelElement ? each.control : each)) return 'submit';
    if (each.matches(':any-link[download]')) return 'download';
  }
  return null;
}
