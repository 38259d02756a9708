// Parses a `selector` argument: refs, CSS, a snapshot line's own words, and Playwright's `text=` and `role=`.
import { PortholeError } from '../../../../protocol/errors.ts';
import { quote } from '../../../../protocol/quote.ts';
import { parseRef } from '../frames/refs.ts';
import { startsLine } from '../in-page/role-names.ts';

export interface NameQuery {
  /** A snapshot's role or a tag. `text` also matches an element of any role by its name. */
  role: string;
  name?: string | RegExp;
  /** A part of a name does not match. */
  isExact?: boolean;
  /** States as a snapshot shows them, such as `checked` or `level=2`. `!checked` is the absence of one. */
  states: string[];
  /** The states are conditions. Otherwise they were pasted with a line, may be out of date, and only break a tie. */
  requiresStates?: boolean;
  /** `text=` prefers no role, while `text "…"` means a line that begins with `text`. */
  isAnyRole?: boolean;
}

/** One step of a selector, between `>>>`. With both `css` and `query`, as in `dialog`, CSS is tried first. */
export interface SelectorPart {
  written: string;
  ref?: number;
  css?: string;
  query?: NameQuery;
}

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\u201c[^\u201d]*\u201d`;
const REGEXP = String.raw`/(?:\\.|[^/\\])+/[imsu]*`;
const REF = String.raw`@e\d+|\[ref=@?e\d+\]`;
const FLAGS = `checked mixed pressed selected expanded collapsed current ascending descending required invalid busy readonly
  disabled modal multiple focused inert draggable dropzone scrollable no-alt loading failed unresponsive unloaded`;
const STATE = String.raw`[a-z]+=(?:${STRING}|[^\s"]+)|(?:${FLAGS.split(/\s+/).join('|')})(?!\S)`;

/** A line may come with the sign that an action's reply puts before it. */
const LINE = new RegExp(
  String.raw`^(?:[-+~>]\s+)?([a-zA-Z][\w-]*)(?:\s*(${STRING}))?((?:\s+(?:${REF}|${STATE}))*)$`,
  's',
);
const ATTRIBUTE = new RegExp(
  String.raw`\s*\[\s*([\w-]+)\s*(?:=\s*(${STRING}|${REGEXP}|[^\]]*?)(?:(?<=["'])\s*([is]))?\s*)?\]`,
  'gy',
);
const TOKEN = new RegExp(String.raw`\\.|(?<![\p{L}\p{N}])(?:${STRING})|>>>?|.`, 'gsu');

/** These describe a moment, or are measured only when a snapshot is taken. */
const INCIDENTAL_STATE = /^(focused|inert|loading|failed|unresponsive|unloaded)$|^(at|size|color|showing)=/;

export function parseSelector(selector: string): SelectorPart[] {
  const parts = [''];
  for (const [token] of selector.matchAll(TOKEN)) parts.push(token.startsWith('>>') ? '' : `${parts.pop()}${token}`);
  return parts.map((part) => parsePart(part.trim()));
}

/** In a wait, the states after a name are conditions: `button "Save" disabled` must not pass on an enabled button. */
export const parseCondition = (selector: string): SelectorPart[] =>
  parseSelector(selector).map((part) =>
    part.query ? { ...part, query: { ...part.query, requiresStates: true } } : part,
  );

/** Whether a part can only be a name, and not CSS too. */
export const isName = ({ query, css }: SelectorPart): boolean => query !== undefined && css === undefined;

function parsePart(written: string): SelectorPart {
  const ref = parseRef(written);
  if (ref !== undefined) return { written, ref };
  const [, engine, body = ''] = /^(text|role)\s*=\s*(.+)$/s.exec(written) ?? [];
  if (engine) return { written, query: engine === 'text' ? textQuery(body) : roleQuery(body) };
  if (isQuoted(written)) return { written, query: textQuery(written) };
  const [, role, name, tail = ''] = LINE.exec(written) ?? [];
  const mayBeCss = /^[a-z][\w\s-]*$/i.test(written);
  if (!role || (mayBeCss && !startsLine(role))) return { written, css: written };
  const words = [...tail.matchAll(new RegExp(`${REF}|${STATE}`, 'g'))].map(([word]) => word);
  const states = words.filter((word) => parseRef(word) === undefined && !INCIDENTAL_STATE.test(word));
  const query = { role: role.toLowerCase(), name: name && unquoted(name), states, requiresStates: !name };
  return { written, query, ref: words.map(parseRef).find(Boolean), css: mayBeCss ? written : undefined };
}

const isQuoted = (text: string) => new RegExp(`^(?:${STRING})$`, 's').test(text);

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** Reads a JSON string, and also one in single quotes or with an escape that JSON lacks. */
const unquoted = (literal: string) =>
  literal
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|.)/gs, (_, escaped: string) =>
      escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (ESCAPES[escaped] ?? escaped),
    );

function nameIn(written: string): string | RegExp {
  if (isQuoted(written)) return unquoted(written);
  if (!new RegExp(`^${REGEXP}$`).test(written)) return written;
  const end = written.lastIndexOf('/');
  try {
    return new RegExp(written.slice(1, end), written.slice(end + 1));
  } catch (cause) {
    const problem = `${quote(written, 200)} is not a regular expression.`;
    throw new PortholeError('INVALID_ARGUMENT', `${problem} Mend it, or put the text in quotes.`, { cause });
  }
}

const textQuery = (body: string): NameQuery => ({
  role: 'text',
  name: nameIn(body),
  isExact: isQuoted(body),
  isAnyRole: true,
  states: [],
});

function roleQuery(body: string): NameQuery {
  const [role = ''] = /^[\w-]*/.exec(body) ?? [];
  const attributes = [...body.slice(role.length).matchAll(ATTRIBUTE)];
  const invalid = () =>
    new PortholeError(
      'INVALID_ARGUMENT',
      `${quote(`role=${body}`, 200)} cannot be read. Write role=button[name="Save"], with any of checked, disabled, expanded, level, pressed and selected.`,
    );
  if (!role || role + attributes.map(([all]) => all).join('') !== body) throw invalid();
  const query: NameQuery = { role: role.toLowerCase(), states: [], requiresStates: true };
  for (const [, key = '', written = 'true', flag] of attributes) {
    const value = isQuoted(written) ? unquoted(written) : written;
    if (key === 'name') Object.assign(query, { name: nameIn(written) }, flag === 's' && { isExact: true });
    else if (key === 'exact') query.isExact = value === 'true';
    else if (key === 'level') query.states.push(`level=${value}`);
    else if (!/^(checked|disabled|expanded|pressed|selected)$/.test(key)) throw invalid();
    else query.states.push(value === 'mixed' ? value : value === 'false' ? `!${key}` : key);
  }
  return query;
}
