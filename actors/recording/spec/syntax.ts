// Writes values as TypeScript. All text from a page or an agent goes through these, so that none can become code.
import { oneLine, quote } from '../../../protocol/quote.ts';

const MAX_COMMENT_CHARS = 200;
export const MAX_CALL_CHARS = 90;

/** Source that is put in as it is. */
export class Code {
  constructor(readonly source: string) {}
}

export type Value = string | number | boolean | Code | undefined | Value[] | { [key: string]: Value };

/** In single quotes, unless that needs more escapes, as Prettier has it. */
function stringLiteral(text: string): string {
  const json = quote(text);
  if (text.split("'").length > text.split('"').length) return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (token) => (token === "'" ? "\\'" : token === '\\"' ? '"' : token))}'`;
}

/** An object's undefined fields are left out. */
export function literal(value: Value): string {
  if (value instanceof Code) return value.source;
  if (typeof value === 'string') return stringLiteral(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value !== 'object') return String(value);
  const fields = Object.entries(value).flatMap(([key, each]) =>
    each === undefined ? [] : `${/^[a-z]\w*$/i.test(key) ? key : stringLiteral(key)}: ${literal(each)}`,
  );
  return fields.length ? `{ ${fields.join(', ')} }` : '{}';
}

/** A call, without the trailing arguments that are undefined or empty options. */
export function call(callee: string, ...args: Value[]): string {
  const written = args.map(literal);
  while (['undefined', '{}'].includes(written.at(-1) ?? '')) written.pop();
  return `${callee}(${written.join(', ')})`;
}

/** A call that ends with an object, which gets a line for each field if it is long. */
export function callWithOptions(callee: string, options: Record<string, Value>): string {
  const short = call(callee, options);
  if (short.length <= MAX_CALL_CHARS) return short;
  const fields = Object.entries(options).filter(([, value]) => value !== undefined);
  return [`${callee}({`, ...indent(fields.map(([key, value]) => `${key}: ${literal(value)},`)), '})'].join('\n');
}

export const comment = (text: string): string => `// ${oneLine(text, MAX_COMMENT_CHARS)}`;

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** `RegExp` itself escapes slashes and line breaks. Masking may have left a source invalid, which is then plain text. */
export function regExp(source: string): Code {
  try {
    return new Code(`/${oneLine(new RegExp(source.toWellFormed()).source, Infinity)}/`);
  } catch {
    return regExp(escapeRegExp(source));
  }
}

/** A name in camel case, of ASCII words only. */
export function identifier(text: string): string {
  const words = text.match(/[a-z][a-z\d]*/gi)?.slice(0, 4) ?? [];
  return words
    .map((word, index) => (index ? word.charAt(0).toUpperCase() : word.charAt(0).toLowerCase()) + word.slice(1, 20))
    .join('');
}

export const indent = (lines: string[]): string[] => lines.map((line) => line.replace(/^(?=.)/gm, '  '));
