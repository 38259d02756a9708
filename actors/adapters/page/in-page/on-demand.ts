// What a script that is loaded on demand (frames/on-demand.ts) needs from the main helpers. Such a script is a bundle of
// its own, so its copies of other modules share no element ids or closed shadow roots with theirs.
import type * as main from './main.ts';
import type { Named } from './page-metrics.ts';
import { descendantsOf, noteClosedRoot, shadowOf } from './tree.ts';

let helpers: Pick<typeof main, 'describe' | 'identify' | 'nodeOf' | 'shadowOf'>;

export function connect(mainHelpers: typeof helpers): void {
  helpers = mainHelpers;
}

export const elementOf = (id: number): Element => helpers.nodeOf(id);

export const scopeOf = (id: number | undefined): Element =>
  id === undefined ? document.documentElement : elementOf(id);

/** Returns undefined for a node that has left the document. */
export function named(node: Node | null | undefined): Named | undefined {
  const id = node?.isConnected ? helpers.identify(node) : null;
  return id === null ? undefined : { id, head: helpers.describe(id).head };
}

/** Copies the closed shadow roots that the main helpers know, and returns their hosts. */
export function adoptClosedRoots(within: Document | ShadowRoot = document): Element[] {
  return descendantsOf(within).flatMap((element) => {
    const root = helpers.shadowOf(element);
    if (root?.mode !== 'closed') return [];
    const isNew = !shadowOf(element);
    noteClosedRoot(root);
    return [element, ...(isNew ? adoptClosedRoots(root) : [])];
  });
}
