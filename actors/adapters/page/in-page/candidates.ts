// Lists the elements that a selector could mean, with the names that snapshots and replies have for them.
import { getRole } from 'dom-accessibility-api';
import { quote } from '../../../../protocol/quote.ts';
import { describe, type Described } from './elements.ts';
import { captionOf, hintOf } from './hints.ts';
import { elementIfPresent, elementOf, idOf } from './ids.ts';
import { openModal } from './modal.ts';
import { headOf, nameOf } from './names.ts';
import { inLayers } from './outline-layers.ts';
import type { OutlineNode } from './outline-node.ts';
import { outlineTree } from './outline-tree.ts';
import { isValidSelector, queryAll } from './query.ts';
import { CONTROLS, startsLine } from './role-names.ts';
import { roleOf } from './roles.ts';
import { statesOf } from './states.ts';
import { textOf } from './text.ts';
import { descendantsOf, isFrame, isWithin, lineageOf, matches, tagOf } from './tree.ts';
import { isSeen, renderedLook } from './visibility.ts';

/** Only this much of a container's text counts as its name. */
const MAX_TEXT_CHARS = 2_000;

const CONTEXTS = /^(row|listitem|article|dialog|alertdialog|form|group|region|tabpanel|navigation|banner|contentinfo)$/;

/** `inert` covers what is behind a modal. */
export type Reach = 'usable' | 'inert' | 'hidden';

export interface Candidate {
  id: number;
  role: string;
  /** The name on its snapshot line, and then any other that it is known by. */
  names: string[];
  states: string[];
  reach: Reach;
  /** The ids of the candidates around it. */
  ancestors?: number[];
  /** Only on the first that has the very name that was asked for. It saves the host a round trip, if it is the match. */
  described?: Described;
}

export interface Candidates {
  candidates: Candidate[];
  /** The frame elements that were in scope. */
  frames: { id: number; reach: Reach }[];
}

/** The elements of a role or a tag, in the document or inside `scopeIds`. For `text`, all that have words. */
export function candidatesByRole(role: string, scopeIds?: number[], wanted?: string): Candidates {
  const root = document.querySelector(':root');
  const found = new Map<Element, Omit<Candidate, 'id'>>();
  const visit = (node: OutlineNode): void => {
    if (role === 'text' || node.role === role) addLine(found, node, role === 'text');
    node.children.forEach(visit);
  };
  if (root && startsLine(role)) inLayers(outlineTree(root), root).forEach(visit);

  // A snapshot folds some elements into other lines and leaves out hidden ones, and a reply calls some by their tag.
  const reachOf = reachFinder();
  const elements = descendantsOf(document);
  for (const element of role === 'text' ? [] : elements) {
    const own = roleOf(element);
    if (own !== role && tagOf(element) !== role && (startsLine(role) || getRole(element) !== role)) continue;
    const line = found.get(element);
    const name = nameOf(element, own);
    const words = wordsOf(element, own, name);
    if (line) line.names = [...new Set([...line.names, name, words].filter((each, index) => each || !index))];
    else {
      const hint = name || words ? [] : [`hint=${quote(hintOf(element))}`];
      const states = [...statesOf(element, own ?? '', name), ...hint];
      const names = name && words ? [name, words] : [name || words];
      found.set(element, { role: own ?? role, names, states, reach: reachOf(element) });
    }
  }

  const isInScope = scopeTest(scopeIds, role === 'text');
  const candidates = [...found].flatMap(([element, candidate]): Candidate | [] => {
    if (!isInScope(element)) return [];
    const ancestors = lineageOf(element).filter((each) => each !== element && found.has(each));
    return { ...candidate, id: idOf(element), ancestors: ancestors.map(idOf) };
  });
  const likely = candidates.find(({ names, reach }) => wanted && reach === 'usable' && names[0] === wanted);
  if (likely) likely.described = describe(likely.id);
  return { candidates, frames: framesAmong(elements.filter((each) => isFrame(each)).filter(isInScope), reachOf) };
}

