// Matches text as a browser's Find does: across inline elements, whatever its case, accents and spacing.

/** Separates blocks, so that no match spans two. */
export const BREAK = '\0';

/** Accents, soft hyphens and zero-width spaces. */
const IGNORED = '[\\u0300-\\u036f]|\\u00ad|\\u200b';
const QUOTES: Record<string, string> = { '‘': "'", '’': "'", '“': '"', '”': '"' };

/** Keeps the text's length, so that offsets into it stay valid. */
const fold = (text: string) =>
  text.replace(/[À-ԯḀ-῿‘’“”]/g, (letter) => QUOTES[letter] ?? letter.normalize('NFD').charAt(0));

/** The start and end of the first `limit` matches. */
export function spansOf(query: string, text: string, limit: number): [start: number, end: number][] {
  const wanted = fold(query).replace(new RegExp(`${IGNORED}|${BREAK}`, 'g'), '');
  if (!wanted.trim()) return [];
  // The lookbehind keeps a long run of spaces from being scanned once for each of them.
  const parts = [...wanted.matchAll(/(\s+)|./gsu)].map(([character, spaces]) =>
    spaces ? '(?<!\\s)\\s+' : `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );
  const spans: [number, number][] = [];
  for (const { index, 0: found } of fold(text).matchAll(new RegExp(parts.join(`(?:${IGNORED})*`), 'giu'))) {
    if (spans.length >= limit) break;
    spans.push([index, index + found.length]);
  }
  return spans;
}
