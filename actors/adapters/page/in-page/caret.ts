import { focusedElement } from './tree.ts';

let hiddenCaret: Animation | undefined;

/** An animation changes the style with no mutation that the page could observe. */
export function setCaretHidden(isHidden: boolean): void {
  hiddenCaret?.cancel();
  hiddenCaret = isHidden ? focusedElement()?.animate({ caretColor: 'transparent' }, { fill: 'forwards' }) : undefined;
}
