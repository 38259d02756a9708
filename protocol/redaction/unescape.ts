// Undoes URL, JSON and HTML escapes, and remembers where each character came from. Searching the unescaped text finds
// a secret whichever of its characters an encoder chose to escape.

const MAX_LAYERS = 4;

const ESCAPES = [
  // UTF-8 in a URL.
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/,
  // Latin-1 in a URL, unless the byte starts a UTF-8 sequence that a clip has cut.
  /%[\da-f]{2}(?!(?:%[\da-f]{0,2}){0,3}\u2026)/,
  // JSON, JavaScript and Markdown.
  /\\u[\da-f]{4}|\\x[\da-f]{2}|\\["'\\/nrt*_`[\]]/,
  /&#x[\da-f]{1,5};|&#\d{1,6};|&(?:amp|lt|gt|quot|apos|nbsp);/,
];
const ESCAPE = new RegExp(ESCAPES.map(({ source }) => source).join('|'), 'gi');

const NAMED: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
  '&nbsp;': ' ',
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
};

/** A text with some levels of escapes undone. */
export interface Layer {
  text: string;
  /** The index in the original text of an index in this one. */
  sourceOf: (index: number) => number;
}

/** Forms send a space as `+`, and the console prints `"` as `'`, so neither pair is told apart. */
const fold = (text: string) => text.replace(/[+\u00a0]/g, ' ').replaceAll('"', "'");

function unescaped(escape: string): string {
  const named = NAMED[escape.toLowerCase()];
  if (named) return named;
  if (escape.startsWith('%')) {
    const bytes = Buffer.from(escape.replaceAll('%', ''), 'hex');
    return bytes.toString(bytes.length > 1 ? 'utf8' : 'latin1');
  }
  if (escape.length === 2) return escape.charAt(1);
  const digits = escape.replace(/^(?:\\[ux]|&#x?)/i, '');
  return String.fromCodePoint(parseInt(digits, /^&#\d/.test(escape) ? 10 : 16));
}

function nextLayer({ text, sourceOf }: Layer): Layer | undefined {
  /** After each escape: the index in the new text, and how many characters have been dropped so far. */
  const shifts: { from: number; by: number }[] = [];
  let by = 0;
  const next = text.replace(ESCAPE, (escape, index: number) => {
    const characters = unescaped(escape);
    by += escape.length - characters.length;
    shifts.push({ from: index + escape.length - by, by });
    return characters;
  });
  if (shifts.length === 0) return undefined;
  function shiftAt(index: number): number {
    let [low, high] = [0, shifts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((shifts[middle]?.from ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return shifts[low - 1]?.by ?? 0;
  }
  return { text: next, sourceOf: (index) => sourceOf(index + shiftAt(index)) };
}

/** The text itself, and then the text with each further level of escapes undone. */
export function layersOf(text: string): Layer[] {
  const layers: Layer[] = [];
  let layer: Layer | undefined = { text, sourceOf: (index) => index };
  for (; layer; layer = layers.length <= MAX_LAYERS ? nextLayer(layer) : undefined)
    layers.push({ ...layer, text: fold(layer.text) });
  return layers;
}
