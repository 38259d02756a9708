// Takes secrets out of a document while it is printed. A PDF keeps text that is only painted over, so covers will not do.
import { adoptClosedRoots, elementOf } from '../../in-page/on-demand.ts';
import { secretFields } from '../../in-page/secret-fields.ts';
import { MASK, MIN_RECOGNISED_CHARS, ungrouped } from '../../in-page/secret-report.ts';
import { pieces } from '../../in-page/secrets.ts';
import { valueOf } from '../../in-page/states.ts';
import { descendantsOf } from '../../in-page/tree.ts';

export { connect } from '../../in-page/on-demand.ts';

/** No glyph is drawn, so the PDF tells neither the value nor its length. The look is that of a screenshot's cover. */
const COVER = {
  'font-size': '0',
  '-webkit-text-security': 'disc',
  'box-sizing': 'border-box',
  transition: 'none',
  'print-color-adjust': 'exact',
  background: 'radial-gradient(circle, white 2px, #0000 3px) 0 50% / 9px 9px repeat-x #59636e',
};

const undo: (() => void)[] = [];
let known: string[] = [];
let hasMasked = false;
/** The person and an agent may print at once, and the masks must last until both have finished. */
let printers = 0;

const links = () => descendantsOf(document).filter((each) => each instanceof HTMLAnchorElement);

const addressOf = ({ href }: HTMLAnchorElement) =>
  ungrouped([href, ...new URLSearchParams(href.replace(/[?#]/g, '&')).values()].join());

const titlePieces = () =>
  [...(document.querySelector('head > title')?.childNodes ?? [])]
    .filter((node) => node instanceof Text)
    .map((node) => ({ node, text: ungrouped(node.data) }));

/** All that a PDF would hold. The host looks for secrets in this, so that no site is sent one that it does not have. */
export function printedText(): string {
  adoptClosedRoots();
  return [...titlePieces(), ...pieces()].map(({ text }) => text).join('') + links().map(addressOf).join();
}

export function mask(secrets: string[]): void {
  printers += 1;
  known = [...known, ...secrets];
  maskNow();
  // The page's own listeners come first, and may draw a view for printing.
  addEventListener('beforeprint', maskNow);
}

/** Returns whether anything was masked. */
export function unmask(): boolean {
  printers = Math.max(0, printers - 1);
  if (printers) return hasMasked;
  removeEventListener('beforeprint', maskNow);
  for (const step of undo.splice(0).reverse()) step();
  const result = hasMasked;
  [known, hasMasked] = [[], false];
  return result;
}

export function hideFrame(id: number): void {
  restyle(elementOf(id), { visibility: 'hidden', transition: 'none' });
}

function maskNow(): void {
  adoptClosedRoots();
  const fields = descendantsOf(document).filter((each) => secretFields.isMasked(each) && valueOf(each));
  const values = [...known, ...secretFields.values.map(ungrouped)];
  const secrets = [...new Set(values)].filter(({ length }) => length >= MIN_RECOGNISED_CHARS);
  fields.forEach(cover);
  if (!secrets.length) return;
  for (const link of links()) if (secrets.some((secret) => addressOf(link).includes(secret))) unlink(link);
  const all = [...titlePieces(), ...pieces()];
  const whole = all.map(({ text }) => text).join('');
  const isSecret = new Uint8Array(whole.length);
  for (const secret of secrets)
    for (let at = whole.indexOf(secret); at >= 0; at = whole.indexOf(secret, at + 1))
      isSecret.fill(1, at, at + secret.length);
  let offset = 0;
  for (const { node, text } of all) {
    const start = offset;
    if (!isSecret.subarray(start, (offset += text.length)).includes(1)) continue;
    if (node instanceof Text) rewrite(node, isSecret, start);
    else cover(node);
  }
}

/** `flags` has one entry for each character of the document that `ungrouped` keeps. The node's begin at `start`. */
function rewrite(node: Text, flags: Uint8Array, start: number): void {
  const original = node.data;
  let [masked, index] = ['', start];
  for (const character of original.split('')) {
    const continues = flags[index] && flags[index - 1];
    if (!ungrouped(character)) masked += continues ? '' : character;
    else masked += flags[index++] ? (continues && masked ? '' : MASK) : character;
  }
  node.data = masked;
  hasMasked = true;
  undo.push(() => {
    if (node.data === masked) node.data = original;
  });
}

function unlink(link: HTMLAnchorElement): void {
  const href = link.getAttribute('href') ?? '';
  link.removeAttribute('href');
  undo.push(() => link.setAttribute('href', href));
}

function cover(field: Element): void {
  if (!(field instanceof HTMLElement)) return;
  const { offsetWidth, offsetHeight } = field;
  const size = offsetWidth
    ? { width: `${offsetWidth}px`, height: `${offsetHeight}px`, 'vertical-align': 'middle' }
    : {};
  restyle(field, { ...COVER, ...size });
}

function restyle(element: Element, styles: Record<string, string | undefined>): void {
  if (!(element instanceof HTMLElement)) return;
  const [hadStyle, { cssText }] = [element.hasAttribute('style'), element.style];
  for (const [name, value = null] of Object.entries(styles)) element.style.setProperty(name, value, 'important');
  hasMasked = true;
  undo.push(() => {
    element.style.cssText = cssText;
    // Chromium writes the attribute lazily, and would bring it back if it were not read first.
    if (!hadStyle && element.hasAttribute('style')) element.removeAttribute('style');
  });
}
