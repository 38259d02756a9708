// What the person meant to press, for a recorded step.
import { elementOf, idOf } from './ids.ts';
import { headOf } from './names.ts';
import { CONTROLS, roleOf } from './roles.ts';
import { lineageOf, matches } from './tree.ts';

interface Pressed {
  id: number;
  head: string;
  /** Where on it the press lands may matter, as on a canvas or a slider. */
  hasSurface: boolean;
  /** The press only opens a list, and the choice from that is the step. */
  isSelect: boolean;
}

/** A press on a button's icon is a press on the button. */
export function pressedBy(id: number): Pressed {
  const hit = elementOf(id);
  const control = lineageOf(hit).find((each) => CONTROLS.has(roleOf(each) ?? '') || matches(each, 'label, summary'));
  const element = control ?? hit;
  const hasSurface = control
    ? /^(canvas|slider|video|audio)$/.test(roleOf(control) ?? '')
    : hit.childElementCount > 0 || !hit.textContent.trim();
  const isSelect = element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;
  return { id: idOf(element), head: headOf(element), hasSurface, isSelect };
}
