// Masks the credentials of every address in a text. An address may be relative, cut off or inside another one, so the
// text is scanned for their parts, and no address is parsed.
import { maskFields } from './fields.ts';
import { secrecyOf } from './names.ts';
import { maskAfter, MASKED, matchAt, type Span } from './spans.ts';

/** Spares `user:password`, which is how Porthole's advice spells the form. */
const USER_INFO = /(?<=\/\/)(?!user:password@)[^\s/?#"[\\]+(?=@)/g;
const NESTED_USER_INFO = /(?<=%2F%2F)(?:(?!%2F)[^\s/?#&"])+(?=%40)/gi;

/** The `%` of an escape is itself escaped once for each further level of nesting. */
const PERCENT = '%(?:25){0,2}';
const PARAMETER = new RegExp(
  `(?<=[?&#;]|\\\\u0026|${PERCENT}(?:3F|26|23|3B)|=(?=\\w{1,80}%))((?:[\\w.[\\]-]|${PERCENT}5[BD]){1,80})(=|${PERCENT}3D)`,
  'gi',
);
const ESCAPED_BRACKET = new RegExp(`${PERCENT}5[BD]`, 'gi');

/** A value, by the `=` before it. A nested one also ends at an `&` or `#` that is escaped no deeper than itself. */
const VALUES: Record<string, RegExp> = {
  '=': /(?:(?!\\+["nu])[^\s&#"<>])*/y,
  '%3D': /(?:(?!%2[63])[^\s&#"<>\\])*/y,
  '%253D': /(?:(?!%(?:25)?2[63])[^\s&#"<>\\])*/y,
  '%25253D': /(?:(?!%(?:25){0,2}2[63])[^\s&#"<>\\])*/y,
};
const PATH_VALUE = /[^\s&#"<>\\?;]*/y;
/** What a sentence or a stack position puts after an address. */
const TRAILER = /(?::\d{1,7}){0,2}[.,:;)']{0,3}$/;
const SAMPLE = /[\w.~%/+-]{0,16}/y;

/** A country, a language, a status, an error's name or a coupon. */
const ORDINARY_CODE = /^(?:.{0,5}|[A-Z_-]+\d{0,4}|[a-z]+(?:_[a-z]*)+)$/;
const OAUTH_STATE = /(?:[?&#_]|%26|%3F)state(?:=|%3D)/;
const OAUTH_STATE_WITHIN_CHARS = 200;
const ESCAPED_JSON = /(?<==)%(?:7B|5B)[^\s&#"<>\\]+/gi;

export function maskAddresses(text: string): string {
  const masked = text
    .replace(USER_INFO, MASKED)
    .replace(NESTED_USER_INFO, MASKED)
    .replace(ESCAPED_JSON, maskEscapedJson);
  return maskAfter(masked, PARAMETER, (start, label) => secretValueAt(masked, start, label));
}

/** For a record that must not hold what was typed: a form that is sent by GET puts it in the query, under any name. */
export const withoutQueries = (text: string): string => text.replace(/([/\w])[?#]\S+/g, '$1');

function secretValueAt(text: string, start: number, label: RegExpExecArray): Span | undefined {
  const [, name = '', equals = ''] = label;
  if (!isSecretParameter(name.replace(ESCAPED_BRACKET, '.'), text, start)) return undefined;
  const isInPath = equals === '=' && /^jsessionid$/i.test(name);
  const value = matchAt(text, start, isInPath ? PATH_VALUE : (VALUES[equals.toUpperCase()] ?? PATH_VALUE));
  const endsAddress = !/[&#%?]/.test(text.charAt(start + value.length));
  return { start, end: start + (endsAddress ? value.replace(TRAILER, '') : value).length };
}

function isSecretParameter(name: string, text: string, start: number): boolean {
  const secrecy = secrecyOf(name);
  if (secrecy === 'any') return true;
  const [sample = ''] = matchAt(text, start, SAMPLE).split(/%(?:25)*26|\.$/);
  if (secrecy) return !/^(?:\d{1,6}|true|false)$/.test(sample);
  if (/^(?:key|ticket|oobCode)$/i.test(name)) return sample.length >= 16;
  if (name !== 'code') return false;
  const around = text.slice(Math.max(0, start - OAUTH_STATE_WITHIN_CHARS), start + OAUTH_STATE_WITHIN_CHARS);
  return !ORDINARY_CODE.test(sample) || (sample.length > 3 && OAUTH_STATE.test(around));
}

/** GraphQL over GET sends its variables as JSON in a parameter. */
function maskEscapedJson(value: string): string {
  const json = new URLSearchParams(`json=${value}`).get('json') ?? '';
  const masked = maskFields(json);
  return masked === json ? value : masked.split(MASKED).map(encodeURIComponent).join(MASKED);
}
