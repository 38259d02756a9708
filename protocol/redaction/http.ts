import { maskAddresses } from './addresses.ts';
import { maskFields } from './fields.ts';
import { secrecyOf } from './names.ts';
import { MASKED } from './spans.ts';

const CREDENTIAL_HEADER = /auth(?!or\b|ority|enticate)|session|signature|-key$/i;
const ORDINARY_HEADER = /^(?:access-control-|sec-websocket-key|idempotency-key)/i;

/** A cookie without an `=` is all value. */
const maskCookie = (pair: string) =>
  pair.replace(/^(\s*(?:[^=]*=)?)(.*)/s, (_, name: string, value: string) => name + (value && MASKED));

/** Cookies keep their names and attributes. Chromium joins repeated `Set-Cookie` headers with line breaks. */
export function maskHeader(name: string, value: string): string {
  if (/^cookie$/i.test(name)) return value.split(';').map(maskCookie).join(';');
  if (/^set-cookie$/i.test(name)) return value.replace(/^[^;\n]+/gm, maskCookie);
  const isCredential = !ORDINARY_HEADER.test(name) && (secrecyOf(name) === 'any' || CREDENTIAL_HEADER.test(name));
  return isCredential ? MASKED : maskAddresses(value);
}

/** Masks credentials by name in a body or a console message. A form body is a query without its `?`. */
export const maskPayload = (text: string): string => maskFields(maskAddresses(`?${text}`).slice(1));
