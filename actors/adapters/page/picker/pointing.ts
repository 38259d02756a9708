// The picker sits between the person's input and the page, so a page never sees the click, an agent's clicks never
// count as one, and a navigation changes nothing.
import type { Tab } from '../tab/tab.ts';
import type { PageElement } from '../frames/world.ts';

/** For each tab that is waiting for the person to point, where the live view hands in what they chose. */
export const pointing = new WeakMap<Tab, (chosen: PageElement) => void>();
