export interface OutlineNode {
  role: string;
  name: string;
  states: string[];
  actionable: boolean;
  /** The element has no name or text, so it is identified by a hint and by its position. */
  wordless: boolean;
  /** The element takes no input, because of the `inert` attribute or an open modal. */
  inert: boolean;
  /** The element itself, or for text the elements that hold its pieces. */
  sources: Element[];
  children: OutlineNode[];
}

export const nodeOf = (role: string, name: string, sources: Element[]): OutlineNode => ({
  role,
  name,
  states: [],
  actionable: false,
  wordless: false,
  inert: false,
  sources,
  children: [],
});

/** A modal `<dialog>` escapes the inertness of its ancestors. */
export function markInert(nodes: OutlineNode[]): OutlineNode[] {
  for (const node of nodes) {
    if (node.sources[0] instanceof HTMLDialogElement && node.sources[0].matches(':modal')) continue;
    node.inert = true;
    markInert(node.children);
  }
  return nodes;
}
