// Masks known secrets by their value, however they are escaped or encoded.
import { squash } from '../quote.ts';
import { MASKED, matchAt, replaceSpans, type Span } from './spans.ts';
import { layersOf } from './unescape.ts';

/** Masking a shorter value, or a shorter piece of a clipped one, would hide ordinary text and so point at the secret. */
const MIN_SECRET_CHARS = 3;
const MIN_PIECE_CHARS = 4;

/** The mark of a clip. Masking by name cuts a secret too, if that holds a character such as `&`. */
const CUTS = ['…', MASKED];
/** A cut may fall inside an escape, whose start is then left before the mark. */
const CUT_ESCAPE = /[%&\\][\w#%&\\]{0,11}/y;

/** Before and after a short value that is only a part of a word, a ref, a decimal number or an IP address. */
const JOINED_BEFORE = /(?:[\p{L}\p{N}]|\d\.)$/u;
const JOINED_AFTER = /[\p{L}\p{N}]|\.\d/uy;
/** Before a number that is an HTTP status, a port or an offset. Masking one would tell the secret that equals it. */
const KNOWN_NUMBER_BEFORE =
  /(?:\b(?:status(?: of)?|HTTP|answered)'?:? ?|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S+ |\/\/[\w.-]+:|\boffset=)$/i;
const MAX_LOOKBEHIND_CHARS = 320;

/** A short value occurs in unrelated text by chance, so it is masked only as a whole token. */
const isShort = (value: string) => value.length < 6 || /^\d{0,11}$/.test(value);

/** Returns a function that masks each of `secrets` in a text. */
export function valueMasker(secrets: string[]): (text: string) => string {
  const forms = secrets.flatMap(formsOf).flatMap((form) => layersOf(form).map(({ text }) => text));
  const needles = [...new Set(forms)].filter(
    (form) => form.trim().length >= MIN_SECRET_CHARS && !MASKED.includes(form),
  );
  if (needles.length === 0) return (text) => text;
  return (original) => {
    const spans = layersOf(original).flatMap(({ text, sourceOf }) => {
      const isCut = CUTS.some((cut) => text.includes(cut));
      return needles
        .flatMap((needle) => {
          if (isShort(needle)) return occurrences(text, needle).filter((span) => isWholeToken(text, span));
          return [...occurrences(text, needle), ...(isCut ? [...heads(text, needle), ...tails(text, needle)] : [])];
        })
        .map(({ start, end }) => ({ start: sourceOf(start), end: sourceOf(end) }));
    });
    return replaceSpans(original, spans);
  };
}

/** The forms of a secret that undoing escapes does not bring back to it. */
function formsOf(secret: string): string[] {
  if (secret.length < MIN_SECRET_CHARS) return [];
  const plain = [secret, squash(secret), ...cardFormsOf(secret)];
  const escaped = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  return [...plain, ...[...new Set([...plain, ...escaped])].flatMap(base64FormsOf)];
}

function cardFormsOf(secret: string): string[] {
  const digits = secret.replace(/[\s.-]/g, '');
  if (!/^\d{12,19}$/.test(digits)) return [];
  const groupings = [digits.match(/\d{1,4}/g) ?? [], [digits.slice(0, 4), digits.slice(4, 10), digits.slice(10)]];
  return groupings.flatMap((groups) => ['', ' ', '-', '.'].map((separator) => groups.join(separator)));
}

/** The value by itself, and for each of the three alignments the characters that depend on no byte around it. */
function base64FormsOf(value: string): string[] {
  const forms = [Buffer.from(value), Buffer.from(value, 'latin1')].flatMap((bytes) => {
    const inside = [0, 1, 2].map((shift) =>
      Buffer.concat([Buffer.alloc(shift), bytes])
        .toString('base64')
        .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
    );
    return [bytes.toString('base64'), ...inside.filter((form) => !isShort(form))];
  });
  return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_').replace(/=+$/, '')]);
}

function occurrences(text: string, needle: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + needle.length))
    spans.push({ start, end: start + needle.length });
  return spans;
}

function isWholeToken(text: string, { start, end }: Span): boolean {
  if (JOINED_BEFORE.test(text.slice(Math.max(0, start - 2), start)) || matchAt(text, end, JOINED_AFTER)) return false;
  const isNumber = /^\d{3,5}$/.test(text.slice(start, end));
  return !isNumber || !KNOWN_NUMBER_BEFORE.test(text.slice(Math.max(0, start - MAX_LOOKBEHIND_CHARS), start));
}

/** Where the text has the start of `needle`, and then a cut. */
function heads(text: string, needle: string): Span[] {
  const spans: Span[] = [];
  const head = needle.slice(0, MIN_PIECE_CHARS);
  for (let start = text.indexOf(head), end; start >= 0; start = text.indexOf(head, end)) {
    for (end = start; end < text.length && text[end] === needle[end - start];) end += 1;
    // The `%`, `&` or `\` that starts a cut escape can equal the secret's next character.
    const cuts = [end, end - 1].map((index) => index + matchAt(text, index, CUT_ESCAPE).length);
    const cutAt = cuts.find((index) => index >= end && CUTS.some((cut) => text.startsWith(cut, index)));
    if (cutAt !== undefined) spans.push({ start, end: cutAt });
  }
  return spans;
}

/** Where the text has a cut, and then the end of `needle`. Chromium's previews cut a long string in the middle. */
function tails(text: string, needle: string): Span[] {
  let floor = 0;
  return occurrences(text, needle.slice(-MIN_PIECE_CHARS)).flatMap(({ end }) => {
    let start = end;
    while (start > floor && text[start - 1] === needle[needle.length - 1 - (end - start)]) start -= 1;
    floor = end;
    return CUTS.some((cut) => text.endsWith(cut, start)) ? [{ start, end }] : [];
  });
}
