import { runInNewContext } from 'node:vm';

const REGEXP_TIMEOUT_MS = 100;

/** Signs that a pattern was meant as a regular expression. A dot or a question mark alone is at home in a URL. */
const REGEXP_SIGNS = /^\^|\$$|\\|\||\.[*+]|\[.+\]/;

/** The source of a regular expression for a pattern, which leaves out an origin, as that may differ on another run. */
export function patternSource(pattern: string): string {
  if (REGEXP_SIGNS.test(pattern) && isRegExp(pattern)) return pattern.replace(/^\/(.+)\/$/, '$1');
  const path = pattern.replace(/^(?:https?:\/\/[^/]+|[\w.-]+:\d+)(?=\/)/, '');
  const parts = path.split('*').filter(Boolean);
  return parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('.*');
}

function isRegExp(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/** A pattern is a part of the URL, in which `*` stands for anything, or else a regular expression. */
export function matchesPattern(url: string, pattern: string): boolean {
  let from = 0;
  const isNext = (part: string) => {
    const at = url.indexOf(part, from);
    from = at + part.length;
    return at >= 0;
  };
  if (pattern.split('*').every(isNext)) return true;
  if (!REGEXP_SIGNS.test(pattern)) return false;
  try {
    // The time limit keeps an expression that backtracks without end from stopping the host.
    const source = pattern.replace(/^\/(.+)\/$/, '$1');
    return runInNewContext('RegExp(source).test(url)', { source, url }, { timeout: REGEXP_TIMEOUT_MS }) === true;
  } catch {
    return false;
  }
}
