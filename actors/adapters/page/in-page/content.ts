// The page as text, links and HTML.
import { clip, quote, squash } from '../../../../protocol/quote.ts';
import { idOf, scopeOf } from './ids.ts';
import { markdownOf } from './markdown.ts';
import { openModal } from './modal.ts';
import { nameOf } from './names.ts';
import { linesOf } from './outline.ts';
import { Reader } from './reader.ts';
import { roleOf } from './roles.ts';
import { nextFrame, scheduledSoFar } from './scheduling.ts';
import { secretFields } from './secret-fields.ts';
import { MASK } from './secret-report.ts';
import { textOf } from './text.ts';
import { descendantsOf, isFrame, isWithin, matches, shadowOf } from './tree.ts';
import { describeExtent } from './virtual-lists.ts';
import { isVisible } from './visibility.ts';

const MAX_HREF_CHARS = 8_000;
const MAX_BLANK_ELEMENTS = 30;
const BLANK_TIMEOUT_MS = 800;

const CAPTCHA_FRAMES =
  /recaptcha\/.*anchor(?!.*size=invisible)|hcaptcha\.com|challenges\.cloudflare\.com|arkoselabs|captcha-delivery/;
const CAPTCHA_PARTS =
  '.g-recaptcha:not(button), .h-captcha, .cf-turnstile, #challenge-form, #px-captcha, #captcha-form';
const CAPTCHA_WORDS = /verify (that )?you are (a )?human|are you a robot|not a robot|unusual traffic|^just a moment/i;

/** An editor's line numbers, unless they have letters. */
const GUTTERS = '[aria-hidden=true]:has(+ [contenteditable])';

/** An element that a note on the text is about. */
export interface Subject {
  id: number;
  head: string;
}

export interface PageText {
  text: string;
  /** The lists of which the text has only a part, such as `22 of 501 rows`. */
  partial: (Subject & { extent: string })[];
  /** The open modal, if the text includes what is behind it. */
  modal?: Subject;
}

export type TextFormat = 'text' | 'markdown';

export function readText(scope: number | undefined, format: TextFormat): PageText {
  const root = scopeOf(scope);
  return root ? textIn(root, format, new Reader(root)) : { text: '', partial: [] };
}

export function textIn(root: Element, format: TextFormat, reader: Reader): PageText {
  reader.leaveOut([...root.querySelectorAll(GUTTERS)].filter(({ textContent }) => !/\p{L}/u.test(textContent)));
  const text = format === 'markdown' ? markdownOf(root, reader) : textOf(root, reader);
  const partial = [...reader.lists.found.values()].map(({ element, extent }) => ({
    ...subjectOf(element, 'scrollable'),
    extent: describeExtent(extent),
  }));
  const modal = openModal();
  const isBlocking = modal && !isWithin(root, modal) && textOf(modal).trim();
  return { text, partial, modal: isBlocking ? subjectOf(modal, 'dialog') : undefined };
}

export function subjectOf(element: Element, fallbackRole: string): Subject {
  const role = roleOf(element);
  const name = nameOf(element, role);
  return { id: idOf(element), head: `${role ?? fallbackRole}${name && ` ${quote(name, 80)}`}` };
}

export interface Link {
  text: string;
  href: string;
}

/** A number in the result is the id of a frame element, and a placeholder for that frame's links. */
export function readLinks(scope: number | undefined): (Link | number)[] {
  const root = scopeOf(scope);
  return (root ? [root, ...descendantsOf(root)] : []).flatMap((element): (Link | number)[] => {
    if (isFrame(element)) return isVisible(element) ? [idOf(element)] : [];
    const address = matches(element, 'a, area') ? element.getAttribute('href') : null;
    if (address === null || !URL.canParse(address, document.baseURI)) return [];
    const text = squash(textOf(element)) || nameOf(element, 'link');
    return [
      { text: clip(text, 300).toWellFormed(), href: clip(new URL(address, document.baseURI).href, MAX_HREF_CHARS) },
    ];
  });
}

export function readHtml(scope: number | undefined): string {
  const root = scopeOf(scope);
  if (!root) return '';
  const elements = [root, ...descendantsOf(root)];
  const shadowRoots = elements.flatMap((element) => shadowOf(element) ?? []);
  let html = root.outerHTML;
  if (shadowRoots.length) {
    const closing = `</${root.localName}>`;
    const opening = html.slice(0, html.length - root.innerHTML.length - closing.length);
    html = opening + root.getHTML({ shadowRoots }) + closing;
  }
  for (const field of elements.filter((element) => secretFields.isMasked(element)))
    html = html.replaceAll(field.outerHTML, () => maskedHtmlOf(field));
  return html;
}

/** Frameworks copy what is typed into the `value` attribute, or into a textarea's content. */
function maskedHtmlOf({ outerHTML, innerHTML, localName }: Element): string {
  const closing = `</${localName}>`;
  const html = innerHTML ? outerHTML.slice(0, -(innerHTML + closing).length) + MASK + closing : outerHTML;
  return html.replace(/ ((?:[\w-]+-)?value)="[^"]+"/g, ` $1="${MASK}"`);
}

/** Reads the title and detects a CAPTCHA. First waits briefly on a blank page whose timers may still render it. */
export async function firstLook(): Promise<{ title: string; captcha: boolean }> {
  const deadline = performance.now() + BLANK_TIMEOUT_MS;
  while (scheduledSoFar().timers > 0 && isBlank() && performance.now() < deadline) await nextFrame();
  return { title: document.title, captcha: showsCaptcha() };
}

export function isBlank(): boolean {
  const body = document.querySelector('body');
  return body !== null && !body.getElementsByTagName('*')[MAX_BLANK_ELEMENTS] && !linesOf(body).length;
}

function showsCaptcha(): boolean {
  if ([...document.querySelectorAll('iframe')].some(({ src }) => CAPTCHA_FRAMES.test(src))) return true;
  if (document.querySelector(CAPTCHA_PARTS) || CAPTCHA_WORDS.test(document.title)) return true;
  const words = document.getElementsByTagName('*')[300] ? '' : (document.querySelector('body')?.textContent ?? '');
  return words.length < 2_000 && CAPTCHA_WORDS.test(words);
}
