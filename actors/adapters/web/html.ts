// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- an ambient module cannot be imported
/// <reference path="./turndown-plugin-gfm.d.ts" />
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';
import { gfm } from 'turndown-plugin-gfm';
import { squash } from '../../../protocol/quote.ts';

/** A page that has scripts and less text than this is probably rendered on the client. */
const MIN_TEXT_CHARS = 200;

const INVISIBLE = 'script, style, noscript, template, svg, [hidden]';
const BLOCKS =
  'address, article, aside, blockquote, br, dd, div, dt, figcaption, footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, option, p, pre, section, tr';
const CHALLENGE = /just a moment|checking your browser|verify (that )?you are (a )?human|captcha/i;

export interface HtmlRequest {
  html: string;
  url: string;
  as: 'text' | 'article';
}

export interface PageContent {
  title: string;
  body: string;
  /** Why a real browser would show more, if it would. */
  needsBrowser?: string;
}

export function readHtml({ html, url, as }: HtmlRequest): PageContent {
  const document = documentOf(html);
  const title = document.querySelector('title')?.textContent.trim() ?? '';
  const hasScripts = document.querySelector('script:not([type*=json])') !== null;
  for (const invisible of document.querySelectorAll(`${INVISIBLE}, body title`)) invisible.remove();
  const words = squash(document.body.textContent);
  const needsBrowser = reasonForBrowser(document, `${title} ${words}`, hasScripts && words.length < MIN_TEXT_CHARS);
  return { title, needsBrowser, body: as === 'text' ? textOf(document) : articleOf(document, url) };
}

/** linkedom does not insert the `html`, `head` and `body` tags that a page may omit. */
function documentOf(html: string): Document {
  const inner = html.replace(/<!doctype[^<>]*>|<\/?(html|head|body)(\s[^<>]*)?>/gi, '');
  return parseHTML(`<!doctype html><html><head></head><body>${inner}</body></html>`).document;
}

function reasonForBrowser(document: Document, words: string, isEmptyShell: boolean): string | undefined {
  const isShort = words.length < 10 * MIN_TEXT_CHARS;
  if (isShort && CHALLENGE.test(words)) return 'it checks for a human';
  if (isShort && document.querySelector('input[type=password]')) return 'it asks for a sign-in';
  return isEmptyShell ? 'its scripts draw its content' : undefined;
}

function textOf({ body }: Document): string {
  const tidy = (node: Node): void => {
    if (node.nodeType === node.TEXT_NODE) node.textContent = node.textContent?.replace(/\s+/g, ' ') ?? '';
    else if (node.nodeName !== 'PRE') node.childNodes.forEach(tidy);
  };
  tidy(body);
  for (const cell of body.querySelectorAll('td, th')) cell.after('\t');
  for (const block of body.querySelectorAll(BLOCKS)) {
    block.before('\n');
    block.after('\n');
  }
  const lines = body.textContent.split('\n').map((line) => line.replace(/^ (?! )/, '').trimEnd());
  return lines.filter(Boolean).join('\n');
}

function articleOf(document: Document, url: string): string {
  const absolute = (address: string, base: string) => (URL.canParse(address, base) ? new URL(address, base).href : '');
  const base = absolute(document.querySelector('base')?.getAttribute('href') ?? '', url) || url;
  for (const [selector, name] of [
    ['a[href]', 'href'],
    ['img[src]', 'src'],
  ] as const) {
    for (const element of document.querySelectorAll(selector)) {
      const address = absolute(element.getAttribute(name) ?? '', base);
      if (/^(https?|mailto):/.test(address)) element.setAttribute(name, address);
      else element.removeAttribute(name);
    }
  }
  const whole = document.body.innerHTML;
  const article = new Readability(document, { keepClasses: true }).parse()?.content;
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  return turndown.use(gfm).turndown(article ?? whole);
}