export function candidatesByCss(selector: string, scopeIds?: number[]): Candidates | 'invalid' {
  if (!isValidSelector(selector)) return 'invalid';
  const scopes = scopeIds?.flatMap((id) => elementIfPresent(id) ?? []) ?? [document];
  const reachOf = reachFinder();
  const candidates = [...new Set(scopes.flatMap((scope) => queryAll(selector, scope)))].map((element) => ({
    id: idOf(element),
    role: roleOf(element) ?? tagOf(element),
    names: [],
    states: [],
    reach: reachOf(element),
  }));
  const frames = new Set(scopes.flatMap((scope) => descendantsOf(scope).filter((each) => isFrame(each))));
  return { candidates, frames: framesAmong([...frames], reachOf) };
}

/** How an error tells twins apart: each one's role and name, and those of the row, dialog or the like that holds it. */
export function placeOf(id: number): { head: string; container?: string } {
  const element = elementOf(id);
  const container = lineageOf(element).find((each) => each !== element && CONTEXTS.test(roleOf(each) ?? ''));
  return { head: headOf(element), container: container && headOf(container) };
}

function addLine(found: Map<Element, Omit<Candidate, 'id'>>, node: OutlineNode, isForText: boolean): void {
  const { role, name, states, sources, inert } = node;
  const [source] = sources;
  if (!source || (isForText && !name)) return;
  const reach = inert ? 'inert' : 'usable';
  // A line that holds only text, such as a status, has the text's elements as its sources.
  const element =
    role === 'text'
      ? lineageOf(source).find((each) => sources.every((other) => isWithin(other, each)))
      : (lineageOf(source).find((each) => roleOf(each) === role) ?? source);
  const add = (to: Element, candidate: Omit<Candidate, 'id'>) => {
    const known = found.get(to);
    if (known) known.names.push(...candidate.names.filter((each) => !known.names.includes(each)));
    else found.set(to, candidate);
  };
  if (element) add(element, { role, names: [name], states, reach });
  // A cell of a row, or the bold word of a sentence, has no line of its own.
  for (const piece of isForText ? sources : []) {
    const words = piece !== element && piece.textContent.length <= MAX_TEXT_CHARS && textOf(piece);
    if (words && !(element && CONTROLS.has(role) && words === name))
      add(piece, { role: CONTROLS.has(role) ? role : 'text', names: [words], states: [], reach });
  }
}

/** What a reply calls an element that has no name. A field's text is its value, which is no name. */
function wordsOf(element: Element, role: string | undefined, name: string): string {
  const isField = matches(element, 'input, textarea, select') || role === 'textbox';
  return (!isField && textOf(element).slice(0, MAX_TEXT_CHARS)) || (name ? '' : captionOf(element));
}

function reachFinder(): (element: Element) => Reach {
  const modal = openModal();
  return (element) => {
    const drawn = (element instanceof HTMLOptionElement && element.closest('select')) || element;
    const lineage = lineageOf(drawn);
    if (!isSeen(drawn) || !lineage.every(renderedLook)) return 'hidden';
    if (modal) return lineage.includes(modal) ? 'usable' : 'inert';
    return lineage.some((each) => matches(each, '[inert], [aria-hidden=true]')) ? 'inert' : 'usable';
  };
}

/** Text may lie directly in a scope, so for that the scope itself counts too. */
function scopeTest(ids: number[] | undefined, includesSelf: boolean): (element: Element) => boolean {
  if (!ids) return () => true;
  const scopes = new Set(ids.map(elementIfPresent));
  return (element) => lineageOf(element).some((each) => scopes.has(each) && (includesSelf || each !== element));
}

const framesAmong = (frames: Element[], reachOf: (element: Element) => Reach) =>
  frames.map((frame) => ({ id: idOf(frame), reach: reachOf(frame) }));
