// Escapes text that a page wrote, so that it cannot be mistaken for a line of Porthole's own.

/** Line breaks that JSON leaves alone, and marks that reorder the text around them. */
const UNSAFE = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const clip = (text: string, maxChars: number): string =>
  text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '')}…`;

export const squash = (text: string): string => text.replace(/\s+/g, ' ').trim();

export const quote = (text: string, maxChars = Infinity): string =>
  JSON.stringify(clip(text, maxChars).toWellFormed()).replace(UNSAFE, escape);

/** For text whose place on the line already marks it as the page's, such as a URL or a header. */
export const oneLine = (text: string, maxChars = 300): string =>
  clip(text, maxChars)
    .replace(/\r?\n/g, '\\n')
    .replace(/\p{Cc}/gu, escape)
    .replace(UNSAFE, escape);

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;
