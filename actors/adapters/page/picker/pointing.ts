// The picker sits between the person's input and the page, so a page never sees the click, an agent's clicks never
// count as one, and a navigation changes nothing.
import type { Tab } from '../tab/tab.ts';
import type { PageElement } from '../frames/world.ts';

export interface Pointing {
  /** The live view passes each element that the person chooses to this. */
  choose: (chosen: PageElement) => void;
  /** Returns the refs of the elements that the live view should outline. */
  marked?: () => string[];
}

/** Has each tab in which the person is picking or marking. */
export const pointing = new WeakMap<Tab, Pointing>();
