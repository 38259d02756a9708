// What input to an element would set off, for the gate.
import { elementOf } from './ids.ts';
import { lineageOf } from './tree.ts';

/** `enter` and `space` go to the focused element. */
export type Stroke = 'press' | 'enter' | 'space';

/** As the browser has it, so a blank frame has that of the page that made it. */
export const ownOrigin = (): string => origin;

/** The person's own browser has their screen's, where ours has the one that it is told. */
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
