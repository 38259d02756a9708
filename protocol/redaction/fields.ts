// Masks credential-named fields in JSON, GraphQL, XML, multipart bodies and printed objects. These are scanned and not
// parsed, because they may be cut off or sit inside a string, and what is left must read as it was sent.
import { secrecyOf, type Secrecy } from './names.ts';
import { maskAfter, MASKED, matchAt, type Span } from './spans.ts';

const KEY = /(?<![\w$.-])([\w$][\w$.[\]-]{0,79})(\\{0,7}["'])?\s{0,40}(:|=>|=)\s{0,40}/g;
/** As in `{"name":"password","value":"…"}` and `<meta name="csrf-token" content="…">`. */
const NAMED_VALUE =
  /\b(?:name|key)[\\"']{0,8}[:=] ?[\\"']{1,8}([\w.[\]-]{1,80})[\\"']{1,8}[\s,]{1,40}[\\"']{0,8}(?:value|content)[\\"']{0,8}[:=] ?/g;
const XML_TAG = /<((?:[\w.-]{1,40}:)?([\w.-]{1,80}))(?:\s[^<>]{0,300})?(?<!\/)>/g;
const MULTIPART_HEAD = /; name="([^"\r\n]{1,80})"[^\r\n]{0,300}(?:\r?\n[^\r\n]{1,200}){0,4}\r?\n\r?\n/g;
const BEARER_TOKEN = /(?<=\bBearer )[\w.~+/-]{12,}=*|(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w.-]*/g;

const OPENING_QUOTE = /\\{0,7}["']/y;
const NUMBER = /-?\d[\d.]*(?![^\s,)\]}\\])/y;
const WORD = /[^\s"'\\,;&<>(){}[\]]{1,2000}/y;
/** The values of `fetch`'s own `credentials` option. */
const FETCH_MODE = /(?:include|omit|same-origin)\\*["']/y;

export function maskFields(text: string): string {
  const passes = [maskMultipart, maskXml, maskNamedValues, maskKeyedValues];
  return passes.reduce((masked, pass) => pass(masked), text).replace(BEARER_TOKEN, MASKED);
}

const indexOrEnd = (text: string, wanted: string, from: number) => {
  const index = text.indexOf(wanted, from);
  return index < 0 ? text.length : index;
};

const maskMultipart = (text: string) =>
  maskAfter(text, MULTIPART_HEAD, (start, [, name = '']) =>
    secrecyOf(name) ? { start, end: indexOrEnd(text, '\r\n--', start) } : undefined,
  );

function maskXml(text: string): string {
  if (!/^\s*<|<\//.test(text)) return text;
  return maskAfter(text, XML_TAG, (start, [, tag = '', name = '']) =>
    secrecyOf(name) === 'any' ? { start, end: indexOrEnd(text, `</${tag}`, start) } : undefined,
  );
}

const maskNamedValues = (text: string) =>
  maskAfter(text, NAMED_VALUE, (start, [, name = '']) => (secrecyOf(name) ? stringAt(text, start) : undefined));

const maskKeyedValues = (text: string) =>
  maskAfter(text, KEY, (start, [, name = '', keyQuote = '', sign]) => {
    const secrecy = secrecyOf(name);
    if (!secrecy) return undefined;
    if (matchAt(text, start, OPENING_QUOTE)) return stringAt(text, start);
    const end = unquotedEnd(text, start, secrecy, sign === '=');
    return { start, end, replacement: keyQuote + MASKED + keyQuote };
  });

/** Where a secret that is no string ends. Returns `start` for a value that is not secret, such as `null` or `$variable`. */
function unquotedEnd(text: string, start: number, secrecy: Secrecy, isAssignment: boolean): number {
  if (text.startsWith(MASKED, start)) return start;
  if (text[start] === '{' || text[start] === '[')
    return secrecy === 'text' || isAssignment ? start : containerEnd(text, start);
  const number = matchAt(text, start, NUMBER);
  if (number) return secrecy === 'any' ? start + number.length : start;
  // Without a digit, the word is more likely prose or code: "Invalid token: expired", `password: form.password`.
  const word = matchAt(text, start, WORD);
  return secrecy === 'any' && /\d/.test(word) ? start + word.length : start;
}

/** The inside of the string that opens at `index`. */
function stringAt(text: string, index: number): Span | undefined {
  const quote = matchAt(text, index, OPENING_QUOTE);
  const start = index + quote.length;
  return quote && !matchAt(text, start, FETCH_MODE) ? { start, end: closingQuote(text, start, quote) } : undefined;
}

/** In JSON inside a JSON string, `\"` closes a string and `\\\"` does not. A string that was cut off ends with the text. */
function closingQuote(text: string, start: number, quote: string): number {
  const escapes = quote.length - 1;
  for (let index = start, backslashes = 0; index < text.length; index += 1) {
    const character = text[index];
    // The console prints a string between apostrophes, and does not escape those inside it.
    const isApostrophe = character === "'" && /[^\s,;)\]}>/]/.test(text[index + 1] ?? '');
    if (character === quote.at(-1) && backslashes % (2 * escapes + 2) === escapes && !isApostrophe)
      return index - escapes;
    backslashes = character === '\\' ? backslashes + 1 : 0;
  }
  return text.length;
}

function containerEnd(text: string, start: number): number {
  for (let index = start, depth = 0; index < text.length; index += 1) {
    const character = text.charAt(index);
    const quote = matchAt(text, index, OPENING_QUOTE);
    if (quote) index = closingQuote(text, index + quote.length, quote) + quote.length - 1;
    else if ('{['.includes(character)) depth += 1;
    else if ('}]'.includes(character) && --depth === 0) return index + 1;
  }
  return text.length;
}
