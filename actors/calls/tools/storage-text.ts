// What `browser_storage` lists. No cookie's value is shown, and other values lose their credentials.
import { fitting, sizeOf } from '../../../protocol/paging.ts';
import { oneLine, quote } from '../../../protocol/quote.ts';
import { maskPayload } from '../../../protocol/redaction/http.ts';
import { secrecyOf } from '../../../protocol/redaction/names.ts';
import { MASKED } from '../../../protocol/redaction/spans.ts';
import { text, type Block } from '../../../protocol/result.ts';
import type { Cookie, StorageItem } from '../../../protocol/storage-state.ts';

const MAX_NAME_CHARS = 200;
const MAX_VALUE_CHARS = { one: 8_000, many: 200 };

/** The items of one origin's localStorage, or of one tab's sessionStorage. */
export interface StorageArea {
  title: string;
  items: StorageItem[];
}

/** Under a name such as `auth` or `session`, JSON is masked field by field, and anything else whole. */
export function maskItem({ name, value }: StorageItem): string {
  const secrecy = secrecyOf(name);
  const isSecret = secrecy === 'text' ? !/^\s*\{/.test(value) : secrecy !== undefined;
  return isSecret && value ? MASKED : maskPayload(value);
}

function formatCookie({ name, domain, path, expires, httpOnly, secure, sameSite, partitionKey }: Cookie): string {
  const attributes = [
    oneLine(domain + path),
    httpOnly && 'HttpOnly',
    secure && 'Secure',
    `SameSite=${sameSite}`,
    partitionKey && `Partitioned=${oneLine(partitionKey)}`,
    expires < 0 ? 'session' : `expires ${new Date(expires * 1000).toISOString().replace(/\.\d+/, '')}`,
  ];
  return `  ${quote(name, MAX_NAME_CHARS)} ${attributes.filter(Boolean).join(', ')}`;
}

/** `maskSecrets` runs before a value is cut, since a part of a secret would not be recognised. */
export function formatStorage(
  heading: string,
  cookies: Cookie[],
  areas: StorageArea[],
  maskSecrets: (text: string) => string,
  size: number,
): Block[] {
  const total = areas.flatMap(({ items }) => items).length;
  const maxChars = total === 1 ? MAX_VALUE_CHARS.one : MAX_VALUE_CHARS.many;
  const formatItem = ({ name, value }: StorageItem) => {
    const shown = maskItem({ name, value: maskSecrets(value) });
    const size = shown.length > maxChars ? ` (cut, of ${shown.length} characters)` : '';
    return `  ${quote(maskSecrets(name), MAX_NAME_CHARS)} = ${quote(shown, maxChars)}${size}`;
  };
  const lines = [
    ...(cookies.length ? ['Cookies:', ...cookies.map(formatCookie)] : []),
    ...areas.flatMap(({ title, items }) => (items.length ? [`${title}:`, ...items.map(formatItem)] : [])),
  ];
  const shown = fitting(lines, size, sizeOf);
  const cut = `Cut at ${shown.length} of ${lines.length} lines. Give url, kind or name for the rest.`;
  return [
    text([heading, ...(lines.length ? shown : ['Nothing.'])].join('\n')),
    ...(shown.length < lines.length ? [text(cut)] : []),
  ];
}
