import { invalidArgument } from './errors.ts';
import { quote } from './quote.ts';

const MAX_WILDCARDS = 10;

const FAULTS: [sign: RegExp, fault: string][] = [
  [/^\^|\$$|\\|\(.*\|.*\)|(^|\/)\.[*+]/, 'looks like a regular expression'],
  [/\*\*\*/, 'has three stars in a row'],
  [/\s/, 'has a space, which an address writes as %20'],
  [/^wss?:/i, 'names a WebSocket, and only HTTP requests can be routed'],
  [/^(?!https?:)[a-z]+:\/\//i, 'is not an http or https address'],
  [/#/, 'has a fragment, which is never part of a request'],
];

function faultOf(pattern: string): string | undefined {
  if (/[{}]/.test(pattern.replace(/\{[^{}]+\}/g, ''))) return 'has an unmatched, empty or nested { }';
  if (pattern.split('[').length !== pattern.split(']').length) return 'has an unmatched [ or ]';
  if ((pattern.match(/\*+|\{/g)?.length ?? 0) > MAX_WILDCARDS) return `has more than ${MAX_WILDCARDS} wildcards`;
  return FAULTS.find(([sign]) => sign.test(pattern))?.[1];
}

/** Writes a pattern as Chromium writes addresses: the origin in lower case and without its default port, the rest encoded. */
function normalized(pattern: string): string {
  const [, origin = '', rest = ''] = /^(https?:\/\/[^/?*{]+(?=[/?]|$))?(.*)$/i.exec(pattern) ?? [];
  const start = URL.canParse(origin) ? new URL(origin).origin + (rest.startsWith('/') ? '' : '/') : origin;
  return start + rest.toWellFormed().replace(/[^\0-\x7f]+/g, encodeURI);
}

/**
 * Returns the source of the regular expression for a glob or a part of an address, or throws `INVALID_ARGUMENT`.
 * Globs are Playwright's, except that one may start anywhere in an address, and ignores a query that it does not name.
 */
export function regExpOf(given: string): string {
  const fault = faultOf(given);
  if (fault) {
    const advice = 'Give a part of the address, as in /api/orders, or a glob, as in **/api/{orders,carts}/*.';
    throw invalidArgument(`The url ${quote(given, 200)} ${fault}. ${advice}`);
  }
  const pattern = normalized(given);
  // A host or a path must not match in a query, where any site can put it to attract a rule's headers.
  const any = /[?=]/.test(pattern) || !/[/.:]/.test(pattern) ? '.' : '[^?]';
  const star = pattern.includes('/') && any !== '.' ? '[^/?]*' : `${any}*`;
  const translate = (glob: string): string =>
    glob.replace(/\/\*\*\/|\*\*?|\{[^}]+\}|[.+?^$()[\]|]/g, (token) => {
      if (token.startsWith('{')) return `(?:${token.slice(1, -1).split(',').map(translate).join('|')})`;
      return { '/**/': `/(?:${any}*/)?`, '**': `${any}*`, '*': star }[token] ?? `\\${token}`;
    });
  const start = /^https?:\/\//.test(pattern) ? '^' : `^${any}*`;
  const end = /[*{]/.test(pattern) ? '(?:\\?.*)?$' : '';
  return start + translate(pattern.replace(/^\*+/, '') || '**') + end;
}
