import { expect, test } from 'vitest';
import { parseStorageState } from '../../protocol/storage-state.ts';

const COOKIE = { name: 'who', value: 'zoë-7731', domain: 'shop.test' };
const TEXT = JSON.stringify({ cookies: [COOKIE], origins: [] }, undefined, 2).replaceAll('\n', '\r\n');

test.each([
  ['UTF-8 with a BOM', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('a file in %s, with CRLF, is read', (_, bytes) => {
  expect(parseStorageState(bytes, 'state.json').cookies).toMatchObject([COOKIE]);
});

test.each([
  ['', 'not JSON'],
  [TEXT.slice(0, -20), 'not JSON'],
  [JSON.stringify([COOKIE]), 'neither "cookies" nor "origins"'],
  ['{"name": "shop"}', 'neither "cookies" nor "origins"'],
  [JSON.stringify({ cookies: [{ ...COOKIE, domain: 7 }] }), 'cookies[0].domain'],
  [JSON.stringify({ origins: [{ origin: 'shop', localStorage: [] }] }), 'origins[0].origin'],
  [JSON.stringify({ origins: [{ origin: 'http://shop.test', localStorage: { a: 'b' } }] }), 'origins[0].localStorage'],
])('a file of another shape is refused without being quoted (%#)', (text, fault) => {
  const parse = () => parseStorageState(Buffer.from(text), 'state.json');
  expect(parse).toThrow(fault);
  expect(parse).not.toThrow('7731');
});
