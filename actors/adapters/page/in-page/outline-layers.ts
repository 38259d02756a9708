// Orders a snapshot as a person meets the page: an open modal first, and what it blocks last.
import { isOutOfFlow, isReachable, openModal } from './modal.ts';
import { markInert, nodeOf, type OutlineNode } from './outline-node.ts';
import { lineageOf } from './tree.ts';

export function inLayers(nodes: OutlineNode[], root: Element): OutlineNode[] {
  const modal = openModal();
  if (!modal) return [...extract(nodes, isDeclaredModal), ...nodes];
  if (lineageOf(root).includes(modal)) return nodes;
  const around = new Set(lineageOf(modal).slice(1));
  const front = extract(nodes, (_, source) => lineageOf(source).includes(modal));
  // An overlay that says nothing, such as a spinner, is not worth a layer.
  if (around.has(root) && !front.some(({ wordless, children }) => !wordless || children.length))
    return [...nodes, ...front];

  // Menus, toasts and the like are mounted outside the modal, yet drawn above it.
  const layers = new Set<Element>();
  const above = extract(nodes, ({ wordless, children }, source) => {
    if (around.has(source)) return false;
    const lineage = lineageOf(source).filter((each) => !around.has(each));
    if (lineage.some((each) => layers.has(each))) return true;
    // The middle of a backdrop is under the modal.
    if (!isReachable(source, wordless && !children.length)) return false;
    layers.add(lineage.find(isOutOfFlow) ?? source);
    return true;
  });
  const behind = { ...nodeOf('group', 'Behind the modal', []), states: ['inert'], children: markInert(nodes) };
  return [...labelled(front, modal), ...above, ...(nodes.length ? [behind] : [])];
}

/** A dialog that calls itself modal comes first even if it blocks nothing, unless it is parked off screen. */
const isDeclaredModal = ({ states }: OutlineNode, source: Element) =>
  states.includes('modal') && (isReachable(source) || !lineageOf(source).some(isOutOfFlow));

function labelled(front: OutlineNode[], modal: Element): OutlineNode[] {
  const [only, second] = front;
  if (!only) return [];
  if (second || !/^(alertdialog|dialog|menu|listbox)$/.test(only.role))
    return [{ ...nodeOf('dialog', '', [modal]), states: ['modal'], children: front }];
  return [{ ...only, states: [...new Set([...only.states, 'modal'])] }];
}

/** Removes the outermost nodes that `takes` accepts, with the containers that this empties, and returns them. */
function extract(
  nodes: OutlineNode[],
  takes: (node: OutlineNode, source: Element) => boolean,
  taken: OutlineNode[] = [],
): OutlineNode[] {
  let kept = 0;
  for (const node of nodes) {
    const source = node.sources[0];
    if (source && takes(node, source)) {
      taken.push(node);
      continue;
    }
    if (node.children.length) {
      extract(node.children, takes, taken);
      if (!node.children.length && !node.name && !node.actionable) continue;
    }
    nodes[kept++] = node;
  }
  nodes.length = kept;
  return taken;
}
