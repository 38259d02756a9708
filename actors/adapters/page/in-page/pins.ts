// Keeps fixed and sticky elements from repeating on each screen of a stitched picture. Animations restyle them without
// any change to the DOM.
import type { Point } from './geometry.ts';
import { isInViewport } from './page-metrics.ts';
import { descendantsOf, lineageOf } from './tree.ts';

export const restyle = (element: Element, style: Keyframe, composite: CompositeOperation = 'replace'): Animation =>
  element.animate([style, style], { fill: 'both', composite });

interface Pin {
  element: Element;
  start: Point;
  animation?: Animation;
}

export class Pins {
  readonly #fixed: Pin[] = [];
  readonly #unstuck: Animation[];

  /** Leaves alone `subject` and what it is in. Sticky elements go back to their place in the flow. */
  constructor(subject: Element) {
    const around = new Set(lineageOf(subject));
    const sticky = [];
    for (const element of descendantsOf(document)) {
      const { position } = getComputedStyle(element);
      if (around.has(element)) continue;
      if (position === 'sticky') sticky.push(element);
      if (position === 'fixed' && isInViewport(element))
        this.#fixed.push({ element, start: element.getBoundingClientRect() });
    }
    this.#unstuck = sticky.map((each) => restyle(each, { top: 'auto', right: 'auto', bottom: 'auto', left: 'auto' }));
  }

  /** Moves the fixed elements along with content that has scrolled by `shift`. A parent's move carries its children. */
  follow(shift: Point): void {
    for (const pin of this.#fixed) {
      const { element, start } = pin;
      pin.animation?.cancel();
      const now = element.getBoundingClientRect();
      const [x, y] = [start.x + shift.x - now.x, start.y + shift.y - now.y];
      pin.animation = x || y ? restyle(element, { translate: `${x}px ${y}px` }, 'add') : undefined;
    }
  }

  release(): void {
    for (const animation of [...this.#unstuck, ...this.#fixed.map((pin) => pin.animation)]) animation?.cancel();
  }
}
