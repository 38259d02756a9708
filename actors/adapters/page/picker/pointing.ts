// The picker sits between the person's input and the page, so a page never sees the click, an agent's clicks never
// count as one, and a navigation changes nothing.
import type { Tab } from '../tab/tab.ts';
import type { PageElement } from '../frames/world.ts';

/** For each tab with a pick in progress, the callback to which the live view passes the chosen element. */
export const pointing = new WeakMap<Tab, (chosen: PageElement) => void>();
