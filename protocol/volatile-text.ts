// Recognises what would differ on another run of a test: times, dates, ids, ports and random tokens.

const MONTH = '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?';
const WEEKDAY = '(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?';
const DAY = '\\d{1,2}(?:st|nd|rd|th|\\.)?';
const UNIT = '(?:ms|s|m|h|d|(?:millisecond|second|sec|minute|min|hour|day|week|month|year)s?)';

const anyOf = (...sources: string[]) => new RegExp(sources.join('|'), 'giu');

/** These never name the same thing twice. */
const RANDOM = anyOf(
  '\\[masked\\]|•{4,}',
  '\\b[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}\\b',
  '\\b(?:https?://)?(?:localhost|[\\d.]{7,15}):\\d{2,5}\\b',
  '(?:\\d{4}-\\d\\d-\\d\\dT|\\b)\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?: ?[ap]m\\b|Z\\b)?',
  `\\b(?:\\d+|an?) ?${UNIT} ago\\b|\\bjust now\\b|\\b\\d+(?:\\.\\d+)? ?(?:ms|s|secs?|seconds?)\\b`,
  '\\b\\d{9,}\\b',
);

const DATE = anyOf(
  '\\b\\d{4}-\\d\\d-\\d\\d\\b|\\b\\d{1,4}[/.]\\d{1,2}[/.]\\d{2,4}\\b',
  `\\b${WEEKDAY}(?:${MONTH} ${DAY}|${DAY} ${MONTH})(?:,? \\d{4})?(?![\\p{L}\\d])`,
);

/** A database's counter, as opposed to a quantity or a price. */
const SERIAL = anyOf(
  '(?<=#|\\b(?:id|no|number|ref|order|ticket|invoice|job|issue|booking|session|request)[.:]? )[a-z]{0,6}-?\\d+\\b(?![.,]\\d)',
  '(?<![\\d.,$€£¥])\\b(?:[a-z]{1,6}-)?\\d{4,}\\b(?![.,]\\d)',
);

const WORD = /[a-z\d][\w-]{4,}/gi;

/** A word that mixes digits with letters more than a name such as `step10`, `sha256` or `2nd-floor` does. */
export function isRandomToken(word: string): boolean {
  const switches = word.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  const caseSwitches = word.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  return (
    switches >= 2 ||
    (switches > 0 && /^[\da-f]{6,}$/.test(word)) ||
    (word.length >= 12 && caseSwitches * 4 > word.length)
  );
}

interface Steadiness {
  /** Dates and serial numbers count as steady, as in the name of something that was there to be chosen. */
  isChosen?: boolean;
  /** Texts that the test itself enters or names, which are steady whatever they look like. */
  known?: string[];
}

/** Splits a text at each part that would differ on another run. A steady text comes back as one piece. */
export function steadyPieces(text: string, { isChosen, known = [] }: Steadiness = {}): string[] {
  const spans = [
    ...text.matchAll(RANDOM),
    ...[...text.matchAll(WORD)].filter((word) => isRandomToken(word[0])),
    ...(isChosen ? [] : [...text.matchAll(DATE), ...text.matchAll(SERIAL)]),
  ].filter(([found]) => found === '[masked]' || !known.some((each) => each.includes(found)));
  const pieces = [];
  let from = 0;
  for (const { index, 0: found } of spans.sort((one, other) => one.index - other.index)) {
    if (index >= from) pieces.push(text.slice(from, index));
    from = Math.max(from, index + found.length);
  }
  return [...pieces, text.slice(from)];
}

/** The longest steady piece, without the punctuation at a cut. Undefined if that says too little to assert. */
export function steadyPart(text: string, steadiness?: Steadiness): string | undefined {
  const pieces = steadyPieces(text, steadiness);
  if (pieces.length === 1) return text.trim() || undefined;
  const trimmed = pieces.map((piece) => piece.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, ''));
  return trimmed
    .filter((piece) => /\p{L}{3}|\p{Lo}{2}/u.test(piece))
    .sort((one, other) => other.length - one.length)[0];
}
