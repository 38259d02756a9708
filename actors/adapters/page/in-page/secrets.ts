// What the host asks a document about its secret fields.
import { boxAround, cornersOf, intersection, viewportBox, type Box } from './geometry.ts';
import { elementOf } from './ids.ts';
import { secretFields } from './secret-fields.ts';
import { MIN_RECOGNISED_CHARS, ungrouped } from './secret-report.ts';
import { valueOf } from './states.ts';
import { childrenOf, descendantsOf, matches, noteClosedRoot as noteRoot, tagOf } from './tree.ts';
import { boxesOf } from './visibility.ts';

const MAX_OCCURRENCES = 1_000;

export function noteClosedRoot(root: Node): void {
  noteRoot(root);
  secretFields.noteClosedRoot(root);
}

export const isSecretField = (id: number): boolean => secretFields.isSecret(elementOf(id));

export const noteAgentText = (id: number, text: string): void => secretFields.noteAgentText(elementOf(id), text);

export const reportSecretChange = (): void => secretFields.reportChange();

export const reportHeldSecrets = (): void => secretFields.reportHeld();

export function formState(): { hasSecretField: boolean; hasDraft: boolean } {
  const elements = descendantsOf(document);
  const isChanged = (field: Element) =>
    (field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement) &&
    matches(field, ':read-write') &&
    field.value !== field.defaultValue;
  return {
    hasSecretField: elements.some((each) => secretFields.isSecret(each) && !matches(each, '[type=hidden]')),
    hasDraft: secretFields.wasEdited || elements.some(isChanged),
  };
}

/** The document's text nodes and fields in the order shown, so that a secret is found even if it spans several. */
export function pieces(): { node: Text | Element; text: string }[] {
  const found = [];
  const stack: Node[] = [...document.children];
  for (let node; (node = stack.pop());) {
    if (node instanceof Text) found.push({ node, text: ungrouped(node.data) });
    if (!(node instanceof Element) || /^(head|script|style)$/.test(tagOf(node))) continue;
    if (matches(node, 'input, textarea')) found.push({ node, text: ungrouped(valueOf(node)) });
    else for (const child of childrenOf(node).reverse()) stack.push(child);
  }
  return found;
}

/** The host looks for secrets in this, so that no site's process is sent a secret that it does not already hold. */
export const ungroupedText = (): string =>
  pieces()
    .map(({ text }) => text)
    .join('');

/** Where the viewport shows a secret field's value, or text that contains one or any of `known`. */
export function secretBoxes(known: string[]): Box[] {
  const isOwnDots = (field: Element) => matches(field, '[type=password]') && secretFields.holdsAgentText(field);
  const fields = descendantsOf(document).filter(
    (each) => secretFields.isMasked(each) && valueOf(each) && !isOwnDots(each),
  );
  const values = [...known, ...secretFields.values.map(ungrouped)];
  const secrets = [...new Set(values)].filter(({ length }) => length >= MIN_RECOGNISED_CHARS);
  const boxes = [...fields.flatMap(boxesOf), ...(secrets.length ? boxesOfText(secrets) : [])];
  // What a frame has scrolled out of view is in no picture, but a full-page picture shows all of the main document.
  return boxes.flatMap((box) => {
    const plain = boxAround(cornersOf(box));
    return window === top ? plain : (intersection(plain, viewportBox()) ?? []);
  });
}

function boxesOfText(secrets: string[]): DOMRect[] {
  const all = pieces();
  const whole = all.map(({ text }) => text).join('');
  const spans = secrets.flatMap((secret) => {
    const found = [];
    for (let at = whole.indexOf(secret); at >= 0 && found.length < MAX_OCCURRENCES; at = whole.indexOf(secret, at + 1))
      found.push({ start: at, end: at + secret.length });
    return found;
  });
  let offset = 0;
  return all.flatMap(({ node, text }) => {
    const [from, to] = [offset, (offset += text.length)];
    return spans
      .filter(({ start, end }) => text && start < to && end > from)
      .flatMap(({ start, end }) =>
        node instanceof Text ? boxesOfPart(node, start - from, end - from) : boxesOf(node),
      );
  });
}

/** `start` and `end` count only the characters that `ungrouped` keeps, and may lie outside this node. */
function boxesOfPart(node: Text, start: number, end: number): DOMRect[] {
  const kept = node.data.split('').flatMap((character, index) => (ungrouped(character) ? index : []));
  const range = new Range();
  range.setStart(node, kept[start] ?? 0);
  range.setEnd(node, (kept[end - 1] ?? node.length - 1) + 1);
  return [...range.getClientRects()];
}
